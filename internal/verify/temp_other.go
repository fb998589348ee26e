//go:build !windows

package verify

import "os"

// createTemp returns a file with no name, which not even kill -9 leaves behind.
func createTemp() (tempFile, error) {
	file, err := os.CreateTemp("", "kfeed-verify-")
	if err != nil {
		return nil, err
	}
	return file, os.Remove(file.Name())
}
