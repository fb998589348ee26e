package cmd

import (
	"encoding/json"
	"flag"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

// These tests hold every build to what earlier releases wrote and accepted.
// They run the command and know nothing of its inside. See testdata/released.

var (
	recordRelease = flag.String("record-release", "", "fill in the results of this `folder` of testdata/released")
	recordWith    = flag.String("record-with", "kfeed", "the released `binary`, for -record-release")
)

// A release is a folder of testdata/released.
type release struct {
	folder, binary string
	recording      bool
}

func forEachRelease(t *testing.T, check func(*testing.T, release)) {
	t.Parallel()
	folders, _ := filepath.Glob("../testdata/released/*/files")
	if len(folders) == 0 {
		t.Fatal("found no release")
	}
	for _, files := range folders {
		r := release{folder: filepath.Dir(files), binary: "kfeed"}
		if filepath.Base(r.folder) == *recordRelease {
			r.binary, r.recording = *recordWith, true
		}
		t.Run(filepath.Base(r.folder), func(t *testing.T) { check(t, r) })
	}
}

// forEachCase checks the cases of a file, each in a world of its own. While a
// release is recorded, check fills in the case's results first.
func forEachCase[Case any](t *testing.T, file string, check func(*world, *Case)) {
	forEachRelease(t, func(t *testing.T, r release) {
		var cases map[string]*Case
		r.load(t, file, &cases)
		for _, name := range slices.Sorted(maps.Keys(cases)) {
			t.Run(name, func(t *testing.T) { check(newWorld(t, r, name), cases[name]) })
		}
		if r.recording {
			r.save(t, file, cases)
		}
	})
}

func (r release) load(t *testing.T, file string, into any) {
	data, err := os.ReadFile(filepath.Join(r.folder, file))
	noError(t, err)
	noError(t, json.Unmarshal(data, into))
}

func (r release) save(t *testing.T, file string, from any) {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", " ")
	noError(t, encoder.Encode(from))
	noError(t, os.WriteFile(filepath.Join(r.folder, file), []byte(text.String()), 0o600))
}

// keeps checks that now has all that was released. It may have more.
func keeps[V any](w *world, released *map[string]V, now map[string]V) {
	w.t.Helper()
	if w.recording {
		*released = now
	}
	if len(*released) == 0 {
		w.t.Error("nothing was recorded")
	}
	for name, want := range *released {
		if got, ok := now[name]; !ok {
			w.t.Errorf("%s is gone", name)
		} else if !reflect.DeepEqual(got, want) {
			w.t.Errorf("%s is %v, and was released as %v", name, got, want)
		}
	}
}

func TestReleasedFlags(t *testing.T) {
	now := map[string]string{}
	root := Tree()
	for _, command := range append(root.Commands(), root) {
		now[command.CommandPath()] = "command"
		describe := func(f *pflag.Flag) {
			text := f.Value.Type() + ", default " + f.DefValue
			if f.NoOptDefVal != "" {
				text += ", alone " + f.NoOptDefVal
			}
			now[command.CommandPath()+" --"+f.Name] = text
			if f.Shorthand != "" {
				now[command.CommandPath()+" -"+f.Shorthand] = "--" + f.Name
			}
		}
		command.InheritedFlags().VisitAll(describe)
		command.LocalFlags().VisitAll(describe)
	}
	forEachRelease(t, func(t *testing.T, r release) {
		var released map[string]string
		if r.recording {
			r.save(t, "flags.json", now)
		}
		r.load(t, "flags.json", &released)
		keeps(&world{t: t, release: r}, &released, now)
	})
}

func TestReleasedChoices(t *testing.T) {
	forEachCase(t, "choices.json", func(w *world, released *[]string) {
		var now []string
		for line := range strings.Lines(w.run(call{Command: "__completeNoDesc produce " + w.name + " ''"})) {
			if !strings.HasPrefix(line, ":") {
				now = append(now, strings.TrimSpace(line))
			}
		}
		if w.recording {
			*released = now
		}
		for _, choice := range *released {
			if !slices.Contains(now, choice) {
				w.t.Errorf("%s is gone", choice)
			}
		}
	})
}

func TestReleasedSettings(t *testing.T) {
	type settingsCase struct {
		call
		// Settings holds each value as JSON, and its source.
		Settings map[string]string `json:"settings"`
	}
	forEachCase(t, "settings.json", func(w *world, c *settingsCase) {
		var result struct {
			Settings map[string]struct {
				Value  any
				Source string
			}
		}
		noError(w.t, json.Unmarshal([]byte(w.run(c.call)), &result))
		now := map[string]string{}
		for name, setting := range result.Settings {
			value, err := json.Marshal(setting.Value)
			noError(w.t, err)
			now[name] = w.portable(string(value)) + " from " + setting.Source
		}
		keeps(w, &c.Settings, now)
	})
}

func TestReleasedExitCodes(t *testing.T) {
	forEachCase(t, "exit-codes.json", func(w *world, c *call) { w.run(*c) })
}

func TestReleasedOutputFields(t *testing.T) {
	type outputCase struct {
		call
		// File holds the output, if stdout does not.
		File   string          `json:"file,omitempty"`
		Fields map[string]bool `json:"fields"`
	}
	forEachCase(t, "outputs.json", func(w *world, c *outputCase) {
		output := w.run(c.call)
		if c.File != "" {
			output = w.read(c.File)
		}
		now := map[string]bool{}
		for decoder := json.NewDecoder(strings.NewReader(output)); decoder.More(); {
			var value any
			noError(w.t, decoder.Decode(&value))
			addFields(now, "", value)
		}
		keeps(w, &c.Fields, now)
	})
}

// addFields adds the path and type of everything in a JSON value.
func addFields(fields map[string]bool, path string, value any) {
	switch value := value.(type) {
	case map[string]any:
		for name, member := range value {
			addFields(fields, path+"."+name, member)
		}
	case []any:
		fields[path+" array"] = true
		for _, element := range value {
			addFields(fields, path+"[]", element)
		}
	case string:
		fields[path+" string"] = true
	case float64:
		fields[path+" number"] = true
	case bool:
		fields[path+" boolean"] = true
	case nil:
		fields[path+" null"] = true
	}
}

func TestReleasedDeadLetters(t *testing.T) {
	type deadLetterCase struct {
		Written call     `json:"written_by"`
		Replay  call     `json:"replay"`
		Records []string `json:"records"`
	}
	forEachCase(t, "dead-letters.json", func(w *world, c *deadLetterCase) {
		kept := filepath.Join(w.folder, "dead-letters", w.name+".jsonl")
		if w.recording {
			writer := newWorld(w.t, w.release, w.name)
			writer.run(c.Written)
			noError(w.t, os.WriteFile(kept, []byte(writer.read("dead.jsonl")), 0o600))
		}
		entries, err := os.ReadFile(kept)
		noError(w.t, err)
		w.write("dead.jsonl", string(entries))
		w.run(c.Replay)
		w.holds(&c.Records)
	})
}

func TestReleasedPositions(t *testing.T) {
	type positionCase struct {
		call
		// The release ran the command when Input had only its first Lines.
		Input     string `json:"input"`
		Lines     int    `json:"lines"`
		FirstExit int    `json:"first_exit,omitempty"`
		// Refused are further flags, with each of which the job is another one.
		Refused []string `json:"refused"`
		Key     string   `json:"key"`
		Value   string   `json:"value"`
		// Before is what that run sent, and After what the next one must.
		Before []string `json:"before"`
		After  []string `json:"after"`
	}
	forEachCase(t, "positions.json", func(w *world, c *positionCase) {
		if w.recording {
			first := newWorld(w.t, w.release, w.name)
			first.write(c.Input, strings.Join(slices.Collect(strings.Lines(first.read(c.Input)))[:c.Lines], ""))
			first.run(call{Command: c.Command, Exit: c.FirstExit})
			first.holds(&c.Before)
			c.Key, c.Value = first.lastPosition()
		}
		var position struct {
			Topic   string `json:"topic"`
			TopicID string `json:"topic_id"`
		}
		noError(w.t, json.Unmarshal([]byte(c.Value), &position))
		value := c.Value
		if position.TopicID != "" {
			// To the stored ID, this cluster's topic is one that was created anew.
			w.storePosition(c.Key, value)
			w.run(call{Command: c.Command, Exit: 2})
			value = strings.Replace(value, position.TopicID, w.topicID(position.Topic), 1)
		}
		w.storePosition(c.Key, value)
		for _, flags := range c.Refused {
			w.run(call{Command: c.Command + " " + flags, Exit: 2})
		}
		for range 2 { // the second run has nothing to send
			w.run(c.call)
			w.holds(&c.After)
			w.recording = false
		}
		if len(c.After) == 0 || slices.ContainsFunc(c.After, func(r string) bool { return slices.Contains(c.Before, r) }) {
			w.t.Errorf("%q is not what follows %q", c.After, c.Before)
		}
	})
}
