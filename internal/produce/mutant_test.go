//go:build mutants

package produce

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"kfeed/internal/dev/suite"
)

// A mutant has wrong in place of right, in one file.
type mutant struct{ name, file, right, wrong string }

// mutants are faults that real clients have had. Each is compiled into a copy of
// the sender, so the sender itself needs no switches for them.
var mutants = []mutant{
	{"renumber a maybe-written batch", "recover.go", " && p.firstMaybeWritten() == nil {", " {"},
	{"pipeline the first batch", "drain.go", "return p.proven && ", "return "},
	{"reuse numbers that were given up", "identity.go", "m.identity.Epoch++", "p.nextSequence = 0"},
	{"count the window from the newest batch", "drain.go", "p.queue[:min(len(p.queue), m.MaxInFlight)]", "p.queue"},
	{"let a refusal clear an earlier doubt", "answer.go", "b.maybeWritten = b.maybeWritten || ", "b.maybeWritten = "},
	{"split a maybe-written batch", "repack.go", "b.Count == 1 || b.maybeWritten", "b.Count == 1"},
	{"wrap sequences one short", "identity.go", "(sequence + count) & math.MaxInt32", "int32((int64(sequence) + int64(count)) % math.MaxInt32)"},
	{"give up early", "recover.go", "m.reached(m.expiry(head))", "m.reached(m.expiry(head) - m.DeliveryTimeout/2)"},
	{"doubt what was never written", "answer.go", "written && v.maybeWritten", "v.maybeWritten"},
	{"send on past a failure", "partition.go", "return p.heldBackCause != nil && ", "return false && "},
	{"read ahead by bytes alone", "accumulate.go", "room := m.readAheadRoom()", "room := m.BufferMemory"},
	{"end without looking at the topics' IDs", "recreated.go", "m.checkIDs(trusted, m.now+idCheckTimeout)", "_ = trusted"},
	{"commit without looking at the topics' IDs", "transaction.go", "m.checkIDs(t.trustsIDs, never)", ""},
	{"believe a late answer from a deleted topic", "answer.go", "b.topicID.Known() && b.topicID != t.id", "false"},
	{"bump the epoch of no producer", "identity.go", "p.identity != m.identity, m.lacksIdentity():", "p.identity != m.identity:"},
	{"call an unanswered commit aborted", "transaction.go", "	if t.maybeCommitted {", "	if false {"},
	{"keep the epoch after a lost commit", "transaction.go", "t.lostCall && !m.Transactor.V2", "false"},
	{"abort ahead of a late batch", "transaction.go", "t.lostBatch && !m.Transactor.V2", "false"},
}

// runMutants are faults in what surrounds the sender.
var runMutants = []mutant{
	{
		"store the reader's position", "../source/stream/replay.go", "&cursor{stored: from.From.Records}\n}",
		`ahead{&cursor{stored: from.From.Records}, r} }
		type ahead struct { *cursor; reader *replay }
		func (a ahead) Take() source.Position { a.cursor.Take(); return a.reader.seen }`,
	},
	{"pass the record that stopped the run", "../commit/machine.go", "m.cursor.Advance(piece, done)", "m.cursor.Advance(piece, len(piece.Records))"},
	{"store only the last file that moved", "../source/files/position.go", "append(p.Parts, part)", "append(p.Parts[:0], part)"},
	{"store the end of a file's chunk for a piece of it", "../source/files/position.go", "case c.consumed == m.records &&", "case n > 0 || c.consumed == m.records &&"},
	{"commit ahead of the dead letters", "../commit/machine.go", "t.step >= SaveDeadLetters", "t.step >= StorePosition"},
	{"commit half of all or nothing", "../commit/machine.go", "(run.Troubled || run.Stage >= stop.Interrupted)", "run.Troubled"},
	{"commit half of a source record", "../commit/machine.go", "t.began.IsZero() || t.unfinished ||", "t.began.IsZero() ||"},
	{"wait for a full count while the input is idle", "../commit/machine.go", "t.began.Add(min(t.lastAppend.Sub(t.began)+idleCommit, p.Timeout/2)), true", "t.began, false"},
	{"blame a signal after a whole load has committed", "../stop/verdict.go", "case complete && allOrNothing:", "case false:"},
	{"never reach the close timeout", "../stop/machine.go", "m.state.Stage == Interrupted && !now", "false && !now"},
	{"read on past a failure", "../stop/machine.go", "	m.noteKind(cause.Kind)\n	m.reach(Draining)\n", "	m.noteKind(cause.Kind)\n"},
}

var brokenPromise = regexp.MustCompile(`broken promise .*`)

func TestTheSimulationCatchesABrokenSender(t *testing.T) { catch(t, "TestSimulation", mutants) }
func TestTheSimulationCatchesABrokenRun(t *testing.T)    { catch(t, "TestWholeRuns", runMutants) }

// catch runs only the first two mutants in the short suite. It checks that the others still apply.
func catch(t *testing.T, simulation string, mutants []mutant) {
	for i, mutant := range mutants {
		t.Run(mutant.name, func(t *testing.T) {
			t.Parallel()
			path, err := filepath.Abs(mutant.file)
			must(t, err)
			source, err := os.ReadFile(path)
			must(t, err)
			if n := strings.Count(string(source), mutant.right); n != 1 {
				t.Fatalf("%s has %q %d times", mutant.file, mutant.right, n)
			}
			if i >= suite.Pick(2, len(mutants)) {
				return
			}
			broken, overlay := filepath.Join(t.TempDir(), filepath.Base(path)), filepath.Join(t.TempDir(), "overlay.json")
			must(t, os.WriteFile(broken, []byte(strings.Replace(string(source), mutant.right, mutant.wrong, 1)), 0o600))
			mapping, err := json.Marshal(map[string]map[string]string{"Replace": {path: broken}})
			must(t, err)
			must(t, os.WriteFile(overlay, mapping, 0o600))

			output, _ := exec.Command("go", "test", "-overlay", overlay, "-vet=off", "-count=1", "-run", "^"+simulation+"$", ".").CombinedOutput()
			caught := brokenPromise.Find(output)
			if caught == nil {
				t.Fatalf("not caught:\n%s", output)
			}
			t.Logf("%s", caught)
		})
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
