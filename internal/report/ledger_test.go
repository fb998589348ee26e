package report

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"kfeed/internal/problem"
	"kfeed/internal/record"
)

func TestBreachesOfTheContractAreInternalProblems(t *testing.T) {
	refused := problem.New(problem.Refused, "refused")
	for name, test := range map[string]struct {
		outcomes []record.Outcome
		message  string
		unknown  int64
	}{
		"twice": {
			[]record.Outcome{outcome(record.Acked, nil, 0), outcome(record.Failed, refused, 0), outcome(record.Acked, nil, 1)},
			"record 0 was settled twice", 0,
		},
		"never":       {[]record.Outcome{outcome(record.Acked, nil, 0)}, "orders.txt:2: the run ended with no outcome", 1},
		"not sent":    {[]record.Outcome{outcome(record.Acked, nil, 0, 1, 2)}, "record 2 was settled twice, or without being sent", 0},
		"never added": {[]record.Outcome{outcome(record.Acked, nil, 0, 1, 9)}, "record 9 was settled twice, or without being sent", 0},
		"no status":   {[]record.Outcome{outcome(record.Pending, nil, 0, 1)}, "had no status", 2},
		"no reason":   {[]record.Outcome{outcome(record.Unknown, nil, 0, 1)}, "no reason was given", 2},
	} {
		t.Run(name, func(t *testing.T) {
			f := start(Options{})
			c := liveChunk(0, 3)
			c.Records[2].Fate = record.Skipped
			f.Add(c)
			for _, o := range test.outcomes {
				f.Settle(o)
			}
			totals := f.finish(t)
			if !slices.Contains(totals.Kinds, problem.Internal) || !strings.Contains(f.stderr.String(), test.message) {
				t.Errorf("kinds %v, stderr %q", totals.Kinds, f.stderr.String())
			}
			expect(t, "unknown", totals.Unknown, test.unknown)
			expect(t, "acked", totals.Acked, 2-test.unknown)
		})
	}
}

func TestASecondOutcomeIsNoticedAfterThePageIsGone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := start(Options{})
		f.deliver(liveChunk(0, 1))
		synctest.Wait()
		f.Settle(outcome(record.Acked, nil, 0))
		totals := f.finish(t)
		expect(t, "internal", slices.Contains(totals.Kinds, problem.Internal), true)
		expect(t, "records on the partition", totals.Partitions[0].Records, 1)
	})
}

func TestAGapBetweenChunksIsAnInternalProblem(t *testing.T) {
	f := start(Options{})
	f.deliver(liveChunk(0, 1))
	f.deliver(liveChunk(5, 1))
	expect(t, "internal", slices.Contains(f.finish(t).Kinds, problem.Internal), true)
}

func TestReceiptsAppearWithoutWaitingForMore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := start(Options{})
		f.deliver(liveChunk(0, 1))
		f.Add(liveChunk(1, 1))
		synctest.Wait()
		expect(t, "receipts", f.stdout.String(), "orders.txt:1 acked orders[2]@41\n")
		f.Close()
	})
}

func TestTheBudgetIsTheMemoryReallyHeld(t *testing.T) {
	const budget = 4 << 20
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // empties the pools of earlier tests
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	for _, style := range []Style{Text, None} {
		for _, size := range []int{1, 3, 2049, record.MaxChunkRecords} {
			before := heap()
			f := start(Options{Style: style, Out: io.Discard, Budget: budget})
			for c := liveChunk(0, size); !f.Full(); c.First += record.Ordinal(size) {
				f.Add(c)
			}
			if held := heap() - before; held < budget/2 || held > budget*5/4 {
				t.Errorf("style %d, chunks of %d: a full ledger holds %d bytes", style, size, held)
			}
			f.finish(t)
		}
	}
}

func TestABlockedStdoutPausesInputAndNothingElse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		reader, writer := io.Pipe()
		f := start(Options{Out: writer, Budget: 1 << 20})
		var added int64
		for ; !f.Full(); added += 100 {
			f.deliver(liveChunk(record.Ordinal(added), 100))
			synctest.Wait()
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		expect(t, "waiting for room", f.WaitForRoom(ctx), context.DeadlineExceeded)
		expect(t, "acked", f.Close().Acked, added)

		unprinted, err := f.WaitForReceipts(ctx, t.Context())
		expect(t, "unprinted", unprinted, added)
		expect(t, "error", err, nil)
		expect(t, "warning", f.stderr.String(),
			"warning: nothing is reading standard output: up to "+Grouped(added)+" receipts not printed\n")
		_ = reader.Close()
	})
}

func TestASlowReaderGetsEveryReceiptEvenAfterASignal(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out transcript
		slow := writerFunc(func(p []byte) (int, error) {
			time.Sleep(patience * 9 / 10)
			return out.Write(p)
		})
		f := start(Options{Out: slow, Budget: 1 << 20})
		for i := range 50 {
			expect(t, "waiting for room", f.WaitForRoom(t.Context()), nil)
			f.deliver(liveChunk(record.Ordinal(i*1000), 1000))
			if held := f.used.Load(); held > 1<<20+64<<10 {
				t.Errorf("the ledger holds %d bytes", held)
			}
		}
		f.Close()
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		unprinted, err := f.WaitForReceipts(ctx, t.Context())
		expect(t, "unprinted", unprinted, 0)
		expect(t, "error", err, nil)
		expect(t, "receipts", strings.Count(out.String(), "\n"), 50_000)
	})
}

func TestABrokenStdoutIsToldOnceAndCountingGoesOn(t *testing.T) {
	for _, errno := range []syscall.Errno{syscall.EPIPE, syscall.ENOSPC} {
		var told []error
		writes := 0
		f := start(Options{
			Budget: 1, OnWriteError: func(err error) { told = append(told, err) },
			Out: writerFunc(func([]byte) (int, error) {
				writes++
				return 0, &fs.PathError{Op: "write", Path: "/dev/stdout", Err: errno}
			}),
		})
		for i := range 5 {
			expect(t, "waiting for room", f.WaitForRoom(t.Context()), nil)
			f.deliver(liveChunk(record.Ordinal(i*4000), 4000))
		}
		expect(t, "acked", f.Close().Acked, 20_000)
		unprinted, err := f.WaitForReceipts(t.Context(), t.Context())
		expect(t, "unprinted", unprinted, 20_000)
		expect(t, "writes", writes, 1)
		expect(t, "told of the error once", slices.Equal(told, []error{err}), true)
		expect(t, "stderr", f.stderr.String(), "")
		expect(t, "closed", errors.Is(err, ErrOutputClosed), errno == syscall.EPIPE)
		if errno == syscall.ENOSPC {
			expect(t, "kind", problem.From(err).Kind, problem.Output)
			expect(t, "message", err.Error(), "cannot write receipts: "+errno.Error())
		}
	}
}
