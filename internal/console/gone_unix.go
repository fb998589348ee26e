//go:build unix

package console

import (
	"syscall"

	"golang.org/x/sys/unix"
)

// ReaderGone reports, without writing, whether stream is a pipe that nobody reads
// any more, or a terminal that has hung up.
func ReaderGone[Stream any](stream Stream) (gone bool) {
	file, ok := any(stream).(syscall.Conn)
	if !ok {
		return false
	}
	raw, err := file.SyscallConn()
	if err != nil {
		return false
	}
	_ = raw.Control(func(fd uintptr) { // where it fails, the next write will tell
		watch := []unix.PollFd{{Fd: int32(fd), Events: unix.POLLOUT}}
		n, err := unix.Poll(watch, 0)
		gone = err == nil && n > 0 && watch[0].Revents&(unix.POLLERR|unix.POLLHUP) != 0
	})
	return gone
}
