//go:build kafka

package e2e

import (
	"strings"
	"testing"
	"time"
)

func TestNullIsNotEmpty(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		stdin string
		args  []string
		want  []message
	}{
		"no key is a null key":        {"v\n", nil, values("v")},
		"empty lines are skipped":     {"a\n\nb\n", nil, values("a", "b")},
		"empty lines can be kept":     {"a\n\nb\n", []string{"--keep-empty"}, values("a", "", "b")},
		"an empty fixed key":          {"v\n", []string{"-k", ""}, []message{{Key: text(""), Value: text("v")}}},
		"a tombstone for a fixed key": {"not read\n", []string{"--tombstone", "-k", "k"}, []message{{Key: text("k")}}},
		"a tombstone for each line":   {"a\nb\n", []string{"--tombstone"}, []message{{Key: text("a")}, {Key: text("b")}}},
		"empty stays empty": {":v\nk:\n", []string{"-K", ":"},
			[]message{{Key: text(""), Value: text("v")}, {Key: text("k"), Value: text("")}}},
		"-Z makes empty null": {":v\nk:\n", []string{"-K", ":", "-Z"},
			[]message{{Value: text("v")}, {Key: text("k")}}},
		"a null marker": {"NIL:v\nk:NIL\nk:\n", []string{"-K", ":", "--null-marker", "NIL"},
			[]message{{Value: text("v")}, {Key: text("k")}, {Key: text("k"), Value: text("")}}},
	} {
		t.Run(name, func(t *testing.T) {
			to := newTopic(t, 1, nil)
			receipts := to.load(t, c.stdin, c.args...)
			to.readWithKcat(t).wantExactly(t, c.want, receipts, "acked")
		})
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("x", 900_000)
	windows := writeFile(t, "windows.txt", "\ufeffa\r\nb\r\n")
	unfinished := writeFile(t, "unfinished.txt", long+"\nd")
	to := newTopic(t, 1, nil)
	receipts := to.load(t, "c\n", windows, "-", unfinished)
	to.readWithKcat(t).wantExactly(t, values("a", "b", "c", long, "d"), receipts, "acked")
}

func TestTimestamps(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		configs map[string]string
		args    []string
	}{
		"default to the time of the run": {},
		"are the broker's on a LogAppendTime topic": {
			map[string]string{"message.timestamp.type": "LogAppendTime"},
			[]string{"--timestamp", "2020-01-02T03:04:05Z"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			input, messages := orders(5000, "")
			to := newTopic(t, 3, c.configs)
			began := time.Now().UnixMilli()
			receipts := to.load(t, input, append(c.args, "-K", `\t`)...)
			ended := time.Now().UnixMilli()
			to.readWithKcat(t).wantExactly(t, messages, receipts, "acked")
			for _, r := range receipts {
				if *r.Timestamp < began || *r.Timestamp > ended {
					t.Fatalf("line %d has the time %d, outside the run (%d to %d)", r.Line, *r.Timestamp, began, ended)
				}
			}
		})
	}
}
