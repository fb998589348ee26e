package registry

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"kfeed/internal/problem"
)

func serve(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

func silent(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

func answering(w http.ResponseWriter, _ *http.Request) {
	fmt.Fprint(w, `{"id":7,"version":1,"schema":"\"int\""}`)
}

func latest(ctx context.Context, t *testing.T, timeout time.Duration, urls ...string) (Schema, *problem.Error) {
	client, err := New(Options{URLs: urls, Timeout: timeout, Trace: func(string, ...any) {}})
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	return client.ByVersion(ctx, "s", Latest)
}

func TestSilentNodeIsPassedOver(t *testing.T) {
	if found, err := latest(t.Context(), t, 2*time.Second, serve(t, silent).URL, serve(t, answering).URL); err != nil || found.ID != 7 {
		t.Errorf("got %v, %v", found, err)
	}
}

func TestPassingFailureIsRetried(t *testing.T) {
	var calls atomic.Int32
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if calls.Add(1) == 1 {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		answering(w, r)
	})
	if _, err := latest(t.Context(), t, time.Minute, server.URL); err != nil || calls.Load() != 2 {
		t.Errorf("got %v after %d requests", err, calls.Load())
	}
}

// A timeout of an hour would outlast the test, were it waited for.
func TestFailures(t *testing.T) {
	gone := serve(t, answering)
	var depth atomic.Int32
	interrupted, interrupt := context.WithCancel(t.Context())
	for want, c := range map[string]struct {
		ctx     context.Context
		server  *httptest.Server
		timeout time.Duration
		kind    problem.Kind
	}{
		"did not answer within": {t.Context(), serve(t, silent), 50 * time.Millisecond, problem.Unreachable},
		"cannot reach":          {t.Context(), gone, time.Hour, problem.Unreachable},
		"canceled": {interrupted, serve(t, func(w http.ResponseWriter, r *http.Request) {
			interrupt()
			silent(w, r)
		}), time.Hour, problem.Unreachable},
		"does not answer as a schema registry": {t.Context(), serve(t, func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprint(w, "<html>")
		}), time.Hour, problem.Unreachable},
		"more than 1000": {t.Context(), serve(t, func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprintf(w, `{"id":1,"references":[{"name":"n","subject":"s","version":%d}]}`, depth.Add(1))
		}), time.Hour, problem.Schema},
	} {
		gone.Close()
		if _, err := latest(c.ctx, t, c.timeout, c.server.URL); err == nil || err.Kind != c.kind || !strings.Contains(err.Message, want) {
			t.Errorf("got %#v, want %q", err, want)
		}
	}
}
