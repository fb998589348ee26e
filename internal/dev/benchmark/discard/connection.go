package discard

import (
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kmsg"
)

const (
	// maxRequestBytes is Kafka's default socket.request.max.bytes.
	maxRequestBytes = 100 << 20
	// maxWaitingAnswers bounds the answers held back on one connection. Past
	// it, reading pauses.
	maxWaitingAnswers = 1024
	sizeBytes         = 4
)

// An answer is a framed response, and the time before which it must not leave.
type answer struct {
	frame []byte
	due   time.Time
}

func (b *Broker) serve(conn net.Conn) {
	answers := make(chan answer, maxWaitingAnswers)
	b.running.Go(func() {
		defer close(answers)
		if err := b.readRequests(conn, answers); err != nil {
			b.noteFault(err)
		}
	})
	b.writeAnswers(conn, answers)
	conn.Close()
	// A reader that waits for room would never see the close.
	for range answers {
	}
}

// readRequests returns nil when the client goes away, and an error when it
// sends what is not a request that this broker serves.
func (b *Broker) readRequests(conn net.Conn, answers chan<- answer) error {
	var size [sizeBytes]byte
	var frame []byte
	for {
		if _, err := io.ReadFull(conn, size[:]); err != nil {
			return nil
		}
		n := binary.BigEndian.Uint32(size[:])
		if n > maxRequestBytes {
			return fmt.Errorf("a request of %d bytes is over the limit of %d", n, maxRequestBytes)
		}
		frame = slices.Grow(frame[:0], int(n))[:n]
		if _, err := io.ReadFull(conn, frame); err != nil {
			return nil
		}
		request, correlationID, err := parseRequest(frame)
		if err != nil {
			return err
		}
		var due time.Time
		if produce, ok := request.(*kmsg.ProduceRequest); ok {
			b.thaw()
			due = time.Now().Add(b.options.Delay)
			b.countWireBytes(sizeBytes + len(frame))
			if produce.Acks == 0 {
				b.produce(produce)
				continue
			}
		}
		response, err := b.respond(request)
		if err != nil {
			return err
		}
		answers <- answer{frameResponse(response, correlationID), due}
	}
}

func (b *Broker) writeAnswers(conn net.Conn, answers <-chan answer) {
	for {
		select {
		case <-b.closed:
			return
		case a, open := <-answers:
			if !open {
				return
			}
			if wait := time.Until(a.due); wait > 0 {
				select {
				case <-b.closed:
					return
				case <-time.After(wait):
				}
			}
			if _, err := conn.Write(a.frame); err != nil {
				return
			}
		}
	}
}

// parseRequest returns a request whose record batches point into frame.
func parseRequest(frame []byte) (request kmsg.Request, correlationID int32, err error) {
	header := kbin.Reader{Src: frame}
	key, version, correlationID := header.Int16(), header.Int16(), header.Int32()
	header.NullableString() // the client's ID
	if request = kmsg.RequestForKey(key); request == nil {
		return nil, 0, fmt.Errorf("no request has the key %d", key)
	}
	request.SetVersion(version)
	if request.IsFlexible() {
		kmsg.SkipTags(&header)
	}
	if err = header.Complete(); err == nil {
		err = request.ReadFrom(header.Src)
	}
	if err != nil {
		return nil, 0, fmt.Errorf("reading %s v%d: %w", kmsg.NameForKey(key), version, err)
	}
	return request, correlationID, nil
}

func frameResponse(response kmsg.Response, correlationID int32) []byte {
	frame := kbin.AppendInt32(make([]byte, sizeBytes, 512), correlationID)
	// A client reads ApiVersions before it knows that headers may have tags.
	if response.IsFlexible() && response.Key() != kmsg.ApiVersions.Int16() {
		frame = append(frame, 0)
	}
	frame = response.AppendTo(frame)
	binary.BigEndian.PutUint32(frame, uint32(len(frame)-sizeBytes))
	return frame
}
