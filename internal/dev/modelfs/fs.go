// Package modelfs is a file system in memory, and writers that land, grow, rename,
// compress and rotate its files one small step at a time. Simulations read it
// through the source of package files.
package modelfs

import (
	"bytes"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"kfeed/internal/source/files"
)

// Root is the only folder.
const Root = "land"

// tick is how coarse the file system's clock is.
const tick = 4 * time.Millisecond

// An FS has one folder. Like ext4, it gives a new file the lowest free inode.
type FS struct {
	Now func() time.Time
	// BeforeCall, unless nil, may change the files before each of a reader's calls.
	BeforeCall func()

	names  map[string]*inode
	inodes map[uint64]*inode
}

type inode struct {
	files.Stamp
	data []byte
	// users counts its name and its open handles.
	users int
}

// New returns an empty folder.
func New(now func() time.Time) *FS {
	return &FS{Now: now, names: map[string]*inode{}, inodes: map[uint64]*inode{}}
}

func (m *FS) stamp() int64 { return m.Now().Truncate(tick).UnixNano() }

func (m *FS) create(name string) *inode {
	n := &inode{users: 1}
	for n.Inode = 1; m.inodes[n.Inode] != nil; {
		n.Inode++
	}
	m.inodes[n.Inode], m.names[name] = n, n
	m.write(n, nil)
	return n
}

func (m *FS) write(n *inode, data []byte) {
	n.data = append(n.data, data...)
	n.Size, n.Modified, n.Changed = int64(len(n.data)), m.stamp(), m.stamp()
}

func (m *FS) rename(from, to string) {
	n := m.names[from]
	delete(m.names, from)
	m.names[to], n.Changed = n, m.stamp()
}

func (m *FS) remove(name string) {
	m.release(m.names[name])
	delete(m.names, name)
}

func (m *FS) release(n *inode) {
	if n.users--; n.users == 0 {
		delete(m.inodes, n.Inode)
	}
}

func (m *FS) call() {
	if m.BeforeCall != nil {
		m.BeforeCall()
	}
}

func (m *FS) find(path string) (*inode, error) {
	m.call()
	if n := m.names[filepath.Base(path)]; n != nil {
		return n, nil
	}
	return nil, fs.ErrNotExist
}

// ReadDir implements files.FileSystem.
func (m *FS) ReadDir(string) (children []fs.DirEntry, _ error) {
	m.call()
	for _, name := range slices.Sorted(maps.Keys(m.names)) {
		children = append(children, child(name))
	}
	return children, nil
}

// Stat implements files.FileSystem.
func (m *FS) Stat(path string) (files.Info, error) {
	n, err := m.find(path)
	if err != nil {
		return files.Info{}, err
	}
	return files.Info{Stamp: n.Stamp}, nil
}

// Open implements files.FileSystem.
func (m *FS) Open(path string) (files.File, error) {
	n, err := m.find(path)
	if err != nil {
		return nil, err
	}
	n.users++
	return handle{m, n}, nil
}

type handle struct {
	fs    *FS
	inode *inode
}

func (h handle) ReadAt(p []byte, offset int64) (int, error) {
	h.fs.call()
	return bytes.NewReader(h.inode.data).ReadAt(p, offset)
}

func (h handle) Stat() (files.Info, error) { return files.Info{Stamp: h.inode.Stamp}, nil }

func (h handle) Close() error {
	h.fs.release(h.inode)
	return nil
}

type child string

func (c child) Name() string             { return string(c) }
func (child) IsDir() bool                { return false }
func (child) Type() fs.FileMode          { return 0 }
func (child) Info() (fs.FileInfo, error) { return nil, fs.ErrInvalid }
