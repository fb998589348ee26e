package monitor

import (
	"bytes"
	"fmt"
	"strconv"
	"time"

	"kfeed/internal/report"
)

// latencyBounds reach from a broker on the same machine to the default delivery timeout.
var latencyBounds = []time.Duration{
	time.Millisecond, 2500 * time.Microsecond, 5 * time.Millisecond, 10 * time.Millisecond, 25 * time.Millisecond, 50 * time.Millisecond,
	100 * time.Millisecond, 250 * time.Millisecond, 500 * time.Millisecond, time.Second, 2500 * time.Millisecond, 5 * time.Second,
	10 * time.Second, 30 * time.Second, time.Minute, 2 * time.Minute,
}

type metricType string

const (
	counter   metricType = "counter"
	gauge     metricType = "gauge"
	histogram metricType = "histogram"
)

// A page is in Prometheus's text format. Every name and label on it is a constant,
// so none needs escaping. A client library would add its initializers to each start.
type page struct{ bytes.Buffer }

func metricsPage(s *Sample) []byte {
	var p page
	p.describe("kfeed_records_total", counter, "Records by their final status. In a transaction, a record is acked once it is committed.")
	for _, each := range []struct {
		status string
		count  int64
	}{{"acked", s.Acked}, {"sent", s.Sent}, {"failed", s.Failed}, {"unknown", s.Unknown}, {"skipped", s.Skipped}, {"planned", s.Planned}} {
		fmt.Fprintf(&p, "kfeed_records_total{status=%q} %d\n", each.status, each.count)
	}
	p.single("kfeed_queued_records", gauge, "Records that are read, and wait for their turn to be sent.", float64(s.Queued))
	p.single("kfeed_pending_records", gauge, "Records that wait for their outcome, or for that of an earlier record.", float64(s.Pending))
	p.single("kfeed_uncommitted_records", gauge, "Records that are acknowledged in the open transaction.", float64(s.Uncommitted))
	p.single("kfeed_record_bytes_total", counter, "Key and value bytes of acked, sent and planned records, before compression.", float64(s.Bytes))
	p.single("kfeed_retries_total", counter, "Batches that were sent again.", float64(s.Retries))
	if !s.DryRun {
		p.latencies("kfeed_record_latency_seconds", &s.Latencies)
	}
	p.single("kfeed_buffer_used_bytes", gauge, "Memory that batches take until their outcome.", float64(s.BufferUsed))
	p.single("kfeed_buffer_limit_bytes", gauge, "The setting buffer.memory.", float64(s.BufferLimit))
	p.single("kfeed_start_timestamp_seconds", gauge, "When the run started.", unixSeconds(s.Started))
	p.single("kfeed_last_ack_timestamp_seconds", gauge, "When a broker last acknowledged a batch, or 0 if none has.", unixSeconds(s.LastAck))
	if s.Lag.Known {
		p.single("kfeed_source_lag_"+s.Lag.Unit.String(), gauge, "How much of the source is still to be read.", float64(s.Lag.Amount))
	}
	return p.Bytes()
}

func (p *page) describe(name string, kind metricType, help string) {
	fmt.Fprintf(p, "# HELP %s %s\n# TYPE %[1]s %[3]s\n", name, help, kind)
}

func (p *page) single(name string, kind metricType, help string, value float64) {
	p.describe(name, kind, help)
	fmt.Fprintf(p, "%s %s\n", name, decimal(value))
}

func (p *page) latencies(name string, h *report.Histogram) {
	p.describe(name, histogram, "For each delivered record, the time from the first record of its batch to the answer.")
	for _, bound := range latencyBounds {
		fmt.Fprintf(p, "%s_bucket{le=%q} %d\n", name, decimal(bound.Seconds()), h.AtMost(bound))
	}
	fmt.Fprintf(p, "%s_bucket{le=\"+Inf\"} %d\n%[1]s_sum %[3]s\n%[1]s_count %[2]d\n", name, h.Count(), decimal(h.Seconds()))
}

func decimal(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }

func unixSeconds(t time.Time) float64 {
	if t.IsZero() {
		return 0
	}
	return float64(t.UnixMilli()) / 1000
}
