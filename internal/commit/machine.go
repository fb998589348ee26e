// Package commit decides when a transaction ends, what it covers, and how much may
// be in it. It is a state machine with no goroutine or clock: it is told what was
// appended, and answers with the steps that end a transaction, one at a time.
package commit

import (
	"time"

	"kfeed/internal/record"
	"kfeed/internal/stop"
)

const (
	// idleCommit is how long a transaction that counts records waits for more.
	idleCommit = time.Second
	// No commit can come in the middle of a piece, so one takes only a part of what
	// the sender holds.
	piecesInReadAhead = 4
)

// A Policy says how a run is divided into transactions.
type Policy struct {
	// One ends after EveryRecords, or after Every. With neither, there is only one.
	EveryRecords int64
	Every        time.Duration
	// EveryPart ends one after each part of the source instead, such as a file.
	EveryPart bool
	// Timeout is when the cluster aborts one that is still open.
	Timeout time.Duration
	// GroupsRecords says that neighbouring records may have to commit together.
	GroupsRecords bool
}

// AllOrNothing reports whether the whole input is one transaction.
func (p Policy) AllOrNothing() bool { return p.EveryRecords == 0 && p.Every == 0 && !p.EveryPart }

// A Cursor is the position that each transaction carries.
type Cursor interface {
	Advance(chunk *record.Chunk, n int)
	Moved() bool
}

// A Step is what the driver is to do, before it asks for the next.
type Step uint8

// The steps, in the order in which a transaction takes them.
const (
	// None leaves the transaction open for more records, or follows the last one.
	None Step = iota
	// Flush waits for every record's outcome. It precedes the position because other
	// jobs cannot read theirs while ours is in an open transaction.
	Flush
	// StorePosition adds the cursor's position to the transaction.
	StorePosition
	// SaveDeadLetters puts them on disk before the position passes their records. If
	// that fails, the driver calls Doom.
	SaveDeadLetters
	// Abort tells the sender that the transaction must not commit.
	Abort
	// End has the sender commit, unless it has aborted. The driver then calls Ended.
	End
)

// A Machine follows the transactions of one run.
type Machine struct {
	policy Policy
	cursor Cursor
	open   transaction
	// over says that there will be no more transactions.
	over   bool
	totals Totals
}

type transaction struct {
	// began is zero until the transaction holds something.
	began, lastAppend time.Time
	receipts          int64
	// unfinished says that what follows may belong with the last record.
	unfinished bool
	// step is the last one given out.
	step         Step
	doomed, last bool
}

// Totals count the transactions that held anything.
type Totals struct {
	Committed int64
	Aborted   bool
}

// New returns a machine whose first transaction is open and empty.
func New(policy Policy, cursor Cursor) *Machine { return &Machine{policy: policy, cursor: cursor} }

// Totals returns the counts so far.
func (m *Machine) Totals() Totals { return m.totals }

// Room returns how many of the chunk's records may be appended before Next is
// asked again, when the sender holds readAhead bytes.
func (m *Machine) Room(chunk *record.Chunk, readAhead int) int {
	if m.policy.AllOrNothing() || m.policy.EveryPart {
		return len(chunk.Records)
	}
	room := record.CountWithin(chunk.Records, readAhead/piecesInReadAhead)
	left := m.policy.EveryRecords - m.open.receipts
	for i := 0; i < room && m.policy.EveryRecords > 0; i++ {
		if chunk.Records[i].Fate.HasReceipt() {
			if left--; left <= 0 {
				return i + 1
			}
		}
	}
	return room
}

// Appended takes a piece that the sender has. The job is done with its first done
// records. unfinished forbids a commit before more are appended.
func (m *Machine) Appended(now time.Time, piece *record.Chunk, done int, unfinished bool) {
	t := &m.open
	for i := range piece.Records {
		if piece.Records[i].Fate.HasReceipt() {
			t.receipts++
		}
	}
	m.cursor.Advance(piece, done)
	t.unfinished = unfinished
	if t.receipts > 0 || m.cursor.Moved() {
		if t.lastAppend = now; t.began.IsZero() {
			t.began = now
		}
	}
}

// Begun reports whether the open transaction holds anything.
func (m *Machine) Begun() bool { return !m.open.began.IsZero() }

// Unfinished reports whether what follows may belong with the last record.
func (m *Machine) Unfinished() bool { return m.open.unfinished }

// Deadline returns when Next must be asked although nothing more was appended.
func (m *Machine) Deadline() (time.Time, bool) {
	t, p := &m.open, m.policy
	switch {
	case m.over || t.began.IsZero() || t.unfinished || p.AllOrNothing():
		return time.Time{}, false
	case p.Every > 0:
		return t.began.Add(p.Every), true
	case t.receipts >= max(p.EveryRecords, 1):
		return t.lastAppend, true
	default:
		return t.began.Add(min(t.lastAppend.Sub(t.began)+idleCommit, p.Timeout/2)), true
	}
}

// Doom keeps the open transaction from committing.
func (m *Machine) Doom() { m.open.doomed = true }

// mustAbort reports whether the run's state rules out the last commit.
func (m *Machine) mustAbort(run stop.State) bool {
	if m.policy.AllOrNothing() && (run.Troubled || run.Stage >= stop.Interrupted) {
		return true
	}
	if m.policy.EveryPart {
		return m.open.unfinished
	}
	// The record that stopped the run may belong with those before it.
	return m.policy.GroupsRecords && (run.Troubled || m.open.unfinished && !run.Exhausted)
}

// Last reports whether the transaction that is ending is the run's last.
func (m *Machine) Last() bool { return m.open.last }

// Next returns the next step. Once reading has ended, the steps are those of the
// last transaction.
func (m *Machine) Next(now time.Time, run stop.State) Step {
	t := &m.open
	if t.step == None {
		deadline, set := m.Deadline()
		if t.last = run.Stage > stop.Reading; m.over || !t.last && (!set || now.Before(deadline)) {
			return None
		}
	}
	if t.last && m.mustAbort(run) {
		t.doomed = true
	}
	switch {
	case t.doomed && t.step < Abort:
		t.step = Abort
	case t.step >= SaveDeadLetters:
		t.step = End
	default:
		t.step++
	}
	return t.step
}

// Ended takes the status of the transaction after the step End.
func (m *Machine) Ended(status record.Status) {
	held := m.Begun()
	if held && status == record.Acked {
		m.totals.Committed++
	}
	m.totals.Aborted = held && status == record.Failed
	m.over, m.open = m.open.last || status != record.Acked, transaction{}
}
