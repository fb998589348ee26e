package files

import (
	"io"
	"io/fs"
	"os"
)

// A FileSystem is the part of one that a Set uses, so that a simulation can stand in for it.
type FileSystem interface {
	ReadDir(path string) ([]fs.DirEntry, error)
	// Stat follows links.
	Stat(path string) (Info, error)
	Open(path string) (File, error)
}

// A File is open for reading. It stays the same file whatever becomes of its name.
type File interface {
	io.ReaderAt
	io.Closer
	Stat() (Info, error)
}

// Info describes a file.
type Info struct {
	Stamp
	Device uint64
	Mode   fs.FileMode
}

// A Stamp changes whenever its file does, but for changes within one tick of the
// file system's clock. The times are in Unix nanoseconds. Where the system has no
// inodes or no time of change, those are 0.
type Stamp struct {
	Size     int64  `json:"size"`
	Inode    uint64 `json:"inode,string"`
	Modified int64  `json:"modified,string"`
	Changed  int64  `json:"changed,string"`
}

type osFiles struct{}

func (osFiles) ReadDir(path string) ([]fs.DirEntry, error) { return os.ReadDir(path) }
func (osFiles) Stat(path string) (Info, error)             { return infoOf(os.Stat(path)) }

func (osFiles) Open(path string) (File, error) {
	file, err := os.OpenFile(path, openFlags, 0)
	if err != nil {
		return nil, err
	}
	return osFile{file}, nil
}

type osFile struct{ *os.File }

func (f osFile) Stat() (Info, error) { return infoOf(f.File.Stat()) }

func infoOf(stat fs.FileInfo, err error) (Info, error) {
	if err != nil {
		return Info{}, err
	}
	info := Info{Stamp: Stamp{Size: stat.Size(), Modified: stat.ModTime().UnixNano()}, Mode: stat.Mode()}
	addSystemInfo(&info, stat)
	return info, nil
}
