package files

import (
	"time"

	"kfeed/internal/input"
)

// An identity follows a file through renames, where there are inodes.
type identity struct {
	inode uint64
	path  string
}

func identify(inode uint64, path string) identity {
	if inode == 0 {
		return identity{path: path}
	}
	return identity{inode: inode}
}

// stillness is since when, on our own clock, a file has had a size, and when it was first seen at its path.
type stillness struct {
	size         int64
	path         string
	since, first time.Time
}

// observe notes the size of e for the next scan.
func (r *Reader) observe(e *entry, now time.Time) stillness {
	id := identify(e.Inode, e.path)
	still, known := r.earlierSizes[id]
	if !known || still.size != e.Size {
		still.size, still.since = e.Size, now
	}
	if still.path != e.path {
		still.path, still.first = e.path, now
	}
	r.sizes[id] = still
	return still
}

// hasCome reports whether it is past due. If not, a scan is due then.
func (r *Reader) hasCome(due, now time.Time) bool {
	if now.Before(due) {
		r.ScanBy(due)
		return false
	}
	return true
}

// hasSettled goes by our own clock where it can wait, since a file's time may be another machine's.
func (r *Reader) hasSettled(e *entry, now time.Time) bool {
	if r.set.Follow {
		return r.hasCome(r.observe(e, now).since.Add(r.set.Settle), now)
	}
	if r.set.Settle == 0 || e.Modified <= now.Add(-r.set.Settle).UnixNano() {
		return true
	}
	r.leaveForNextRun(e.path)
	return false
}

func (r *Reader) leaveForNextRun(name string) {
	if r.unsettled == nil {
		r.unsettled = map[string]bool{}
	}
	r.unsettled[name] = true
}

func (r *Reader) canGrow(name string, first storedPath) bool {
	return r.set.Follow && !r.set.WholeFiles && input.Uncompressed(name) == name && r.set.formatOf(string(first)).CanGrow()
}

// mayRead reports whether e can be read as it is now. A compressed rotation can,
// since it is passed over for as long as the file that it is made from exists.
func (r *Reader) mayRead(e *entry, first storedPath, now time.Time) bool {
	return r.canGrow(e.path, first) || e.log != "" || r.hasSettled(e, now)
}

// isComplete reports whether the end of e, which may be read, is that of its last record.
func (r *Reader) isComplete(e *entry, first storedPath, now time.Time) bool {
	if !r.canGrow(e.path, first) {
		return true
	}
	return (r.set.Selection != Named || e.log != "") && r.hasSettled(e, now)
}
