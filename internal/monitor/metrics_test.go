package monitor

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"

	"kfeed/internal/console"
	"kfeed/internal/source"
)

func TestThePageGivesEachFigure(t *testing.T) {
	s := &Sample{Started: time.UnixMilli(1700000000123), Retries: 4, Queued: 13, BufferUsed: 256, BufferLimit: 32 << 20, Lag: source.BytesLeft(10, 25)}
	s.ack(3, 2*time.Millisecond)
	s.ack(1, 3*time.Minute)
	s.Sent, s.Failed, s.Unknown, s.Skipped, s.Planned, s.Bytes, s.Pending, s.Uncommitted = 5, 6, 7, 8, 9, 1e12, 11, 12
	page := string(metricsPage(s))
	for line := range strings.Lines(`kfeed_records_total{status="acked"} 4
kfeed_records_total{status="sent"} 5
kfeed_records_total{status="failed"} 6
kfeed_records_total{status="unknown"} 7
kfeed_records_total{status="skipped"} 8
kfeed_records_total{status="planned"} 9
kfeed_queued_records 13
kfeed_pending_records 11
kfeed_uncommitted_records 12
kfeed_record_bytes_total 1000000000000
kfeed_retries_total 4
kfeed_record_latency_seconds_bucket{le="0.001"} 0
kfeed_record_latency_seconds_bucket{le="0.0025"} 3
kfeed_record_latency_seconds_bucket{le="120"} 3
kfeed_record_latency_seconds_bucket{le="+Inf"} 4
kfeed_record_latency_seconds_sum 180.006
kfeed_record_latency_seconds_count 4
kfeed_buffer_used_bytes 256
kfeed_buffer_limit_bytes 33554432
kfeed_start_timestamp_seconds 1700000000.123
kfeed_last_ack_timestamp_seconds 0
kfeed_source_lag_bytes 15
`) {
		if !strings.Contains(page, "\n"+line) {
			t.Errorf("the page lacks %s", line)
		}
	}
	if s.Lag.Unit = source.Records; !strings.Contains(string(metricsPage(s)), "\nkfeed_source_lag_records 15\n") {
		t.Error("the lag is not in the source's unit")
	}
	if s.Lag.Known = false; strings.Contains(string(metricsPage(s)), "lag") {
		t.Error("a lag that is unknown is on the page")
	}
}

func TestSilentClientsHoldFewConnectionsAndOnlyBriefly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var network kfake.VirtualNetwork
		listener, err := network.Listen("tcp", "127.0.0.1:9464")
		if err != nil {
			t.Fatal(err)
		}
		defer serve(listener, console.New(io.Discard, console.Quiet, console.ColorNever), func() *Sample { return &Sample{} })()
		address := listener.Addr().String()
		for range maxConnections {
			silent, err := network.DialContext(t.Context(), "tcp", address)
			if err != nil {
				t.Fatal(err)
			}
			defer silent.Close()
		}
		synctest.Wait()
		began, client := time.Now(), http.Client{Transport: &http.Transport{DialContext: network.DialContext}, Timeout: time.Minute}
		for path, want := range map[string]int{"/metrics": http.StatusOK, "/": http.StatusNotFound, "/debug/pprof/": http.StatusNotFound} {
			answer, err := client.Get("http://" + address + path)
			if err != nil {
				t.Fatal(err)
			}
			if answer.Body.Close(); answer.StatusCode != want {
				t.Errorf("%s: %s", path, answer.Status)
			}
		}
		if waited := time.Since(began); waited != clientTimeout {
			t.Errorf("the next client waited %v", waited)
		}
	})
}
