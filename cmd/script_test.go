package cmd

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"kfeed": func() { os.Exit(Main()) }, "kfeed-example": exampleMain})
}

// TestScripts runs the command as users do. Beside testscript's own commands:
//
//	exits N kfeed ARG...       runs kfeed, and checks its exit code
//	cluster TOPIC:PARTITIONS   starts a fake cluster, and sets KFEED_BROKERS
//	consume TOPIC              prints a topic, a record a line (see consume)
//	drop TOPIC [PARTITIONS]    deletes a topic, and with PARTITIONS creates it again
//	registry COMMAND ARG...    runs a fake schema registry (see registryCommand)
//	printf FILE TEXT           writes TEXT, with Go's escapes, to FILE
//	replace FILE OLD NEW       edits FILE, which must hold OLD
//	append FILE TEXT           is printf for the end of FILE
//	age TIME FILE...           sets the files' times back
//	gzip FILE                  writes FILE.gz beside FILE
//	holds TOPIC VALUE...       checks all of a topic's values, in order or -sorted
//	await TOPIC VALUE...       waits for so many, and checks them
//	seed TOPIC RECORD...       writes records with another client (see seed)
//	pending TOPIC RECORD...    writes them in a transaction that stays open (see leavePending)
//	trim TOPIC PARTITION N     deletes the records before offset N
//	locked TOPIC VALUE...      starts a cluster at LOCKED, for alice with the password wonder
//	configure TOPIC NAME=VALUE...  changes a topic's settings, and prints them all
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join("..", "testdata", "script"),
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("HOME", env.WorkDir)
			env.Setenv("XDG_CONFIG_HOME", filepath.Join(env.WorkDir, "config"))
			env.Values[pendingKey{}] = new([1]*kgo.Client)
			samples, err := filepath.Abs(filepath.Join("..", "testdata"))
			env.Setenv("TESTDATA", samples)
			return errors.Join(err, nameParquetSamples(env))
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "cluster": startCluster, "consume": consume, "printf": printf, "replace": replace,
			"registry": registryCommand, "drop": dropTopic, "grow": growTopic,
			"append": appendText, "age": age, "gzip": gzipFile, "holds": holds, "await": awaitValues,
			"seed": seed, "trim": trimLog, "pending": leavePending, "locked": startLockedCluster, "configure": configureTopic,
		},
	})
}

func exits(ts *testscript.TestScript, _ bool, args []string) {
	want, err := strconv.Atoi(args[0])
	ts.Check(err)
	got := 0
	err = ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if got != want {
		ts.Fatalf("exit code %d, want %d", got, want)
	}
}

func startCluster(ts *testscript.TestScript, _ bool, args []string) {
	options := []kfake.Opt{kfake.NumBrokers(3)}
	for _, arg := range args {
		topic, count, _ := strings.Cut(arg, ":")
		partitions, err := strconv.Atoi(count)
		ts.Check(err)
		options = append(options, kfake.SeedTopics(int32(partitions), topic))
	}
	cluster, err := kfake.NewCluster(options...)
	ts.Check(err)
	ts.Defer(cluster.Close)
	ts.Setenv("KFEED_BROKERS", strings.Join(cluster.ListenAddrs(), ","))
}

func printf(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(unescaped(ts, args[1])), 0o600))
}

func unescaped(ts *testscript.TestScript, escaped string) string {
	text, err := strconv.Unquote(`"` + strings.ReplaceAll(escaped, `"`, `\"`) + `"`)
	ts.Check(err)
	return text
}

func replace(ts *testscript.TestScript, _ bool, args []string) {
	text := ts.ReadFile(args[0])
	if !strings.Contains(text, args[1]) {
		ts.Fatalf("%s lacks %s", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.ReplaceAll(text, args[1], args[2])), 0o600))
}
