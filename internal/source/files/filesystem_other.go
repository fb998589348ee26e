//go:build !linux && !darwin

package files

import (
	"io/fs"
	"os"
)

const openFlags = os.O_RDONLY

func addSystemInfo(*Info, fs.FileInfo) {}
