package cmd

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestAFullDiskUnderHelpOrTheVersionFails(t *testing.T) {
	full, err := os.OpenFile(fullDisk, os.O_WRONLY, 0)
	must(t, err)
	defer full.Close()
	for _, args := range []string{"version", "--version", "--help", "produce --help", "help", "completion zsh"} {
		var stderr strings.Builder
		command := exec.CommandContext(t.Context(), "kfeed", strings.Fields(args)...)
		command.Stdout, command.Stderr = full, &stderr
		err := command.Run()
		if command.ProcessState.ExitCode() != 1 || !strings.HasPrefix(stderr.String(), "error: cannot write to standard output") {
			t.Errorf("kfeed %s: %v, and stderr is %q", args, err, &stderr)
		}
	}
}
