package cmd

import (
	"bytes"
	"flag"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the scripts in completions/")

func TestCompletionScripts(t *testing.T) {
	for shell, name := range map[string]string{"bash": "kfeed.bash", "zsh": "_kfeed", "fish": "kfeed.fish", "powershell": "kfeed.ps1"} {
		var want bytes.Buffer
		root := (&app{stdout: &want, stderr: t.Output()}).newRootCommand()
		root.SetArgs([]string{"completion", shell})
		if err := root.Execute(); err != nil {
			t.Fatal(err)
		}
		path := filepath.Join("..", "completions", name)
		if *update {
			if err := os.WriteFile(path, want.Bytes(), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if got, err := os.ReadFile(path); err != nil || !bytes.Equal(got, want.Bytes()) {
			t.Errorf("completions/%s is stale; run: go test ./cmd -run TestCompletionScripts -update", name)
		}
	}
}

func TestPropertiesAreThoseOfTheReferencePage(t *testing.T) {
	page, err := os.ReadFile(filepath.Join("..", "docs", "settings.md"))
	if err != nil {
		t.Fatal(err)
	}
	tables, _, _ := strings.Cut(string(page), "\n## Profiles")
	var want []string
	for _, row := range regexp.MustCompile("(?m)^\\| `([a-z0-9.]+)`").FindAllStringSubmatch(tables, -1) {
		want = append(want, row[1])
	}
	slices.Sort(want)
	if got := slices.Sorted(maps.Keys(propertyChoices())); !slices.Equal(got, want) {
		t.Errorf("-X completes\n%v\nbut the settings are\n%v", got, want)
	}
}
