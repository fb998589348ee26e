//go:build unix

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"syscall"
	"time"
)

// runLimit ends a contender that hangs.
const runLimit = 10 * time.Minute

// launchArg makes this program a launcher: launchArg RESULT-FILE COMMAND...
//
// On Linux a child's peak memory starts at that of its parent, and this program
// grows with the brokers inside it. A fresh copy of it is small, and so that is
// the parent of what is measured.
const launchArg = "launch"

// An invocation is a command to measure. A nil stdout is discarded.
type invocation struct {
	argv     []string
	stdin    io.Reader
	stdout   io.Writer
	exitCode int
}

// A usage is what a launcher saw of its child.
type usage struct {
	Wall, CPU     time.Duration
	ResidentBytes int64
	ExitCode      int
}

func (w workload) launch(ctx context.Context, in invocation) (sample, error) {
	self, err := os.Executable()
	if err != nil {
		return sample{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, runLimit)
	defer cancel()

	var stderr bytes.Buffer
	resultFile := filepath.Join(w.dir, "usage.json")
	cmd := exec.CommandContext(ctx, self, append([]string{launchArg, resultFile}, in.argv...)...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = in.stdin, in.stdout, &stderr
	cmd.Env = []string{"HOME=" + w.dir, "PATH=" + os.Getenv("PATH")}
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	if err := cmd.Run(); err != nil {
		return sample{}, fmt.Errorf("%w\n%s", err, &stderr)
	}
	result, err := os.ReadFile(resultFile)
	if err != nil {
		return sample{}, err
	}
	var u usage
	if err := json.Unmarshal(result, &u); err != nil {
		return sample{}, err
	}
	if u.ExitCode != in.exitCode {
		return sample{}, fmt.Errorf("exit code %d, want %d\n%s", u.ExitCode, in.exitCode, &stderr)
	}
	return sample{wall: u.Wall, cpu: u.CPU, residentBytes: u.ResidentBytes}, nil
}

// serveAsLauncher returns only if this process is not a launcher.
func serveAsLauncher() {
	if len(os.Args) < 4 || os.Args[1] != launchArg {
		return
	}
	if err := runAndRecord(os.Args[3:], os.Args[2]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

func runAndRecord(argv []string, resultFile string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	began := time.Now()
	err := cmd.Run()
	wall := time.Since(began)
	if _, ran := errors.AsType[*exec.ExitError](err); err != nil && !ran {
		return err
	}
	state := cmd.ProcessState
	result, err := json.Marshal(usage{wall, state.UserTime() + state.SystemTime(), peakResident(state), state.ExitCode()})
	if err != nil {
		return err
	}
	return os.WriteFile(resultFile, result, 0o600)
}

func peakResident(state *os.ProcessState) int64 {
	peak := int64(state.SysUsage().(*syscall.Rusage).Maxrss) //nolint:unconvert // narrower on 32-bit systems
	if runtime.GOOS == "darwin" {
		return peak
	}
	return peak * 1024
}
