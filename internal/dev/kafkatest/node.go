package kafkatest

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

const (
	kafkaClass     = "kafka.Kafka"
	zooKeeperClass = "org.apache.zookeeper.server.ZooKeeperServerMain"
	formatClass    = "kafka.tools.StorageTool"

	clusterID    = "a2ZlZWQta2Fma2F0ZXN0IQ"
	logTailLines = 3
	errorLines   = 3
	logLineWidth = 200
)

// A state is what a test has done to a node.
type state uint8

const (
	running state = iota
	frozen
	down
)

// A node is one JVM: a broker, a controller, ZooKeeper or a registry.
type node struct {
	name       string
	dir        string
	class      string
	properties properties
	process    *process
	state      state
}

func (n *node) configPath() string { return filepath.Join(n.dir, "server.properties") }
func (n *node) logPath() string    { return filepath.Join(n.dir, "log") }

// start prepares the node's storage and launches it.
func (n *node) start(options Options) error {
	if err := n.writeConfig(); err != nil {
		return err
	}
	if !options.Version.needsZooKeeper() {
		format, err := n.java(options.Version, quickJVM,
			[]string{formatClass, "format", "-t", cmp.Or(options.ClusterID, clusterID), "-c", n.configPath()}, options.FormatArgs)
		if err != nil {
			return err
		}
		if err := format.wait(); err != nil {
			return fmt.Errorf("formatting its storage: %w", err)
		}
	}
	return n.launch(options)
}

// launch does not wait for the node to answer.
func (n *node) launch(options Options) error {
	if err := n.writeConfig(); err != nil {
		return err
	}
	jvm := slices.Concat(quickJVM, []string{"-Xmx768m"})
	if options.FullJIT {
		jvm = []string{"-Xms1g", "-Xmx1g", "-XX:+UseG1GC", "-XX:-UsePerfData"}
	}
	launched, err := n.java(options.Version, jvm, options.JavaFlags, []string{n.class, n.configPath()})
	if err == nil {
		n.process, n.state = launched, running
	}
	return err
}

func (n *node) writeConfig() error {
	if err := os.MkdirAll(n.dir, 0o755); err != nil {
		return err
	}
	escape := strings.NewReplacer(`\`, `\\`, "\n", `\n`)
	var config []byte
	for name, value := range n.properties {
		config = fmt.Appendf(config, "%s=%s\n", name, escape.Replace(value))
	}
	return os.WriteFile(n.configPath(), config, 0o600)
}

func (n *node) java(version Version, args ...[]string) (*process, error) {
	cmd, err := version.Java(slices.Concat(args...)...)
	if err != nil {
		return nil, err
	}
	return n.run(cmd)
}

// run starts a process that appends to the node's log.
func (n *node) run(cmd *exec.Cmd) (*process, error) {
	log, err := os.OpenFile(n.logPath(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd.Dir, cmd.Stdout, cmd.Stderr = n.dir, log, log
	return startProcess(cmd)
}

// logTail returns the end of the log. A dying broker says so much that the
// cause is far above, so the first error is put in front.
func (n *node) logTail() string {
	log, err := os.ReadFile(n.logPath())
	if err != nil {
		return err.Error()
	}
	lines := strings.Split(strings.TrimSpace(string(log)), "\n")
	split := max(0, len(lines)-logTailLines)
	shown := lines[split:]
	if first := slices.IndexFunc(lines[:split], isError); first >= 0 {
		shown = slices.Concat(lines[first:min(first+errorLines, split)], []string{"..."}, shown)
	}
	for i, line := range shown {
		shown[i] = fmt.Sprintf("%.*s", logLineWidth, line)
	}
	return strings.Join(shown, "\n")
}

func isError(line string) bool { return strings.Contains(line, "] ERROR ") }
