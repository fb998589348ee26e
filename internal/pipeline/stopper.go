package pipeline

import (
	"cmp"
	"context"
	"os"
	"sync"
	"syscall"
	"time"

	"kfeed/internal/problem"
	"kfeed/internal/stop"
)

// signalLag allows for a sender that signals the writer of our input first, and us
// a moment later.
const signalLag = 25 * time.Millisecond

// A stopper drives the stop machine from any goroutine, and shows its stages as contexts.
type stopper struct {
	// Each ends when the machine reaches its stage: Draining, Interrupted and Abandoning.
	reading, interrupted, abandoned context.Context
	cancels                         [stop.Abandoning + 1]context.CancelFunc
	signalProbes                    chan chan struct{}
	// caught brings the first signal, or 0, once no more are taken.
	caught chan syscall.Signal

	mu      sync.Mutex
	machine *stop.Machine
}

func startStopper(machine *stop.Machine, signals <-chan os.Signal) *stopper {
	s := &stopper{machine: machine, signalProbes: make(chan chan struct{}), caught: make(chan syscall.Signal, 1)}
	s.abandoned, s.cancels[stop.Abandoning] = context.WithCancel(context.Background())
	s.interrupted, s.cancels[stop.Interrupted] = context.WithCancel(s.abandoned)
	s.reading, s.cancels[stop.Draining] = context.WithCancel(s.interrupted)
	go s.watchSignals(signals)
	return s
}

// close returns the first signal that came, or 0.
func (s *stopper) close() syscall.Signal {
	s.cancels[stop.Abandoning]()
	return <-s.caught
}

// tell delivers an event. The stages end in their order, so whoever sees that the
// run is interrupted also sees that reading has ended.
func (s *stopper) tell(event func(*stop.Machine)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	event(s.machine)
	for stage := stop.Draining; stage <= s.machine.State().Stage; stage++ {
		s.cancels[stage]()
	}
}

func ask[T any](s *stopper, question func(*stop.Machine) T) (answer T) {
	s.tell(func(m *stop.Machine) { answer = question(m) })
	return answer
}

func (s *stopper) state() stop.State          { return ask(s, (*stop.Machine).State) }
func (s *stopper) policy() stop.Policy        { return ask(s, (*stop.Machine).Policy) }
func (s *stopper) problems() []*problem.Error { return ask(s, (*stop.Machine).Unreported) }
func (s *stopper) fail(p *problem.Error)      { s.tell(func(m *stop.Machine) { m.Fail(p) }) }
func (s *stopper) outputClosed()              { s.tell(func(m *stop.Machine) { m.OutputClosed(time.Now()) }) }

func (s *stopper) verdict(ofRecords []problem.Kind, allOrNothing bool) stop.Verdict {
	return ask(s, func(m *stop.Machine) stop.Verdict { return m.Verdict(ofRecords, allOrNothing) })
}

func (s *stopper) watchSignals(signals <-chan os.Signal) {
	var first syscall.Signal
	take := func(signal os.Signal) {
		first = cmp.Or(first, signal.(syscall.Signal))
		s.tell(func(m *stop.Machine) { m.Signal(time.Now(), signal.(syscall.Signal)) })
	}
	interrupted := s.interrupted.Done()
	var closeTimeout <-chan time.Time
	for {
		select {
		case signal := <-signals:
			take(signal)
		case caughtUp := <-s.signalProbes:
			for len(signals) > 0 {
				take(<-signals)
			}
			close(caughtUp)
		case <-interrupted:
			interrupted, closeTimeout = nil, time.After(time.Until(ask(s, (*stop.Machine).CloseDeadline)))
		case <-closeTimeout:
			s.tell(func(m *stop.Machine) { m.Tick(time.Now()) })
		case <-s.abandoned.Done():
			if len(signals) > 0 {
				first = cmp.Or(first, (<-signals).(syscall.Signal))
			}
			s.caught <- first
			return
		}
	}
}

// awaitSignal returns once any signal that is sent within lag has ended reading. A
// signal to a whole pipeline ends the writer of our input too, and that end can get
// here first.
func (s *stopper) awaitSignal(lag time.Duration) {
	select {
	case <-s.interrupted.Done():
		return
	case <-time.After(lag):
	}
	awaitSignalDelivery()
	caughtUp := make(chan struct{})
	select {
	case s.signalProbes <- caughtUp:
		<-caughtUp
	case <-s.interrupted.Done():
	}
}
