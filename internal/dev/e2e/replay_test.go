//go:build kafka

package e2e

import (
	"encoding/base64"
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"
)

func TestReplayOfAKcatDump(t *testing.T) {
	t.Parallel()
	const partitions = 3
	var everyByte []byte
	for b := range 256 {
		everyByte = append(everyByte, byte(b))
	}
	fields := []field{null, text(""), text("null"), text("é \"\\\n"), text(string(everyByte))}
	inBase64 := func(f field) string {
		if !f.Present {
			return "null"
		}
		return `"` + base64.StdEncoding.EncodeToString([]byte(f.Bytes)) + `"`
	}
	const headers = `[{"key":"h","value":"1"},{"key":"h","value_base64":"/w=="},{"key":"n","value":null},{"key":"e","value":""}]`
	var input strings.Builder
	want := contents{}
	start := time.Now().Add(-time.Hour).UnixMilli()
	for _, key := range fields {
		for _, value := range fields {
			n := int64(len(want))
			at, millis := place{int32(n % partitions), n / partitions}, start-n
			fmt.Fprintf(&input, `{"key_base64":%s,"value_base64":%s,"headers":%s,"partition":%d,"timestamp":%d}`+"\n",
				inBase64(key), inBase64(value), headers, at.Partition, millis)
			want[at] = stored{message{key, value, "h=1,h=\xff,n=NULL,e="}, millis}
		}
	}
	wantContents := func(t *testing.T, of topic) {
		t.Helper()
		if got := of.readWithKcat(t); !maps.Equal(got, want) {
			t.Fatalf("%s holds\n%#v\nwant\n%#v", of.name, got, want)
		}
	}

	original, replica := newTopic(t, partitions, nil), newTopic(t, partitions, nil)
	original.load(t, input.String(), "--format", "envelope", "--keep", "partition")
	wantContents(t, original)
	dump := string(original.kcat(t, "", "-C", "-J", "-e", "-q"))
	replica.load(t, dump, "--format", "envelope", "--keep", "partition")
	wantContents(t, replica)

	t.Run("into several topics", func(t *testing.T) {
		one, other := newTopic(t, partitions, nil), newTopic(t, partitions, nil)
		var mixed strings.Builder
		for line := range strings.Lines(dump) {
			mixed.WriteString(strings.Replace(line, original.name, one.name, 1) + strings.Replace(line, original.name, other.name, 1))
		}
		// With --keep topic, the argument in the topic's place is a file.
		produce(t, broker.Bootstrap(), "-", mixed.String(), "--format", "envelope", "--keep", "partition,topic").wantSuccess(t)
		wantContents(t, one)
		wantContents(t, other)
	})
}
