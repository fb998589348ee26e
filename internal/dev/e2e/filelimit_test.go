//go:build kafka && full

package e2e

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"
)

func TestAFolderOfTooManyFiles(t *testing.T) {
	t.Parallel()
	// Hard links are quicker to make than files.
	const limit, perFolder = 1_000_000, 10_000
	root := t.TempDir()
	var folder, original string
	for n := range limit + 1 {
		if n%perFolder == 0 {
			folder, original = filepath.Join(root, strconv.Itoa(n)), writeFile(t, "original", "a line\n")
			must(t, os.Mkdir(folder, 0o700))
		}
		must(t, os.Link(original, filepath.Join(folder, strconv.Itoa(n)+".log")))
	}
	to := newTopic(t, 1, nil)
	to.produce(t, "", root).wantFailure(t, 3, root+" has more than 1000000 files")
	if sent := to.count(t); sent > 0 {
		t.Errorf("%d records were sent", sent)
	}
}
