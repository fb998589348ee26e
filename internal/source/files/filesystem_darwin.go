package files

import (
	"io/fs"
	"syscall"
)

// openFlags do not wait for a writer, should a FIFO have taken a file's name.
const openFlags = syscall.O_RDONLY | syscall.O_NONBLOCK

func addSystemInfo(info *Info, from fs.FileInfo) {
	stat := from.Sys().(*syscall.Stat_t)
	info.Inode, info.Device, info.Changed = stat.Ino, uint64(stat.Dev), stat.Ctimespec.Nano() //nolint:unconvert // Dev is narrower on some systems
}
