package report

import (
	"os"
	"path/filepath"
	"testing"

	"kfeed/internal/problem"
	"kfeed/internal/record"
)

func TestADeadLetterKeepsItsRecordAfterTheChunkIsReused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "dead.jsonl")
	letters, err := OpenDeadLetters(path, nil, false)
	expect(t, "error", err, nil)
	defer letters.Close()
	f := start(Options{Style: None, DeadLetters: letters})

	c := liveChunk(0, 4)
	c.Records[1].Fate = record.Blank
	c.Records[2].Key, c.Records[2].Value, c.Records[2].Partition = []byte{}, []byte{0xff, 0}, 3
	c.Records[2].Headers = []record.Header{{Key: []byte("h"), Value: []byte("<é>")}, {Key: []byte("h")}}
	c.Records[3].Value = nil
	f.Add(c)
	clear(c.Records[2].Value)
	f.Settle(record.Outcome{Ordinals: []record.Ordinal{3}, Status: record.Failed, Err: problem.New(problem.Refused, "refused")})
	f.Settle(record.Outcome{Ordinals: []record.Ordinal{2}, Status: record.Unknown, Err: problem.New(problem.Unknown, "no answer")})
	f.Settle(record.Outcome{Ordinals: []record.Ordinal{0}, Status: record.Acked})
	f.finish(t)

	text, err := os.ReadFile(path)
	expect(t, "error", err, nil)
	expect(t, "dead letters", string(text),
		`{"kfeed_dead_letter":1,"source":"orders.txt","line":3,"status":"unknown","error":"no answer","topic":"orders","partition":3,`+
			`"timestamp":1700000000123,"key":"","value_base64":"/wA=","headers":[{"key":"h","value":"<é>"},{"key":"h","value":null}]}`+"\n"+
			`{"kfeed_dead_letter":1,"source":"orders.txt","line":4,"status":"failed","error":"refused","topic":"orders",`+
			`"timestamp":1700000000123,"key":null,"value":null,"headers":[]}`+"\n")
}

func TestASharedHeaderKeepsTheLedgerWithinItsBudget(t *testing.T) {
	letters, err := OpenDeadLetters(filepath.Join(t.TempDir(), "dead.jsonl"), nil, false)
	expect(t, "error", err, nil)
	f := start(Options{Style: None, DeadLetters: letters})
	c := liveChunk(0, record.MaxChunkRecords)
	headers := []record.Header{{Key: []byte("h"), Value: make([]byte, 100_000)}}
	for i := range c.Records {
		c.Records[i].Headers = headers
	}
	for from := 0; !f.Full(); {
		rest := c.Slice(from, len(c.Records))
		piece := rest.Slice(0, f.Fits(&rest))
		f.Add(&piece)
		from += len(piece.Records)
		defer f.Settle(outcome(record.Acked, nil, ordinalsOf(&piece)...))
	}
	t.Cleanup(func() { f.Close() })
	if held := f.used.Load(); held > DefaultBudget*9/8 {
		t.Errorf("the ledger holds %d bytes", held)
	}
	c.Records[0].Value = make([]byte, DefaultBudget)
	expect(t, "records that fit, when the first is too large", f.Fits(c), 1)
}
