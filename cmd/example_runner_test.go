package cmd

import (
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/spf13/pflag"
)

// exampleLog takes a line for each call of kfeed: its exit code, or parsedOnly.
const (
	exampleLog = "calls.log"
	parsedOnly = "parsed"
)

var (
	// The fake cluster has no TLS and no login, and a tunnel would be dialled.
	needsRealCluster = regexp.MustCompile(`^(tls.*|sasl|broker-map|from-cluster|from-properties)$`)
	addressProperty  = regexp.MustCompile(`^[^=]*(servers|broker|url)`)
)

// exampleMain is kfeed as the manual's examples see it: every address that they
// name is replaced with that of the test's own server.
func exampleMain() {
	var outcome string
	code := exitOK
	switch args, runnable, err := redirectExample(os.Args[1:]); {
	case err != nil:
		outcome, code = err.Error(), 1
	case !runnable:
		outcome = parsedOnly
	default:
		os.Args = args
		code = Main()
		outcome = fmt.Sprint(code)
	}
	log, err := os.OpenFile(exampleLog, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err == nil {
		_, err = fmt.Fprintln(log, outcome)
	}
	if err != nil {
		panic(err)
	}
	os.Exit(code)
}

// redirectExample parses a command line with the real flags, and rewrites it.
func redirectExample(typed []string) (args []string, runnable bool, err error) {
	root := (&app{}).newRootCommand()
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	command, rest, err := root.Find(typed)
	if err != nil {
		return nil, false, err
	}
	command.InitDefaultHelpFlag()
	command.InitDefaultVersionFlag()
	// A sandbox serves until it is interrupted.
	args, runnable = strings.Fields(command.CommandPath()), command.Name() != "sandbox"
	flags := command.Flags()
	err = flags.ParseAll(rest, func(flag *pflag.Flag, value string) error {
		switch name := flag.Name; {
		case name == "brokers" || name == "bootstrap-server" || name == "from-brokers":
			value = os.Getenv("EXAMPLE_BROKERS")
		case name == "registry" || name == "from-registry":
			value = os.Getenv("EXAMPLE_REGISTRY")
		case name == "set" && addressProperty.MatchString(value):
			return fmt.Errorf("-X %s may name an address: write it as a flag", value)
		case needsRealCluster.MatchString(name):
			runnable = false
		}
		args = append(args, "--"+flag.Name+"="+value)
		return flags.Set(flag.Name, value)
	})
	if err != nil {
		return nil, false, err
	}
	switch {
	case command.Name() == "bench" && flags.Changed("duration"):
		args = append(args, "--duration=20ms")
	case command.Name() == "bench" && flags.NArg() == 1 && flags.Changed("generate"):
		args = append(args, "--generate=100")
	case command.Name() == "bench" && flags.NArg() == 1:
		args = append(args, "--records=100") // the default takes too long
	}
	if flags.Changed("follow") && !flags.Changed("duration") {
		args = append(args, "--duration=500ms") // nobody would interrupt it
	}
	// Without this, an example that names no broker would dial the default one.
	if err = os.Setenv("KFEED_BROKERS", os.Getenv("EXAMPLE_BROKERS")); err == nil {
		err = os.Unsetenv("KFEED_REGISTRY")
	}
	return append(args, flags.Args()...), runnable, err
}
