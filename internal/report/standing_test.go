package report

import (
	"testing"
	"testing/synctest"
	"time"

	"kfeed/internal/problem"
	"kfeed/internal/record"
)

func TestAnOpenTransactionIsNeverCountedAsAcked(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := start(Options{Style: None, Transactional: true})
		check := func(when string, counts Counts, uncommitted, pending int64) {
			t.Helper()
			synctest.Wait()
			s := f.Standing()
			expect(t, when, s.Counts, counts)
			expect(t, when+": uncommitted and pending", [2]int64{s.Uncommitted, s.Pending}, [2]int64{uncommitted, pending})
		}
		c := liveChunk(0, 4)
		c.Records[2].Fate = record.Skipped
		c.Records[3].Reject(tooLong(4))
		f.Add(c)
		check("sent", Counts{}, 0, 4)
		expect(t, "no acknowledgement yet", f.Standing().LastAck.IsZero(), true)
		f.Settle(outcome(record.Acked, nil, 0, 1))
		check("acknowledged", Counts{Failed: 1, Skipped: 1}, 2, 0)
		expect(t, "last acknowledgement", f.Standing().LastAck, time.Now())
		f.Decide(record.Acked, nil)
		check("committed", Counts{Acked: 2, Failed: 1, Skipped: 1, Bytes: 10}, 0, 0)

		second := outcome(record.Acked, nil, 4, 5, 6)
		second.BaseOffset = 50
		f.Add(liveChunk(4, 3))
		f.Settle(second)
		f.Decide(record.Failed, problem.New(problem.Aborted, "aborted"))
		check("aborted", Counts{Acked: 2, Failed: 4, Skipped: 1, Bytes: 10}, 0, 0)
		s := f.Standing()
		expect(t, "latencies, which never fall", s.Latencies.Count(), 5)
		expect(t, "the committed offsets", f.finish(t).Partitions[0], PartitionTotal{"orders", 2, 2, 41, 42})
	})
}
