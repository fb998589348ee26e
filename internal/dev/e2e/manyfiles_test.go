//go:build kafka

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"kfeed/internal/dev/suite"
)

// confine runs a command with 256 open files at most, and prints its peak memory in
// KiB. A child of the test itself would start with the test's own peak.
const confine = `
import resource, subprocess, sys
resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))
code = subprocess.call(sys.argv[1:])
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, end="")
sys.exit(code)`

func TestAFolderOfManyFiles(t *testing.T) {
	t.Parallel()
	const mostMB = 128
	files, folder := suite.Pick(2_000, 100_000), t.TempDir()
	for n := range files {
		must(t, os.WriteFile(filepath.Join(folder, fmt.Sprintf("events-%07d.log", n)), loggedLines(n, 1), 0o600))
	}
	load := func(what string, to topic, records int, flags ...string) {
		summary := filepath.Join(t.TempDir(), "summary.json")
		argv := []string{"-c", confine, binary, "produce", to.name, folder, "-b", to.cluster.Bootstrap(), "--report", "none", "--summary", summary}
		r := runToEnd(t, commandWithin(t, liveLimit, "python3", append(argv, flags...)...), "")
		r.wantSuccess(t)
		if r.summaryPath = summary; r.summary(t).Acked != records {
			t.Errorf("%s sent %d records, want %d", what, r.summary(t).Acked, records)
		}
		peakKiB, err := strconv.Atoi(r.stdout)
		must(t, err)
		peakMB := peakKiB * 1024 / 1e6
		if t.Logf("%s took %d MB", what, peakMB); peakMB > mostMB {
			t.Errorf("that is more than %d MB", mostMB)
		}
	}
	plain, resumed := newTopic(t, 3, nil), newTopic(t, 3, nil)
	job := []string{"--resume", resumed.name, "--position-topic", resumed.name + "-positions"}
	load("a plain load", plain, files)
	load("a job", resumed, files, job...)
	load("its rerun", resumed, 0, job...)
	for _, to := range []topic{plain, resumed} {
		to.wantLinesOnce(t, slices.Repeat(tally{1}, files))
	}
}
