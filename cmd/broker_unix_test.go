//go:build unix

package cmd

import (
	"context"
	"net"
	"sync"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

const (
	testTopic      = "orders"
	testPartitions = 3
)

// A broker is a fake cluster of one node. A test can still read its log after
// it has gone down.
type broker struct {
	*kfake.Cluster
	t    *testing.T
	door *door
	addr string
}

func startBroker(t *testing.T, options ...kfake.Opt) *broker {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	d := &door{Listener: listener, arrivals: make(chan net.Conn), closed: make(chan struct{})}
	go d.admit()
	cluster, err := kfake.NewCluster(append(options, kfake.NumBrokers(1), kfake.SeedTopics(testPartitions, testTopic),
		kfake.ListenFn(func(string, string) (net.Listener, error) { return d, nil }))...)
	must(t, err)
	t.Cleanup(cluster.Close)
	return &broker{Cluster: cluster, t: t, door: d, addr: listener.Addr().String()}
}

// goDown drops every connection, and refuses new ones.
func (b *broker) goDown() {
	b.door.Listener.Close()
	b.door.dropConnections()
}

// goSilent reads Produce requests from the nth on, and neither stores nor
// answers them. The channel closes at the first.
func (b *broker) goSilent(nth int) <-chan struct{} {
	silent, seen := make(chan struct{}), 0
	b.ControlKey(kmsg.Produce.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
		b.KeepControl()
		if seen++; seen == nth {
			close(silent)
		}
		return nil, nil, seen >= nth
	})
	return silent
}

// inMidLoad calls act when Produce request number midLoad has been read. The
// request is then served as usual.
func (b *broker) inMidLoad(act func()) {
	seen := 0
	b.ControlKey(kmsg.Produce.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
		if seen++; seen == midLoad {
			act()
		}
		return nil, nil, false
	})
}

func (b *broker) stored() (records int) {
	for _, p := range b.PartitionInfos(testTopic) {
		records += int(p.HighWatermark)
	}
	return records
}

func (b *broker) awaitStored(records int) {
	b.t.Helper()
	await(b.t, "records in the log", func() bool { return b.stored() >= records })
}

// log returns each partition's values, by offset.
func (b *broker) log() (values [testPartitions][]string) {
	b.t.Helper()
	client, err := kgo.NewClient(kgo.SeedBrokers(b.addr), kgo.ConsumeTopics(testTopic), kgo.DisableClientMetrics(), kgo.Dialer(b.door.dialInside))
	must(b.t, err)
	defer client.Close()
	ctx, cancel := context.WithTimeout(b.t.Context(), patience)
	defer cancel()
	for read := 0; read < b.stored(); {
		fetches := client.PollFetches(ctx)
		must(b.t, fetches.Err())
		fetches.EachRecord(func(r *kgo.Record) { values[r.Partition] = append(values[r.Partition], string(r.Value)) })
		read += fetches.NumRecords()
	}
	return values
}

// A door hands the broker connections from a port and from inside the test.
type door struct {
	net.Listener
	arrivals chan net.Conn
	closed   chan struct{}
	closing  sync.Once

	mu      sync.Mutex
	outside []net.Conn
}

func (d *door) admit() {
	defer d.dropConnections()
	for {
		conn, err := d.Listener.Accept()
		if err != nil {
			return
		}
		d.mu.Lock()
		d.outside = append(d.outside, conn)
		d.mu.Unlock()
		d.hand(conn)
	}
}

func (d *door) dialInside(context.Context, string, string) (net.Conn, error) {
	ours, theirs := net.Pipe()
	d.hand(theirs)
	return ours, nil
}

func (d *door) hand(conn net.Conn) {
	select {
	case d.arrivals <- conn:
	case <-d.closed:
		conn.Close()
	}
}

func (d *door) dropConnections() {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, conn := range d.outside {
		conn.Close()
	}
	d.outside = nil
}

func (d *door) Accept() (net.Conn, error) {
	select {
	case conn := <-d.arrivals:
		return conn, nil
	case <-d.closed:
		return nil, net.ErrClosed
	}
}

func (d *door) Close() error {
	d.closing.Do(func() { close(d.closed) })
	return d.Listener.Close()
}
