package cmd

import (
	"io"
	"strings"

	"github.com/spf13/cobra"

	"kfeed/internal/config"
)

// Tree returns kfeed's commands for reading, not for running: the man pages
// are made from them.
func Tree() *cobra.Command {
	a := &app{stdout: io.Discard, stderr: io.Discard}
	return a.newRootCommand()
}

// A ManualEntry is a flag, variable or exit code, and what it means.
type ManualEntry struct{ Term, Text string }

// A ManualGroup is flags that serve one purpose.
type ManualGroup struct {
	Title   string
	Entries []ManualEntry
}

// ManualFlags returns a command's flags, grouped and worded as in its help.
func ManualFlags(command *cobra.Command) (groups []ManualGroup) {
	for _, group := range groupFlags(command) {
		var entries []ManualEntry
		for _, flag := range group.flags {
			entries = append(entries, flagEntry(flag).forManual())
		}
		groups = append(groups, ManualGroup{group.title, entries})
	}
	return groups
}

// ManualExitCodes returns the exit codes, worded as in the help.
func ManualExitCodes() (entries []ManualEntry) {
	for _, entry := range exitCodeHelp {
		entries = append(entries, entry.forManual())
	}
	return entries
}

// ManualVariables returns the variables that give settings.
func ManualVariables() (entries []ManualEntry) {
	for _, variable := range config.Variables() {
		text := "the property " + string(variable.Setting)
		if variable.Flag != "" {
			text = "the same as --" + variable.Flag
		}
		entries = append(entries, ManualEntry{variable.Name, text})
	}
	return entries
}

func (e helpEntry) forManual() ManualEntry { return ManualEntry{strings.TrimSpace(e.term), e.text} }
