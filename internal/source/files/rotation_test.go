package files

import (
	"bytes"
	"compress/gzip"
	"os"
	"testing"
	"time"
)

func (l *landing) writeGzip(name, text string, modified time.Time) {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write([]byte(text))
	l.must(err)
	l.must(w.Close())
	l.write(name, packed.String())
	l.must(os.Chtimes(l.set.locate(name), time.Time{}, modified))
}

// logrotate gives the compressed file the time that the log had before its last lines,
// and other programs the time of compressing.
func TestARotationThatIsCompressedAndRenumberedBetweenRunsIsNotSentAgain(t *testing.T) {
	for name, c := range map[string]struct {
		shift     time.Duration
		successor bool
		want      string
	}{
		"older":                         {-time.Second, true, "a b c"},
		"older, with logrotate halfway": {-time.Second, false, "a b"},
		"newer":                         {time.Second, true, "a b c"},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLanding(t, "app.log", "a\n")
			l.set = Log(l.set.locate("app.log"))
			l.set.InJob = true
			l.run("")
			l.write("app.log", "a\nb\n")
			l.must(os.Rename(l.set.locate("app.log"), l.set.locate("app.log.1")))
			l.write("app.log", "")
			l.run("")

			read, err := os.Stat(l.set.locate("app.log.1"))
			l.must(err)
			l.writeGzip("app.log.2.gz", "a\nb\n", read.ModTime().Add(c.shift))
			if c.successor {
				l.writeGzip("app.log.1.gz", "c\n", read.ModTime().Add(time.Minute))
			}
			l.must(os.Remove(l.set.locate("app.log.1")))
			l.run("")
			l.hasSent(c.want)
		})
	}
}
