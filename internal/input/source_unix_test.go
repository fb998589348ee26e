//go:build unix

package input

import (
	"os"
	"slices"
	"strconv"
	"testing"

	"golang.org/x/sys/unix"
)

func TestTheCheckDoesNotWaitForAFIFO(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := unix.Mkfifo("fifo", 0o600); err != nil {
		t.Fatal(err)
	}
	r, err := Open([]string{"fifo"}, nil, Options{})
	if err != nil {
		t.Fatal(err)
	}
	if _, known := r.Size(); known {
		t.Error("a FIFO has a size")
	}
	go func() { _ = os.WriteFile("fifo", []byte("a\nb"), 0o600) }()
	expect(t, r, []string{"a", "b"})
}

func TestMoreFilesThanDescriptors(t *testing.T) {
	files := map[string]string{}
	var paths []string
	for i := range 200 {
		paths = append(paths, strconv.Itoa(i))
		files[paths[i]] = "a"
	}
	writeFiles(t, files)
	var limit unix.Rlimit
	if err := unix.Getrlimit(unix.RLIMIT_NOFILE, &limit); err != nil {
		t.Fatal(err)
	}
	if err := unix.Setrlimit(unix.RLIMIT_NOFILE, &unix.Rlimit{Cur: 32, Max: limit.Max}); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = unix.Setrlimit(unix.RLIMIT_NOFILE, &limit) }()

	r, err := Open(paths, nil, Options{})
	if err != nil {
		t.Fatal(err)
	}
	expect(t, r, slices.Repeat([]string{"a"}, len(paths)))
}
