//go:build kafka

package e2e

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"strconv"
	"strings"
	"testing"

	"kfeed/internal/dev/kafkatest"
)

// A field is a key or a value. The zero field is null, which is not empty.
type field struct {
	Present bool
	Bytes   string
}

var null field

func text(s string) field { return field{true, s} }

type message struct {
	Key, Value field
	// Headers are as kcat prints them: a=1,b=NULL.
	Headers string
}

type place struct {
	Partition int32
	Offset    int64
}

type stored struct {
	message
	Timestamp int64
}

// contents are a whole topic, as another client reads it.
type contents map[place]stored

// dumpFormat is kcat's spelling of what testdata/Dump.java prints too.
const dumpFormat = `%p %o %T %K %S\n%h\n%k%s`

func (to topic) kcat(t *testing.T, stdin string, args ...string) []byte {
	t.Helper()
	cmd := command(t, "kcat", append([]string{"-b", to.cluster.Bootstrap(), "-t", to.name}, args...)...)
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stderr = strings.NewReader(stdin), &stderr
	stdout, err := cmd.Output()
	if err != nil {
		t.Fatalf("kcat: %v\n%s", err, &stderr)
	}
	return stdout
}

func (to topic) readWithKcat(t *testing.T) contents {
	t.Helper()
	return parseDump(t, to.kcat(t, "", "-C", "-e", "-q", "-f", dumpFormat, "-X", "check.crcs=true", "-X", "fetch.wait.max.ms=10"))
}

func (to topic) readWithJava(t *testing.T) contents {
	t.Helper()
	return parseDump(t, kafkatest.RunJava(t, nil, "testdata/Dump.java", to.cluster.Bootstrap(), to.name))
}

func parseDump(t *testing.T, dump []byte) contents {
	t.Helper()
	in := bufio.NewReader(bytes.NewReader(dump))
	all := contents{}
	check := func(err error) {
		if err != nil {
			t.Fatalf("reading the dump after %d records: %v", len(all), err)
		}
	}
	readField := func(size int64) field {
		if size < 0 {
			return null
		}
		data := make([]byte, size)
		_, err := io.ReadFull(in, data)
		check(err)
		return text(string(data))
	}
	for {
		numbers, err := in.ReadString('\n')
		if numbers == "" && err != nil {
			return all
		}
		var n [5]int64
		for i, word := range strings.SplitN(strings.TrimSpace(numbers), " ", len(n)) {
			n[i], err = strconv.ParseInt(word, 10, 64)
			check(err)
		}
		partition, offset, timestamp, keySize, valueSize := n[0], n[1], n[2], n[3], n[4]
		headers, err := in.ReadString('\n')
		check(err)
		all[place{int32(partition), offset}] = stored{message{readField(keySize), readField(valueSize), strings.TrimSuffix(headers, "\n")}, timestamp}
	}
}

// wantExactly checks that the topic holds the messages and nothing else, in
// input order within each partition, and that each is where its receipt says.
// Offsets are counted here, so a "sent" receipt is held to the same.
func (c contents) wantExactly(t *testing.T, messages []message, receipts []receipt, status string) {
	t.Helper()
	if len(c) != len(messages) || len(receipts) != len(messages) {
		t.Fatalf("%d records and %d receipts for %d messages", len(c), len(receipts), len(messages))
	}
	next := map[int32]int64{}
	for i, r := range receipts {
		if r.Status != status || r.Partition == nil {
			t.Fatalf("line %d is %s %s, want %s on a partition", r.Line, r.Status, r.Error, status)
		}
		at := place{*r.Partition, next[*r.Partition]}
		if _, taken := c[at]; !taken && r.Offset != nil && *r.Offset > at.Offset { // markers and aborted records lie between
			at.Offset = *r.Offset
		}
		next[at.Partition] = at.Offset + 1
		record, found := c[at]
		if !found || record.message != messages[i] {
			t.Fatalf("line %d: %+v holds %#.200v, want %#.200v", r.Line, at, record.message, messages[i])
		}
		wantOffset := &at.Offset
		if status == "sent" {
			wantOffset = nil
		}
		wantField(t, r.Line, "offset", r.Offset, wantOffset)
		wantField(t, r.Line, "timestamp", r.Timestamp, &record.Timestamp)
		wantField(t, r.Line, "key_size", r.KeySize, record.Key.size())
		wantField(t, r.Line, "value_size", r.ValueSize, record.Value.size())
	}
}

func wantField[T comparable](t *testing.T, line int, name string, got, want *T) {
	if (got == nil) != (want == nil) || got != nil && *got != *want {
		t.Fatalf("line %d: the receipt's %s is %s, want %s", line, name, show(got), show(want))
	}
}

func (f field) size() *int {
	if !f.Present {
		return nil
	}
	return new(len(f.Bytes))
}

func show[T any](number *T) string {
	if number == nil {
		return "[null]"
	}
	return fmt.Sprintf("[%v]", *number)
}

// values are messages with null keys.
func values(lines ...string) []message {
	messages := make([]message, len(lines))
	for i, line := range lines {
		messages[i].Value = text(line)
	}
	return messages
}
