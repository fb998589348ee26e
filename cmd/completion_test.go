package cmd

import (
	"bytes"
	"flag"
	"os"
	"path/filepath"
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
