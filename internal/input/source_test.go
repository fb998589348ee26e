package input

import (
	"os"
	"strings"
	"testing"

	"kfeed/internal/problem"
)

func writeFiles(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestSeveralFiles(t *testing.T) {
	writeFiles(t, map[string]string{"a.txt": " \na", "empty": "", "b.JSONL": bomUTF8 + "1\n \n"})
	r, err := Open([]string{"a.txt", "empty", "b.JSONL"}, nil, Options{})
	if err != nil {
		t.Fatal(err)
	}
	expect(t, r, []string{" ", "a", "1", blank})
	if size, known := r.Size(); size != 10 || !known || r.Consumed() != 10 || r.Terminal() {
		t.Errorf("size %d (known: %v), consumed %d, terminal %v", size, known, r.Consumed(), r.Terminal())
	}
}

func TestOpenReportsEveryProblem(t *testing.T) {
	writeFiles(t, map[string]string{"good": "a", "a.AVRO": "a", "a.jsonl.gz": "a"})
	_, err := Open([]string{"-", "good", "missing", ".", "a.AVRO", "a.jsonl.gz", "-"}, nil, Options{})
	want := []string{"more than once", "cannot read missing", ". is a directory", "a.AVRO: this is not an Avro container file", "middle of its compressed data"}
	problems := problem.Split(err)
	if len(problems) != len(want) {
		t.Fatalf("got %v", err)
	}
	for i, p := range problems {
		kind := problem.Input
		if i == 0 {
			kind = problem.Usage
		}
		if p.Kind != kind || p.Hint == "" || !strings.Contains(p.Message, want[i]) {
			t.Errorf("got %+v, want %q", *p, want[i])
		}
	}
	if _, err := Open([]string{"a.AVRO"}, nil, Options{Format: Lines}); err != nil {
		t.Errorf("with a named format: %v", err)
	}
}

func TestAFileThatVanishesIsAnError(t *testing.T) {
	writeFiles(t, map[string]string{"a": "a", "b": "b"})
	r, err := Open([]string{"a", "b"}, nil, Options{})
	if err != nil {
		t.Fatal(err)
	}
	if err := os.Remove("b"); err != nil {
		t.Fatal(err)
	}
	if got, err := drain(t, r); len(got) != 1 || !strings.Contains(err.Error(), "cannot read b") {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestLooksLikeFile(t *testing.T) {
	writeFiles(t, map[string]string{"orders": "", "orders.v1": "", "a.jsonl": "", "a.csv.gz": ""})
	for name, want := range map[string]bool{"orders": false, "orders.v1": false, "events.json": false, "a.jsonl": true, "a.csv.gz": true} {
		if got := LooksLikeFile(name); got != want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
