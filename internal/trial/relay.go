package trial

import (
	"cmp"
	"strings"
	"sync"

	"kfeed/internal/console"
	"kfeed/internal/problem"
)

// maxRemembered bounds the warnings that are kept in order not to repeat them.
const maxRemembered = 1000

// A relay stands behind the console of each run, and takes one message a write.
// It passes on errors, and each warning once. The rest, such as a dozen closing
// lines, is left for -v.
type relay struct {
	to *console.Console

	mu         sync.Mutex
	warned     map[string]bool
	firstError string
}

func (r *relay) Write(message []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	line, hint, _ := strings.Cut(strings.TrimSuffix(string(message), "\n"), "\nhint: ")
	switch label, text, _ := strings.Cut(line, ": "); {
	case label == "error":
		r.firstError = cmp.Or(r.firstError, text)
		r.to.Error(&problem.Error{Message: text, Hint: hint})
	case label == "warning" && !r.warned[text]:
		if len(r.warned) < maxRemembered {
			r.warned[text] = true
		}
		r.to.Warning(&problem.Error{Message: text, Hint: hint})
	case label != "hint": // on how to resume, which a trial cannot
		r.to.Debugf("%s", line)
	}
	return len(message), nil
}

func (r *relay) takeError() (text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	text, r.firstError = r.firstError, ""
	return text
}
