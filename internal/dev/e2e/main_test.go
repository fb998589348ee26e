//go:build kafka

package e2e

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync/atomic"
	"testing"
	"time"

	"kfeed/internal/dev/kafkatest"
)

// patience tells a hang from a slow machine. It is below the producer's own
// default timeouts, so a run that only ends by one of those fails.
const patience = 50 * time.Second

var (
	binary string
	broker *kafkatest.Cluster
)

func TestMain(m *testing.M) {
	if err := setUpAndRun(m); err != nil {
		log.Fatal(err)
	}
}

func setUpAndRun(m *testing.M) error {
	dir, err := os.MkdirTemp("", "kfeed-e2e-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "kfeed")
	if output, err := exec.Command("go", "build", "-o", binary, "kfeed").CombinedOutput(); err != nil {
		return fmt.Errorf("building kfeed: %w\n%s", err, output)
	}
	// The broker would create topics on demand, which kfeed must never ask for.
	options := kafkatest.Options{Properties: map[string]string{"auto.create.topics.enable": "true"}}
	if broker, err = kafkatest.Start(options); err != nil {
		return err
	}
	defer broker.Close()
	m.Run()
	return nil
}

type clusterTest func(*testing.T, *kafkatest.Cluster)

// runInParallel starts the tests once t's own function has returned.
func runInParallel(t *testing.T, cluster *kafkatest.Cluster, tests map[string]clusterTest) {
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, cluster)
		})
	}
}

// A topic belongs to one test.
type topic struct {
	cluster *kafkatest.Cluster
	name    string
}

var (
	topicsNamed    atomic.Int64
	notInTopicName = regexp.MustCompile(`[^A-Za-z0-9]+`)
)

// missingTopic names a topic on the shared broker, and does not create it.
func missingTopic(t *testing.T) topic { return missingTopicOn(t, broker) }

func missingTopicOn(t *testing.T, cluster *kafkatest.Cluster) topic {
	cluster.LogOnFailure(t)
	return topic{cluster, fmt.Sprintf("%s-%d", notInTopicName.ReplaceAllString(t.Name(), "-"), topicsNamed.Add(1))}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newTopic(t *testing.T, partitions int, configs map[string]string) topic {
	t.Helper()
	return missingTopic(t).create(t, partitions, configs)
}

func (to topic) create(t *testing.T, partitions int, configs map[string]string) topic {
	t.Helper()
	if err := to.cluster.CreateTopic(to.name, partitions, configs); err != nil {
		t.Fatal(err)
	}
	return to
}

func (to topic) count(t *testing.T) (records int) {
	t.Helper()
	ends, err := to.cluster.EndOffsets(to.name)
	if err != nil {
		t.Fatal(err)
	}
	for _, end := range ends {
		records += int(end)
	}
	return records
}

// await returns once consumers can see that many records.
func (to topic) await(t *testing.T, records int) {
	t.Helper()
	for deadline := time.Now().Add(patience); to.count(t) < records; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%d of %d records arrived", to.count(t), records)
		}
	}
}

func (to topic) logBytes(t *testing.T) int64 {
	t.Helper()
	size, err := to.cluster.LogBytes(to.name)
	if err != nil {
		t.Fatal(err)
	}
	return size
}

// command runs a program with an empty home, and none of the user's variables.
func command(t *testing.T, program string, args ...string) *exec.Cmd {
	return commandWithin(t, patience, program, args...)
}

func commandWithin(t *testing.T, limit time.Duration, program string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(t.Context(), limit)
	t.Cleanup(cancel)
	home := t.TempDir()
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = []string{"HOME=" + home, "XDG_CONFIG_HOME=" + filepath.Join(home, "config")}
	return cmd
}

func writeFile(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
