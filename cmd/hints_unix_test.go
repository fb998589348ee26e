//go:build unix

package cmd

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/rogpeppe/go-internal/txtar"
)

// TestHints follows hints. Each paragraph of testdata/hints/*.txtar is a case:
//
//	kfeed produce t bad.txt -K :                  the command that fails or warns
//	hint check -K                                 a part of the hint that it must give
//	then -K <=> => k|a                            one way to follow it, and all that the cluster then holds
//	then --on-error continue => exit=10 k|a       another way, tried from a fresh start
//
// Other lines set the scene: broker (see startHintBroker), repeat, and the commands
// of TestScripts. "then" names what changes in the first command (see follow), or
// gives a whole new one. If the closing line advises --skip N, that is followed too.
//
// After => come the exit code, if it is not 0, and the records (see describeRecord).
// lines=FILE stands for the lines of a file, and says=TEXT must be in the output.
// What a run sent that only warned is left out, as that advice is for the next load.
// So it is with "anew", for a hint which says as much.
func TestHints(t *testing.T) {
	t.Parallel()
	scripts := hintScripts(t)
	var mu sync.Mutex
	var followed []string
	t.Run("follow", func(t *testing.T) {
		testscript.Run(t, testscript.Params{
			Files: scripts,
			Setup: func(env *testscript.Env) error {
				env.Setenv("HOME", env.WorkDir)
				env.Setenv("XDG_CONFIG_HOME", filepath.Join(env.WorkDir, "config"))
				env.Values[hintCaseKey{}] = &hintCase{}
				return nameParquetSamples(env)
			},
			Cmds: map[string]func(*testscript.TestScript, bool, []string){
				"printf": printf, "repeat": repeatText, "registry": registryCommand, "broker": startHintBroker,
				"seed": seed, "trim": trimLog, "first": runFirst, "then": runSecond,
				"hint": func(ts *testscript.TestScript, _ bool, args []string) {
					findHint(ts, args[0])
					mu.Lock()
					defer mu.Unlock()
					followed = append(followed, caseOf(ts).advice.hint)
				},
			},
		})
	})
	t.Run("none is left out", func(t *testing.T) {
		if len(followed) < len(scripts) {
			t.Skip("this needs every case to have given its hint")
		}
		checkEveryHintIsFollowed(t, followed)
	})
}

// hintScripts writes a script for each "then", named after its file and line.
func hintScripts(t *testing.T) (scripts []string) {
	paths, err := filepath.Glob(filepath.Join("..", "testdata", "hints", "*.txtar"))
	must(t, err)
	dir := t.TempDir()
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		must(t, err)
		var scene string
		for i, line := range strings.Split(string(archive.Comment), "\n") {
			switch verb, rest, _ := strings.Cut(line, " "); verb {
			case "":
				if strings.Contains(scene, "\nfirst ") && !strings.HasSuffix(scene, "\n") {
					t.Fatalf("%s:%d: the case does not end in then", path, i)
				}
				scene = ""
			case "kfeed":
				scene += "\nfirst " + line
			case "hint":
				scene += "\nhint '" + strings.ReplaceAll(rest, "'", "''") + "'"
			case "then":
				if !strings.Contains(scene, "\nbroker") {
					scene = "\nbroker" + scene
				}
				scene = strings.TrimSuffix(scene, "\n") + "\n"
				script := filepath.Join(dir, fmt.Sprintf("%s-%d.txtar", strings.TrimSuffix(filepath.Base(path), ".txtar"), i+1))
				must(t, os.WriteFile(script, txtar.Format(&txtar.Archive{Comment: []byte(scene + line), Files: archive.Files}), 0o600))
				scripts = append(scripts, script)
			default:
				scene += "\n" + line
			}
		}
	}
	return scripts
}

// A hintCase is the state of one script.
type hintCase struct {
	broker *hintBroker
	first  []string
	exit   int
	output string
	advice advice
}

type hintCaseKey struct{}

func caseOf(ts *testscript.TestScript) *hintCase { return ts.Value(hintCaseKey{}).(*hintCase) }

// repeatText, given FILE COUNT TEXT, writes TEXT, with Go's escapes, COUNT times. A # in it counts up.
func repeatText(ts *testscript.TestScript, _ bool, args []string) {
	count, err := strconv.Atoi(args[1])
	ts.Check(err)
	var text strings.Builder
	for n := range count {
		text.WriteString(strings.ReplaceAll(args[2], "#", strconv.Itoa(n)))
	}
	printf(ts, false, []string{args[0], text.String()})
}

// runWords runs a command in which <, 1< and | are as in a shell, and all other words are literal.
func runWords(ts *testscript.TestScript, words []string) (exit int, output string) {
	ts.Logf("%q", words)
	if slices.ContainsFunc(words, isOperator) {
		var line strings.Builder
		for _, word := range words {
			if !isOperator(word) {
				word = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
			}
			line.WriteString(word + " ")
		}
		words = []string{"sh", "-c", line.String()}
	}
	err := ts.Exec(words[0], words[1:]...)
	if failure, ok := errors.AsType[*exec.ExitError](err); ok {
		exit = failure.ExitCode()
	} else {
		ts.Check(err)
	}
	return exit, ts.ReadFile("stdout") + ts.ReadFile("stderr")
}

func isOperator(word string) bool { return word == "<" || word == "1<" || word == "|" }

func runFirst(ts *testscript.TestScript, _ bool, words []string) {
	c := caseOf(ts)
	c.first = words
	c.exit, c.output = runWords(ts, words)
}

var (
	// A page wraps messages and hints, and indents the rest.
	wrappedLine = regexp.MustCompile(`\n {8,}(hint: )?`)
	laterLoad   = regexp.MustCompile(`a new (load|copy)|from now on`)
	skipAdvice  = regexp.MustCompile(`hint: .*run again with --skip (\d+)`)
)

func adviceIn(output string) (all []advice) {
	output = wrappedLine.ReplaceAllStringFunc(output, func(gap string) string {
		if strings.HasSuffix(gap, "hint: ") {
			return gap
		}
		return " "
	})
	message := ""
	for line := range strings.SplitSeq(output, "\n") {
		if hint, ok := strings.CutPrefix(strings.TrimSpace(line), "hint: "); ok {
			all = append(all, advice{message, hint})
		} else {
			message = line
		}
	}
	return all
}

func findHint(ts *testscript.TestScript, part string) {
	c := caseOf(ts)
	all := adviceIn(c.output)
	i := slices.IndexFunc(all, func(a advice) bool { return strings.Contains(a.hint, part) })
	if i < 0 {
		ts.Fatalf("no hint says %q", part)
	}
	c.advice = all[i]
}

func runSecond(ts *testscript.TestScript, _ bool, args []string) {
	c := caseOf(ts)
	arrow := slices.Index(args, "=>")
	if arrow < 0 || c.advice.hint == "" {
		ts.Fatalf("a case needs a hint, and => before its outcome")
	}
	second, variables, err := c.advice.follow(c.first, args[:arrow])
	ts.Check(err)
	for name, value := range variables {
		ts.Setenv(name, value)
	}
	anew := slices.Contains(args[arrow:], "anew")
	if anew && !laterLoad.MatchString(c.advice.hint) {
		ts.Fatalf("the hint does not say that it is for another load")
	}
	if skip := skipAdvice.FindStringSubmatch(c.output); skip != nil && !anew {
		second = append(second, "--skip", skip[1])
	}
	earlier := 0
	if anew || c.exit == exitOK || c.exit == exitSomeRejected {
		earlier = len(c.broker.records(ts))
	}
	c.broker.recovering.Store(true)
	exit, output := runWords(ts, second)

	wantExit, want := exitOK, []string(nil)
	for _, word := range args[arrow+1:] {
		switch name, value, _ := strings.Cut(word, "="); name {
		case "exit":
			wantExit, err = strconv.Atoi(value)
			ts.Check(err)
		case "anew":
		case "says":
			if !strings.Contains(output, value) {
				ts.Fatalf("the output lacks %q", value)
			}
		case "lines":
			want = append(want, strings.Split(strings.TrimSuffix(ts.ReadFile(value), "\n"), "\n")...)
		default:
			want = append(want, word)
		}
	}
	if exit != wantExit {
		ts.Fatalf("exit code %d, want %d", exit, wantExit)
	}
	if exit == exitOK && slices.Contains(adviceIn(output), c.advice) {
		ts.Fatalf("the same hint is given again")
	}
	if slices.Contains(second, "bench") { // whose trials send the records many times
		return
	}
	var got []string
	for _, r := range c.broker.records(ts)[earlier:] {
		got = append(got, describeRecord(r, strings.Join(args[arrow:], " ")))
	}
	if !slices.Equal(got, want) {
		ts.Fatalf("the cluster holds %d records, %.200q, want %d, %.200q", len(got), got[:min(len(got), 20)], len(want), want[:min(len(want), 20)])
	}
}
