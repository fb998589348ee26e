// Package discard is a Kafka broker that checks and counts what producers send,
// and keeps none of it. It costs little more than reading the socket, so a
// benchmark against it measures the producer.
//
// Every topic exists. It does not check sequences, decompress, or serve
// consumers and transactions.
package discard

import (
	"errors"
	"net"
	"sync"
	"time"

	"kfeed/internal/record"
)

// Options shape a broker.
type Options struct {
	// Partitions is how many partitions every topic has.
	Partitions int
	// Delay holds back each answer to Produce, as a distant broker would.
	// Later requests are read meanwhile.
	Delay time.Duration
	// Freeze is how long, from the first Produce request, a connection that
	// brings one is neither read nor answered.
	Freeze time.Duration
	// Outage is how long, from the first Produce request, partition 0 answers
	// NOT_ENOUGH_REPLICAS.
	Outage time.Duration
}

// Totals are what a broker has received.
type Totals struct {
	// Records counts the records of the batches that were accepted.
	Records int64
	// WireBytes is the size of all Produce requests, framing included.
	WireBytes int64
}

// A Broker listens on a free loopback port until it is closed.
type Broker struct {
	options  Options
	listener net.Listener
	closed   chan struct{}
	running  sync.WaitGroup
	// firstProduce returns the time of its first call.
	firstProduce func() time.Time

	mu          sync.Mutex
	totals      Totals
	endOffsets  map[record.TopicPartition]int64
	producerIDs int64
	fault       error
}

// Start returns a broker that is listening.
func Start(options Options) (*Broker, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	b := &Broker{
		options:      options,
		listener:     listener,
		closed:       make(chan struct{}),
		firstProduce: sync.OnceValue(time.Now),
		endOffsets:   map[record.TopicPartition]int64{},
	}
	b.running.Go(b.accept)
	return b, nil
}

func (b *Broker) accept() {
	for {
		conn, err := b.listener.Accept()
		if err != nil {
			if !errors.Is(err, net.ErrClosed) {
				b.noteFault(err)
			}
			return
		}
		b.running.Go(func() { b.serve(conn) })
	}
}

// Addr returns the address to bootstrap from.
func (b *Broker) Addr() string { return b.listener.Addr().String() }

// Totals returns what has arrived so far, and the first thing that was wrong
// with it, such as a bad checksum.
func (b *Broker) Totals() (Totals, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.totals, b.fault
}

func (b *Broker) noteFault(err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.fault == nil {
		b.fault = err
	}
}

// Close drops every connection, and returns when the broker has stopped.
func (b *Broker) Close() {
	close(b.closed)
	b.listener.Close()
	b.running.Wait()
}
