package cmd

import (
	"io"
	"regexp"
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

func TestForeignHintsNameOnlyFlagsOfTheirCommand(t *testing.T) {
	// Quoted commands, and other tools' flags, are not advice for this command.
	notAdvice := regexp.MustCompile(`'kfeed [^']*'|kcat -\w|producer's --timeout`)
	namedFlag := regexp.MustCompile(` (--[a-z-]+|-[A-Za-z])\b`)
	for _, command := range Tree().Commands() {
		allFlags(command)
		for _, group := range foreignFlags {
			for typed := range group.hints {
				hint, _ := foreignHint(command, typed)
				for _, named := range namedFlag.FindAllStringSubmatch(notAdvice.ReplaceAllString(hint, ""), -1) {
					if !slices.Contains(commandsWithFlag(command.Root(), named[1]), command.Name()) {
						t.Errorf("the hint for '%s %s' names %s, which it lacks", command.Name(), typed, named[1])
					}
				}
			}
		}
	}
}
