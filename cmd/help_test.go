package cmd

import (
	"io"
	"slices"
	"strconv"
	"testing"
)

func TestEveryFlagOfProduceIsInOneGroup(t *testing.T) {
	flags := flagNames((&app{stdout: io.Discard}).newProduceCommand().Flags())
	var grouped []string
	for _, purpose := range purposes {
		for _, name := range purpose.flags {
			if !slices.Contains(flags, name) || slices.Contains(grouped, name) {
				t.Errorf("%s has --%s, which produce lacks or another group has", purpose.title, name)
			}
			grouped = append(grouped, name)
		}
	}
	for _, name := range flags {
		if !slices.Contains(grouped, name) {
			t.Errorf("--%s is in no group", name)
		}
	}
}

func TestHelpNamesEveryExitCode(t *testing.T) {
	for _, row := range exitCodes {
		if !slices.ContainsFunc(exitCodeHelp, func(entry helpEntry) bool { return entry.term == strconv.Itoa(row.code) }) {
			t.Errorf("the help lacks exit code %d", row.code)
		}
	}
}
