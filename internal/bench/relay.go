package bench

import (
	"cmp"
	"sync"

	"kfeed/internal/console"
	"kfeed/internal/problem"
)

// maxRemembered bounds the warnings that are kept in order not to repeat them.
const maxRemembered = 1000

// A relay stands behind the console of each run. It passes on errors, and each
// warning once. The rest, such as a dozen closing lines, is left for -v.
type relay struct {
	to *console.Console

	mu         sync.Mutex
	warned     map[string]bool
	firstError string
}

func (r *relay) console() *console.Console {
	return console.NewDiverted(console.Diversion{Error: r.fail, Warning: r.warn, Note: r.note})
}

func (r *relay) note(line string) { r.to.Debugf("%s", line) }

func (r *relay) fail(p *problem.Error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.firstError = cmp.Or(r.firstError, p.Message)
	r.to.Error(p)
}

func (r *relay) warn(p *problem.Error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.warned[p.Message] {
		r.to.Debugf("warning: %s", p.Message)
		return
	}
	if len(r.warned) < maxRemembered {
		r.warned[p.Message] = true
	}
	r.to.Warning(p)
}

func (r *relay) takeError() (text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	text, r.firstError = r.firstError, ""
	return text
}
