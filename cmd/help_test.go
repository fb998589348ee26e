package cmd

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// A command that named a flag as text would keep a rule of its own.
func TestNoFlagIsLookedUpByName(t *testing.T) {
	lookUp := regexp.MustCompile(`\.(Lookup|Changed|Flag|Get(String|Bool|Int|Uint|Float|Duration)\w*)\("`)
	paths, err := filepath.Glob("*.go")
	if err != nil || len(paths) == 0 {
		t.Fatalf("found %d files: %v", len(paths), err)
	}
	for _, path := range paths {
		if code, err := os.ReadFile(path); err != nil || lookUp.Match(code) && !strings.HasSuffix(path, "_test.go") {
			t.Errorf("%s has %s (%v)", path, lookUp.Find(code), err)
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
	for _, command := range commandsBelow(Tree()) {
		allFlags(command)
		for _, group := range foreignFlags {
			for typed := range group.hints {
				hint, _ := foreignHint(command, typed)
				for _, named := range namedFlag.FindAllStringSubmatch(notAdvice.ReplaceAllString(hint, ""), -1) {
					if !slices.Contains(commandsWithFlag(command.Root(), named[1]), typedName(command)) {
						t.Errorf("the hint for '%s %s' names %s, which it lacks", command.Name(), typed, named[1])
					}
				}
			}
		}
	}
}
