package verify

import (
	"crypto/rand"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

// createTemp returns a file that Windows deletes however the process ends.
func createTemp() (tempFile, error) {
	file, err := os.OpenFile(filepath.Join(os.TempDir(), "kfeed-verify-"+rand.Text()), os.O_RDWR|os.O_CREATE|os.O_EXCL|windows.O_FILE_FLAG_DELETE_ON_CLOSE, 0o600)
	if err != nil {
		return nil, err
	}
	return file, nil
}
