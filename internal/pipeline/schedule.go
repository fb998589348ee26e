package pipeline

import (
	"sync"
	"time"

	"kfeed/internal/intercept"
	"kfeed/internal/record"
	"kfeed/internal/report"
)

// A timetable holds a run to its schedule, and counts each record's latency from when it was due.
type timetable struct {
	*intercept.Schedule

	mu      sync.Mutex
	latency report.Histogram
	// span runs from when the first record was due until the last was delivered.
	span time.Duration
}

// newTimetable is nil unless the plan has a schedule.
func (r *run) newTimetable() *timetable {
	if !r.plan.Scheduled || r.plan.Rate == 0 {
		return nil
	}
	return &timetable{Schedule: intercept.NewSchedule(r.plan.Rate)}
}

func (t *timetable) delivered(ordinals []record.Ordinal) {
	now := time.Now()
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, n := range ordinals {
		t.latency.Add(max(now.Sub(t.Due(n)), 0), 1)
	}
	t.span = now.Sub(t.Due(0))
}

func (t *timetable) complete(result *Result) {
	t.mu.Lock()
	defer t.mu.Unlock()
	result.Totals.Latency, result.Span = t.latency.Summarize(), t.span
}
