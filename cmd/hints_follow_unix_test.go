//go:build unix

package cmd

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// An advice is a hint, with the message that it answers.
type advice struct{ message, hint string }

var (
	variableName = regexp.MustCompile(`^[A-Z][A-Z_]+$`)
	chosenValue  = regexp.MustCompile(`^<(.+)>$`)
	hintCommand  = regexp.MustCompile(`'(kfeed [^']*)'|(kfeed doctor)`)
	runAgain     = regexp.MustCompile(`(try|run) again`)
	placeholder  = regexp.MustCompile(`^\[?[A-Z]*(\.\.\.)?\]?$`)
	// dropsIt and changesIt are how a hint speaks of a flag that only its message names.
	dropsIt   = regexp.MustCompile(`leave it out|remove it|one of them|in its place`)
	changesIt = regexp.MustCompile(`(give|write|name|join) it|did you mean|lower one|another separator`)
	// flagsInWords are the phrases by which hints drop a flag without naming it.
	flagsInWords = map[string]string{"leave out the file": "-schema", "in place of the strategy": "-strategy"}
)

// follow applies changes to a command, and refuses any that the advice does not give:
//
//	--flag [VALUE]   adds the flag, or changes its value
//	NAME=VALUE       sets a variable
//	^WORD            takes out a flag with its value, an argument or a variable
//	<WORD>           is a value, or a FILE, that the hint leaves to the user
//	again            changes nothing
//	kfeed ARG...     is the command that the hint quotes, with its placeholders filled in
//	PROGRAM... FILE |  pipes a file of the command through a program
func (a advice) follow(first, changes []string) (second []string, variables map[string]string, _ error) {
	if len(changes) == 0 {
		return nil, nil, fmt.Errorf("nothing changes")
	}
	if len(changes) == 1 && changes[0] == "again" && runAgain.MatchString(a.hint) {
		return first, nil, nil
	}
	if changes[0] == "kfeed" {
		for _, word := range changes {
			second = append(second, chosenValue.ReplaceAllString(word, "$1"))
		}
		return second, nil, a.checkCommand(first, changes)
	}
	if n := len(changes); changes[n-1] == "|" {
		return a.pipe(first, changes[:n-2], changes[n-2])
	}
	second, variables = slices.Clone(first), map[string]string{}
	for i := 0; i < len(changes); i++ {
		word, allowed := changes[i], false
		name, value, _ := strings.Cut(word, "=")
		switch dropped, drops := strings.CutPrefix(word, "^"); {
		case drops:
			allowed = a.allowsDropping(dropped)
			if variableName.MatchString(dropped) {
				variables[dropped] = ""
			} else if allowed = allowed || a.joins(dropped); !slices.Contains(second, dropped) {
				return nil, nil, fmt.Errorf("the command has no %s", dropped)
			}
			second = without(second, dropped)
		case variableName.MatchString(name):
			allowed, variables[name] = mentions(a.hint, name), value
		case strings.HasPrefix(word, "-"):
			allowed = mentions(a.hint, word) || mentions(a.message, name) && slices.Contains(first, name) && changesIt.MatchString(a.hint)
			second = append(without(second, name), word)
			if i+1 < len(changes) && isValue(changes[i+1]) {
				i++
				second = append(second, chosenValue.ReplaceAllString(changes[i], "$1"))
				allowed = allowed && a.allowsValue(word, changes[i])
			}
		case chosenValue.MatchString(word):
			allowed = mentions(a.hint, "FILE") || mentions(a.hint, "file")
			second = append(second, word[1:len(word)-1])
		}
		if !allowed {
			return nil, nil, fmt.Errorf("%q does not follow from the hint %q", changes[i], a.hint)
		}
	}
	return second, variables, nil
}

func (a advice) allowsDropping(word string) bool {
	for phrase, flag := range flagsInWords {
		if strings.Contains(a.hint, phrase) && strings.HasSuffix(word, flag) {
			return true
		}
	}
	return mentions(a.hint, word) || mentions(a.message, word) && (dropsIt.MatchString(a.hint) || strings.Contains(a.message, "unknown flag"))
}

// joins reports whether the hint moves an argument to a flag.
func (a advice) joins(argument string) bool {
	return mentions(a.message, argument) && changesIt.MatchString(a.hint)
}

// pipe takes a file out of the command, and gives it to the program that the hint names.
func (a advice) pipe(first, program []string, file string) ([]string, map[string]string, error) {
	if !strings.Contains(strings.ReplaceAll(a.hint, "'", ""), "through "+strings.Join(program, " ")) {
		return nil, nil, fmt.Errorf("the hint %q does not name %q", a.hint, program)
	}
	return slices.Concat(program, []string{"<", file, "|"}, without(slices.Clone(first), file)), nil, nil
}

func (a advice) allowsValue(flag, value string) bool {
	if !chosenValue.MatchString(value) {
		return mentions(a.hint, value)
	}
	dictates := regexp.MustCompile(regexp.QuoteMeta(flag) + ` [\d']`)
	return !dictates.MatchString(a.hint) || strings.Contains(a.hint, "as in") || strings.Contains(a.hint, "or more")
}

// checkCommand wants every word of the quoted command, in order. Other words must
// fill its placeholders, be left to the user, or come from the hint or the first command.
func (a advice) checkCommand(first, second []string) error {
	for _, match := range hintCommand.FindAllStringSubmatch(a.hint, -1) {
		words := strings.Fields(match[1] + match[2])
		fixed := slices.DeleteFunc(slices.Clone(words), placeholder.MatchString)
		open, fits := len(fixed) < len(words), true
		for _, word := range second {
			if len(fixed) > 0 && word == fixed[0] {
				fixed = fixed[1:]
			} else {
				fits = fits && (slices.Contains(first, word) || chosenValue.MatchString(word) || mentions(a.hint, word) || open && !strings.HasPrefix(word, "-"))
			}
		}
		if fits && len(fixed) == 0 {
			return nil
		}
	}
	return fmt.Errorf("the hint %q does not give the command %q", a.hint, second)
}

func mentions(text, word string) bool {
	return regexp.MustCompile(`(^|[^\w-])` + regexp.QuoteMeta(word) + `($|[^\w-])`).MatchString(text)
}

func isValue(word string) bool {
	name, _, _ := strings.Cut(word, "=")
	return !strings.HasPrefix(word, "-") && !strings.HasPrefix(word, "^") && !isOperator(word) && !variableName.MatchString(name)
}

// without takes the word after a flag for its value, so cases put arguments before flags.
func without(command []string, word string) []string {
	i := slices.Index(command, word)
	switch {
	case i < 0:
		return command
	case strings.HasPrefix(word, "-") && i+1 < len(command) && (isValue(command[i+1]) || command[i+1] == "-1"):
		return slices.Delete(command, i, i+2)
	default:
		return slices.Delete(command, i, i+1)
	}
}

func TestOnlyWhatAHintSaysCountsAsFollowingIt(t *testing.T) {
	a := advice{"--sync cannot act", "add --format csv and --skip-rows 2, or run 'kfeed doctor --json'"}
	first := strings.Fields("kfeed produce t --sync --tls")
	for changes, follows := range map[string]bool{
		"--format csv --skip-rows 2": true, "kfeed doctor t --json": true,
		"": false, "again": false, "--format tsv": false, "--skip-rows 3": false, "--skip-rows <3>": false, "--skip 2": false, "--atomic": false,
		"^--sync": false, "^--tls": false, "<a.csv>": false, "KFEED_ACKS=1": false, "kfeed doctor t": false, "kfeed doctor --json -v": false,
	} {
		if _, _, err := a.follow(first, strings.Fields(changes)); (err == nil) != follows {
			t.Errorf("%q: got %v", changes, err)
		}
	}
}
