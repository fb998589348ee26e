//go:build kafka

package e2e

import (
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"kfeed/internal/dev/kafkatest"
)

// A schemaTopic is a topic of one partition, and the registry of its subjects.
type schemaTopic struct {
	topic
	registry *kafkatest.Registry
}

func (to schemaTopic) produce(t *testing.T, stdin string, args ...string) result {
	t.Helper()
	return to.topic.produce(t, stdin, append([]string{"--registry", to.registry.URL}, args...)...)
}

func (to schemaTopic) load(t *testing.T, stdin string, args ...string) {
	t.Helper()
	to.produce(t, stdin, args...).wantSuccess(t)
}

// wantDeserialized checks the whole topic, as testdata/deserialize.py prints it.
func (to schemaTopic) wantDeserialized(t *testing.T, keyFormat, valueFormat string, want ...string) {
	t.Helper()
	if got, want := to.deserialize(t, to.count(t), keyFormat, valueFormat), strings.Join(want, "\n")+"\n"; got != want {
		t.Errorf("Confluent's deserializers read\n%swant\n%s", got, want)
	}
}

// deserialize returns a line for each of the first committed records.
func (to schemaTopic) deserialize(t *testing.T, records int, keyFormat, valueFormat string) string {
	t.Helper()
	python, err := kafkatest.Python()
	must(t, err)
	cmd := commandWithin(t, 2*time.Minute, python, "-X", "utf8", "testdata/deserialize.py",
		to.cluster.Bootstrap(), to.registry.URL, to.name, strconv.Itoa(records), keyFormat, valueFormat)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		t.Fatalf("Confluent's deserializers: %v\n%s", err, excerpt(stderr.String()))
	}
	return string(stdout)
}

func (to schemaTopic) get(t *testing.T, path string, answer any) {
	t.Helper()
	body, err := to.registry.Request(http.MethodGet, path, "")
	must(t, err)
	must(t, json.Unmarshal(body, answer))
}

func (to schemaTopic) wantVersions(t *testing.T, want int) {
	t.Helper()
	var subjects []string
	var versions []int
	if to.get(t, "/subjects", &subjects); slices.Contains(subjects, to.name+"-value") {
		to.get(t, "/subjects/"+to.name+"-value/versions", &versions)
	}
	if len(versions) != want {
		t.Errorf("the subject has the versions %v, want %d", versions, want)
	}
}

type registered struct {
	ID         int
	References []struct{ Name, Subject string }
}

func (to schemaTopic) latest(t *testing.T, subject string) (schema registered) {
	t.Helper()
	to.get(t, "/subjects/"+subject+"/versions/latest", &schema)
	return schema
}

// wantFrames checks that the first record names the latest schemas of the
// topic's subjects, and that these bytes follow.
func (to schemaTopic) wantFrames(t *testing.T, afterKeyID, afterValueID string) {
	t.Helper()
	first := to.readWithKcat(t)[place{}]
	for part, c := range map[string]struct{ got, after string }{"key": {first.Key.Bytes, afterKeyID}, "value": {first.Value.Bytes, afterValueID}} {
		if want := frame(to.latest(t, to.name+"-"+part).ID) + c.after; !strings.HasPrefix(c.got, want) {
			t.Errorf("the %s is % x, want it to start with % x", part, c.got, want)
		}
	}
}

func frame(id int) string {
	return string([]byte{0, byte(id >> 24), byte(id >> 16), byte(id >> 8), byte(id)})
}
