// Package files is the source that reads a folder, a pattern or a followed file,
// and keeps a position for each file.
//
// It trusts no name and no event. Each scan lists the files, and matches them to
// the positions by their content. Start-up, a rotation and a crash in the middle of
// one therefore all take the same path.
package files

import (
	"hash/fnv"
	"time"

	"kfeed/internal/input"
	"kfeed/internal/source"
	"kfeed/internal/source/stream"
)

// A Selection says how a Set names its files.
type Selection uint8

// The selections.
const (
	Folder  Selection = iota // every file below Root
	Pattern                  // those whose path below Root matches Name
	Named                    // the file Name in Root, which is followed
)

// OnChange says what becomes of a file that no longer fits its position.
type OnChange uint8

// The choices.
const (
	Stop OnChange = iota
	Skip
	Resend
)

// DefaultSettle is Settle for a Set that is followed.
const DefaultSettle = 5 * time.Second

// A Set is a source.
type Set struct {
	Selection  Selection
	Root, Name string
	Input      input.Options
	// ExpectsText warns of the first line that is not UTF-8.
	ExpectsText bool
	// Outputs are the paths of the run's own output files, which are passed over.
	Outputs []string
	Shard   source.Shard

	Follow bool
	// Settle is how long a file must be unchanged to count as complete, or 0.
	Settle time.Duration
	// InJob says that positions are kept between runs. LastLine matters only then.
	InJob    bool
	LastLine stream.LastLine
	OnChange OnChange
	// WholeFiles says that each file is one transaction, so that none may be left half read.
	WholeFiles bool
}

// Open checks the names of the files.
func (s Set) Open(env source.Environment) (source.Reader, error) {
	reader, err := s.OpenOn(osFiles{}, env)
	if err != nil {
		return nil, err
	}
	return watch(reader), nil
}

// followsLogs reports whether rotations are looked for beside the selected files.
// Those of a folder's files are in the folder anyway.
func (s *Set) followsLogs() bool { return s.Follow && s.Selection != Folder }

// owns reports whether a file is in this shard's share. Compressing or rotating a
// file leaves it there. The hash is part of what a job's positions mean.
func (s *Set) owns(path string) bool {
	if s.Shard.Count <= 1 {
		return true
	}
	hash := fnv.New64a()
	hash.Write([]byte(baseName(path)))
	mixed := hash.Sum64() * 0x9e3779b97f4a7c15 >> 32
	return int(mixed%uint64(s.Shard.Count)) == s.Shard.Index
}
