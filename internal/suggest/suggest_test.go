package suggest

import (
	"strings"
	"testing"
)

func TestNearest(t *testing.T) {
	names := []string{"acks", "linger.ms", "batch.size", "batch.max.size", "zstd", "1", "ventes-été", "resume", "retries"}
	for typed, want := range map[string]string{
		"ack":                    "acks",
		"zsdt":                   "zstd",
		"LINGER_MS":              "linger.ms",
		"linger":                 "linger.ms",
		"acks.required":          "acks",
		"batch.mx.size":          "batch.max.size",
		"batch":                  "batch.size",
		"ventes-ete":             "ventes-été",
		"2":                      "",
		"rename":                 "",
		"metrics":                "",
		"resmue":                 "resume",
		"retires":                "retries",
		"gzip":                   "",
		"":                       "",
		strings.Repeat("a", 1e6): "",
	} {
		if got, ok := Nearest(typed, names); got != want || ok != (want != "") {
			t.Errorf("Nearest(%.20q) = %q, %t; want %q", typed, got, ok, want)
		}
	}
}

func TestUnabbreviated(t *testing.T) {
	names := []string{"key", "key-separator", "broker-map", "brokers"}
	for typed, want := range map[string]string{"key-sep": "key-separator", "KEY_S": "key-separator", "broker": "brokers", "br": "", "separator": ""} {
		if got, ok := Unabbreviated(typed, names); got != want || ok != (want != "") {
			t.Errorf("Unabbreviated(%q) = %q, %t; want %q", typed, got, ok, want)
		}
	}
}
