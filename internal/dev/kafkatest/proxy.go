package kafkatest

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// A Moment is where on its round trip a request is.
type Moment uint8

// The moments at which a Proxy can hold a request.
const (
	// BeforeBroker: the client has written the request, and the broker knows nothing of it.
	BeforeBroker Moment = iota
	// AfterBroker: the broker has acted and answered, and the client knows nothing of it.
	AfterBroker
)

// A Proxy stands between clients and one broker, and follows Kafka's framing
// well enough to lose a chosen request or answer. It carries plain text only.
type Proxy struct {
	listener net.Listener
	target   string
	ctx      context.Context
	cancel   context.CancelFunc

	mu    sync.Mutex
	traps []trap
	// speaking is closed except during a silence.
	speaking chan struct{}
	// rate is in bytes a second towards the broker, or 0 for no limit.
	rate int
	// dropped is closed when the connections that are open now fall silent for good.
	dropped chan struct{}
}

type trap struct {
	key    kmsg.Key
	at     Moment
	caught chan Held
}

// A Held is a request or an answer that waits, with all behind it, for one call
// of Release or Cut. Meanwhile a test may kill or freeze the broker.
type Held struct{ pass chan<- bool }

// Release lets it go on.
func (h Held) Release() { h.pass <- true }

// Cut drops it and closes its connection.
func (h Held) Cut() { h.pass <- false }

func startProxy(address, target string) (*Proxy, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, err
	}
	p := &Proxy{listener: listener, target: target, speaking: make(chan struct{}), dropped: make(chan struct{})}
	p.ctx, p.cancel = context.WithCancel(context.Background())
	close(p.speaking)
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go p.serve(client)
		}
	}()
	return p, nil
}

func (p *Proxy) close() {
	p.cancel()
	p.listener.Close()
}

// Address is where the proxy listens, and what its broker advertises.
func (p *Proxy) Address() string { return p.listener.Addr().String() }

// Target is the broker's listener behind the proxy. A client that bootstraps
// there is sent on to Address.
func (p *Proxy) Target() string { return p.target }

// Hold returns the next request with that API key to reach the moment, on any connection.
func (p *Proxy) Hold(key kmsg.Key, at Moment) (Held, error) { return p.HoldAfter(func() {}, key, at) }

// HoldAfter is Hold for a request that cause brings about, and so cannot miss it.
func (p *Proxy) HoldAfter(cause func(), key kmsg.Key, at Moment) (Held, error) {
	caught := make(chan Held, 1)
	p.mu.Lock()
	p.traps = append(p.traps, trap{key, at, caught})
	p.mu.Unlock()
	cause()

	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	select {
	case held := <-caught:
		return held, nil
	case <-ctx.Done():
		p.mu.Lock()
		defer p.mu.Unlock()
		p.traps = slices.DeleteFunc(p.traps, func(t trap) bool { return t.caught == caught })
		return Held{}, fmt.Errorf("no %s request came through %s: %w", key.Name(), p.Address(), ctx.Err())
	}
}

// Silence passes nothing in either direction, and still accepts connections.
// After resume, what waited arrives late, as when a network mends.
func (p *Proxy) Silence() (resume func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	speaking := make(chan struct{})
	p.speaking = speaking
	return sync.OnceFunc(func() { close(speaking) })
}

// DropConnections has those that are open now swallow every request, and not
// close, as when a firewall has forgotten them. New connections work.
func (p *Proxy) DropConnections() {
	p.mu.Lock()
	defer p.mu.Unlock()
	close(p.dropped)
	p.dropped = make(chan struct{})
}

// LimitRate slows each new connection to that many bytes a second towards the
// broker. 0 lifts the limit.
func (p *Proxy) LimitRate(bytesPerSecond int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.rate = bytesPerSecond
}

// A slowLink takes as long for each read as its bytes would on the wire.
type slowLink struct {
	io.Reader
	rate int
}

func (l slowLink) Read(b []byte) (int, error) {
	n, err := l.Reader.Read(b)
	if l.rate > 0 {
		time.Sleep(time.Duration(n) * time.Second / time.Duration(l.rate))
	}
	return n, err
}

func (p *Proxy) serve(client net.Conn) {
	p.mu.Lock()
	requests, dropped := slowLink{client, p.rate}, p.dropped
	p.mu.Unlock()
	defer client.Close()
	broker, err := net.Dial("tcp", p.target)
	if err != nil {
		return
	}
	defer broker.Close()
	ctx, hangUp := context.WithCancel(p.ctx)
	defer hangUp()

	// A request starts with its key, version and correlation ID; an answer with that ID.
	var keys sync.Map
	go func() {
		defer hangUp()
		relay(requests, broker, func(head [headBytes]byte) bool {
			select {
			case <-dropped:
				_, _ = io.Copy(io.Discard, client) // until the client gives up
				return false
			default:
			}
			key := kmsg.Key(binary.BigEndian.Uint16(head[:]))
			keys.Store([4]byte(head[4:]), key)
			return p.admit(ctx, key, BeforeBroker)
		})
	}()
	go func() {
		defer hangUp()
		relay(broker, client, func(head [headBytes]byte) bool {
			key, asked := keys.LoadAndDelete([4]byte(head[:4]))
			return asked && p.admit(ctx, key.(kmsg.Key), AfterBroker)
		})
	}()
	<-ctx.Done()
}

const sizeBytes, headBytes = 4, 8

// relay copies whole frames, until either side closes or admit refuses one.
func relay(from io.Reader, to io.Writer, admit func(head [headBytes]byte) bool) {
	frame := make([]byte, sizeBytes)
	for {
		if _, err := io.ReadFull(from, frame[:sizeBytes]); err != nil {
			return
		}
		size := int(binary.BigEndian.Uint32(frame))
		frame = slices.Grow(frame[:sizeBytes], size)[:sizeBytes+size]
		if _, err := io.ReadFull(from, frame[sizeBytes:]); err != nil {
			return
		}
		var head [headBytes]byte
		copy(head[:], frame[sizeBytes:])
		if !admit(head) {
			return
		}
		if _, err := to.Write(frame); err != nil {
			return
		}
	}
}

// admit waits out any trap and any silence, and reports whether the frame goes on.
func (p *Proxy) admit(ctx context.Context, key kmsg.Key, at Moment) bool {
	pass := make(chan bool, 1)
	p.mu.Lock()
	if i := slices.IndexFunc(p.traps, func(t trap) bool { return t.key == key && t.at == at }); i >= 0 {
		p.traps[i].caught <- Held{pass}
		p.traps = slices.Delete(p.traps, i, i+1)
	} else {
		pass <- true
	}
	speaking := p.speaking
	p.mu.Unlock()

	select {
	case <-speaking:
	case <-ctx.Done():
		return false
	}
	select {
	case passes := <-pass:
		return passes
	case <-ctx.Done():
		return false
	}
}
