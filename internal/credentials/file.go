// Package credentials reads the files and secrets with which kfeed trusts a
// server and proves itself to one.
package credentials

import (
	"io"
	"os"

	"kfeed/internal/problem"
)

// maxFileSize is some fifty times a system's whole bundle of authorities.
const maxFileSize = 16 << 20

// A File is a path, and the setting that gave it. An empty Path is no file.
type File struct{ Path, Place string }

func (f File) read() ([]byte, *problem.Error) {
	file, err := os.Open(f.Path)
	if err != nil {
		return nil, f.fault("%w", err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxFileSize+1))
	switch {
	case err != nil:
		return nil, f.fault("%w", err)
	case len(data) > maxFileSize:
		return nil, f.fault("%s is larger than %d MiB, the limit for credentials", f.Path, maxFileSize>>20)
	}
	return data, nil
}

// fault blames the setting that named the file.
func (f File) fault(format string, args ...any) *problem.Error {
	p := problem.New(problem.Usage, format, args...)
	if f.Place == "" {
		return p
	}
	return p.At(f.Place)
}
