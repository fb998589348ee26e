package files

import (
	"slices"
	"strings"
	"time"

	"kfeed/internal/problem"
)

// crossingPatience is how long a shard waits before it takes a file that may just have
// been renamed, so that another shard can commit what it read under the old name.
const crossingPatience = 3 * time.Second

// newFiles returns the entries that continue no position, and are to be read now.
func (m *matcher) newFiles() (fresh []*entry, _ error) {
	r := m.reader
	if r.since == 0 && r.set.followsLogs() {
		r.since, r.sinceIsNew = m.firstSince(), true
	}
	for _, e := range m.free {
		if e.isFree() && e.log != "" {
			if isNew, err := m.isNewRotation(e); err != nil {
				return nil, err
			} else if isNew {
				fresh = append(fresh, e)
			}
		}
	}
	var strays []string
	for _, e := range m.free {
		switch {
		case !e.isFree() || e.log != "" || e.held:
		case !r.set.isKnown(e.path) && r.knownName != "":
			strays = append(strays, e.path)
		case r.mayRead(e, storedPath(e.path), m.now):
			r.noteName(e.path)
			fresh = append(fresh, e)
		}
	}
	if len(strays) > 0 && !r.set.Follow {
		return nil, r.set.checkStrays(append(strays, r.knownName))
	}
	for _, name := range strays {
		r.warnOnce(problem.New(problem.Input, "%s has no known extension, unlike the other files, and is passed over", r.set.locate(name)))
	}
	return fresh, m.checkListing(fresh)
}

// noteName keeps the first name with a known extension. From then on, a file with
// none is a stray, also when the others have been moved away.
func (r *Reader) noteName(name string) {
	if r.knownName == "" && r.set.Selection != Named && r.set.isKnown(name) {
		r.knownName = name
	}
}

// checkListing makes sure that no fresh file is a known one that was renamed, or
// rotated and compressed, after it had been listed under its old name too.
func (m *matcher) checkListing(fresh []*entry) error {
	hasRotation := slices.ContainsFunc(fresh, func(e *entry) bool { return e.log != "" })
	for i := 0; i < len(m.entries) && len(fresh) > 0; i++ {
		if e := &m.entries[i]; e.file != nil && (hasRotation || m.freeByInode[e.Inode].isFree()) {
			if info, err := m.reader.system.Stat(m.reader.set.locate(e.path)); err != nil || info.Inode != e.Inode {
				return errMoved
			}
		}
	}
	return nil
}

// firstSince leaves alone the rotations that a first run finds. If a job that was
// one stream has come into one of them, those after it are new.
func (m *matcher) firstSince() int64 {
	since := int64(1)
	for i := range m.entries {
		if e := &m.entries[i]; e.log != "" && e.file != nil {
			return e.Modified
		} else if rotated, _ := looksRotated(e.path, e.log); e.log != "" && rotated {
			since = max(since, e.Modified+1)
		}
	}
	return since
}

// isNewRotation reports whether e came and went as its log while no run looked.
func (m *matcher) isNewRotation(e *entry) (bool, error) {
	r := m.reader
	rotated, doubtful := looksRotated(e.path, e.log)
	if !rotated || e.held || e.Modified < r.since || doubtful && !m.hasRotatedAs(e) {
		return false, nil
	}
	// A file that starts as the log does may be a copy that copytruncate is still making.
	log := m.at(storedPath(e.log))
	if log == nil {
		return true, nil
	}
	// The log is read last, so that if it starts otherwise, the copy is complete.
	for _, each := range []*entry{e, log} {
		if _, err := r.sample(each, storedPath(e.log), 1, 0); err != nil {
			return false, err
		}
	}
	if f := log.file; f != nil && f.Head != 0 && f.Head != log.head {
		return false, errMoved // since it was listed
	}
	if e.head == log.head && e.head != 0 && !r.hasSettled(e, m.now) {
		log.held = true
		return false, nil
	}
	return true, nil
}

// hasRotatedAs reports whether e's log is known to have had a rotation with such a name.
func (m *matcher) hasRotatedAs(e *entry) bool {
	return slices.ContainsFunc(m.entries, func(other entry) bool {
		return other.log == e.log && other.file != nil && shape(other.path) == shape(e.path)
	}) ||
		slices.ContainsFunc(m.reader.files, func(f *file) bool { return string(f.First) == e.log && shape(string(f.Path)) == shape(e.path) })
}

// crossings finds the new files that continue a position of another shard.
func (m *matcher) crossings() (changes []change, _ error) {
	r, arrivals := m.reader, false
	if r.laterParts == nil {
		return nil, nil
	}
	for _, e := range m.free {
		if !e.isFree() || e.log != "" {
			continue
		}
		// A write hides the rename before it, and a followed file is expected to grow.
		mayBeRenamed := (e.Changed > e.Modified || r.set.Follow) && m.now.Sub(time.Unix(0, e.Changed)) < crossingPatience
		if mayBeRenamed && !r.hasCome(r.observe(e, m.now).first.Add(crossingPatience), m.now) {
			e.held = true
		} else {
			arrivals = true
		}
	}
	if !arrivals {
		return nil, nil
	}
	parts, err := r.laterParts()
	if err == nil {
		err = r.takeParts(parts)
	}
	for _, f := range r.foreign {
		if e := m.at(f.Path); err != nil || e != nil && e.Inode == f.Inode {
			continue
		}
		var e *entry
		if e, _, _, err = m.findMoved(f); e != nil && !e.held {
			changes = append(changes, change{crossed, f, e})
		}
	}
	slices.SortFunc(changes, func(a, b change) int { return strings.Compare(a.entry.path, b.entry.path) })
	return changes, err
}
