package cmd

import (
	"errors"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"kfeed/internal/extract"
	"kfeed/internal/input"
	"kfeed/internal/problem"
)

func parseInputFlags(t *testing.T, arguments string) (input.Options, extract.Options, error) {
	t.Helper()
	var format formatFlags
	var f partFlags
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	format.addFlags(flags)
	f.addFlags(flags)
	if err := flags.Parse(strings.Fields(arguments)); err != nil {
		t.Fatal(err)
	}
	in, formatErr := format.options(flags.Args())
	parts, err := f.options(flags.Args(), &in)
	return in, parts, errors.Join(formatErr, err)
}

func TestInputFlagsThatCannotActAreRefused(t *testing.T) {
	for arguments, want := range map[string]string{
		"-k a -K :":               "both give the key",
		"--tombstone -K :":        "whole line is the key",
		"--tombstone -k a file":   "reads no input",
		"--tombstone -k a -D ,":   "--delimiter cannot act",
		`-K \n`:                   "can never match",
		"-D , --null-marker a,b":  "can never match",
		"--keep-empty -K :":       "no key separator",
		"--keep-empty a.jsonl":    "not JSON",
		"-Z":                      "empty lines are skipped",
		"--delimiter=":            "empty",
		`-K \q`:                   "escape",
		"-H =v":                   "no name",
		"--timestamp yesterday":   "RFC 3339",
		"--tombstone -k a -H h=v": "",
		"-K : -Z --null-marker N": "",
		"--keep-empty -Z a.jsonl": "",
	} {
		_, _, err := parseInputFlags(t, arguments)
		problems := problem.Split(err)
		if want == "" && err == nil {
			continue
		}
		if want == "" || len(problems) != 1 || problems[0].Kind != problem.Usage || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", arguments, err, want)
		}
	}
}

func TestInputFlagsBecomeOptions(t *testing.T) {
	in, parts, err := parseInputFlags(t, `-k a -Z -D \0 --timestamp now -H h=1,2 a.jsonl b.txt`)
	if err != nil || !in.KeepEmpty || in.NoInput || string(in.Delimiter) != "\x00" {
		t.Fatalf("got %+v, %v", in, err)
	}
	if parts.Timestamp != nil || len(parts.Headers) != 1 || !parts.JSONSources["a.jsonl"] || parts.JSONSources["b.txt"] {
		t.Errorf("got %+v", parts)
	}
	in, parts, err = parseInputFlags(t, "--key= --tombstone")
	if err != nil || !in.NoInput || parts.Key == nil || len(parts.JSONSources) > 0 {
		t.Errorf("got %+v, %+v, %v", in, parts, err)
	}
}
