//go:build kafka

package e2e

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

func TestALogThatLogrotateRotates(t *testing.T) {
	t.Parallel()
	for name, directives := range map[string]string{
		"create":        "create",
		"compress":      "create\ncompress",
		"delaycompress": "create\ncompress\ndelaycompress",
		"copytruncate":  "copytruncate",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			followARotatingLog(t, newRotatingLog(t, directives))
		})
	}
}

func followARotatingLog(t *testing.T, log *rotatingLog) {
	job := newFollowedJob(t, 1, log.path)
	job.writer.start(t, log.write)
	missedTwo := 0
	for round := range followKills {
		job.nextQuota()
		job.start(0)
		// A job's first run leaves older rotations alone, so none comes before its first commit.
		if round == 0 || job.random.IntN(4) > 0 {
			job.awaitCommit(0)
		}
		var rotating sync.WaitGroup
		switch round % 5 {
		case 0: // the run lives through a rotation
			log.rotate(job)
			next := int(job.writer.written.Load())
			job.await("a line of the new log", func() bool { return job.hasCommittedPast(next) })
		case 1, 3: // it dies during one
			log.awaitLines(job)
			rotating.Go(log.runLogrotate)
		}
		job.kill(0)
		rotating.Wait()

		before := log.rotations()
		for range []int{0, 0, 2, 1, 0}[round%5] {
			log.rotate(job)
		}
		if log.rotations() >= before+2 {
			missedTwo++
		}
	}
	if missedTwo < followKills/5 {
		t.Errorf("kfeed was down across two rotations only %d times", missedTwo)
	}
	job.start(0)
	job.awaitQuota()
	job.writer.stop()
	must(t, log.close())

	written, kept := int(job.writer.written.Load()), log.linesInFiles()
	dropped := 0
	for line := range written {
		if kept.copies(line) == 0 {
			dropped++
		}
	}
	if dropped > 0 && !log.isTruncated {
		t.Fatalf("the files lack %d lines", dropped)
	}
	job.finish(kept)
	t.Logf("%d lines, %d of them dropped by logrotate; %d rotations; %d kills, %d of them for two rotations", written, dropped, log.rotations(), followKills, missedTwo)
}

// A rotatingLog is written as a server would: it is reopened only when logrotate says so.
type rotatingLog struct {
	t *testing.T
	// reopenRequest is a file that logrotate creates, and then waits to see removed.
	path, config, state, reopenRequest string
	isTruncated                        bool

	file   *os.File
	random *rand.Rand
	// rest is the end of a line that the last write began.
	rest []byte
}

const logrotateConfig = `%q {
rotate 200
%s
postrotate
touch %[3]q; while test -e %[3]q; do sleep 0.01; done
endscript
}
`

func newRotatingLog(t *testing.T, directives string) *rotatingLog {
	own := t.TempDir()
	l := &rotatingLog{
		t: t, path: filepath.Join(t.TempDir(), "app.log"), state: filepath.Join(own, "state"), reopenRequest: filepath.Join(own, "reopen"),
		isTruncated: directives == "copytruncate", random: rand.New(rand.NewPCG(2, 0)),
	}
	must(t, os.Chmod(filepath.Dir(l.path), 0o700)) // logrotate refuses a folder that others may write to
	l.config = writeFile(t, "logrotate.conf", fmt.Sprintf(logrotateConfig, l.path, directives, l.reopenRequest))
	must(t, l.open())
	return l
}

func (l *rotatingLog) open() (err error) {
	l.file, err = os.OpenFile(l.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	return err
}

func (l *rotatingLog) close() error {
	if _, err := l.file.Write(l.rest); err != nil {
		return err
	}
	l.rest = nil
	return l.file.Close()
}

// write may stop in the middle of a line, unless a truncation could tear it.
func (l *rotatingLog) write(first, count int) error {
	lines := slices.Concat(l.rest, loggedLines(first, count))
	end := len(lines)
	if !l.isTruncated {
		end -= l.random.IntN(loggedLineSize)
	}
	if _, err := l.file.Write(lines[:end]); err != nil {
		return err
	}
	l.rest = lines[end:]
	if _, err := os.Stat(l.reopenRequest); err != nil {
		return nil //nolint:nilerr // there is no request
	}
	if err := l.close(); err != nil {
		return err
	}
	if err := l.open(); err != nil {
		return err
	}
	return os.Remove(l.reopenRequest)
}

func (l *rotatingLog) rotate(job *followedJob) {
	l.awaitLines(job)
	l.runLogrotate()
}

func (l *rotatingLog) awaitLines(job *followedJob) {
	job.await("a line in the log", func() bool {
		info, err := os.Stat(l.path)
		return err == nil && info.Size() > 0
	})
}

func (l *rotatingLog) runLogrotate() {
	cmd := command(l.t, "/usr/sbin/logrotate", "--force", "--state", l.state, l.config)
	cmd.Env = append(cmd.Env, "PATH="+os.Getenv("PATH"))
	if output, err := cmd.CombinedOutput(); err != nil {
		l.t.Errorf("logrotate: %v\n%s", err, output)
	}
}

func (l *rotatingLog) files() []string {
	paths, err := filepath.Glob(l.path + "*")
	must(l.t, err)
	return paths
}

func (l *rotatingLog) rotations() int { return len(l.files()) - 1 }

func (l *rotatingLog) linesInFiles() (lines tally) {
	for _, path := range l.files() {
		content, err := os.ReadFile(path)
		must(l.t, err)
		if strings.HasSuffix(path, ".gz") {
			unzipped, err := gzip.NewReader(bytes.NewReader(content))
			must(l.t, err)
			content, err = io.ReadAll(unzipped)
			must(l.t, err)
		}
		lines.addAll(l.t, content)
	}
	return lines
}
