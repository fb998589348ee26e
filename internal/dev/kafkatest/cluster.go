package kafkatest

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// patience bounds every wait for Kafka. It allows for a busy, small machine.
const patience = 3 * time.Minute

// Options choose a cluster. The zero value is one broker of the latest release.
type Options struct {
	Version Version
	// ThreeBrokers starts three brokers beside a controller of their own, so
	// that any broker may die. Topics then have three replicas.
	ThreeBrokers bool
	// Proxied gives each broker a second listener, advertised at a Proxy. Only
	// clients of ProxiedBootstrap meet it: replication and witnesses do not.
	Proxied bool
	// Listeners are further listeners, for a single broker without a proxy.
	Listeners []Listener
	// JavaFlags are added to each JVM's own.
	JavaFlags []string
	// Properties add to and override each broker's server.properties.
	Properties map[string]string
	// ClusterID, 16 bytes in base64, tells this cluster from the others, which share one.
	ClusterID string
	// FormatArgs are added to the storage tool's format command, which releases
	// that need ZooKeeper lack.
	FormatArgs []string
	// FullJIT runs the JVM as in production, slower to start and faster once
	// warm. Benchmarks need it.
	FullJIT bool
}

// A Cluster is running Apache Kafka. Starting one takes seconds, so tests
// should share it, each with topics of its own.
type Cluster struct {
	dir      string
	options  Options
	brokers  []*Broker
	nodes    []*node
	admin    *kgo.Client
	showLogs sync.Once
}

// Start returns a cluster whose brokers all answer. The caller must Close it.
func Start(options Options) (*Cluster, error) {
	if options.Version == "" {
		options.Version = Latest
	}
	dir, err := os.MkdirTemp("", "kafkatest-")
	if err != nil {
		return nil, err
	}
	c := &Cluster{dir: dir, options: options}
	if err := c.start(); err != nil {
		err = fmt.Errorf("starting Kafka %s: %w\n%s", options.Version, err, c.logTails())
		c.Close()
		return nil, err
	}
	return c, nil
}

// New starts a cluster that lasts as long as one test.
func New(t testing.TB, options Options) *Cluster {
	t.Helper()
	c, err := Start(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	c.LogOnFailure(t)
	return c
}

func (c *Cluster) start() error {
	if err := c.layOut(); err != nil {
		return err
	}
	for _, n := range c.nodes {
		if err := n.start(c.options); err != nil {
			return fmt.Errorf("%s: %w", n.name, err)
		}
	}
	return c.connect()
}

// connect waits for the brokers with a new client, since an earlier one's
// connections may be to processes that have since died.
func (c *Cluster) connect() (err error) {
	if c.admin != nil {
		c.admin.Close()
	}
	if c.admin, err = kgo.NewClient(kgo.SeedBrokers(c.addresses()...), kgo.RequestRetries(0)); err != nil {
		return err
	}
	return c.await(c.brokersKnowEachOther)
}

func (c *Cluster) brokersKnowEachOther(ctx context.Context) error {
	for _, seed := range c.admin.SeedBrokers() {
		metadata, err := kmsg.NewPtrMetadataRequest().RequestWith(ctx, seed)
		if err != nil {
			return err
		}
		if len(metadata.Brokers) < len(c.brokers) || metadata.ControllerID < 0 {
			return fmt.Errorf("%d of %d brokers have joined", len(metadata.Brokers), len(c.brokers))
		}
	}
	return nil
}

// await repeats check until it passes, a process dies or patience runs out.
func (c *Cluster) await(check func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	for {
		err := check(ctx)
		if err == nil {
			return nil
		}
		for _, n := range c.nodes {
			select {
			case <-n.process.exited:
				if n.state != down {
					return errors.Join(fmt.Errorf("%s has exited", n.name), n.process.err)
				}
			default:
			}
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("gave up after %v: %w", patience, err)
		case <-time.After(50 * time.Millisecond):
		}
	}
}

// Bootstrap returns the brokers' addresses as bootstrap.servers takes them.
func (c *Cluster) Bootstrap() string { return strings.Join(c.addresses(), ",") }

func (c *Cluster) addresses() (all []string) {
	for _, b := range c.brokers {
		all = append(all, b.address)
	}
	return all
}

// ProxiedBootstrap is Bootstrap for a client that is to meet the proxies.
func (c *Cluster) ProxiedBootstrap() string {
	var all []string
	for _, b := range c.brokers {
		all = append(all, b.Proxy.Address())
	}
	return strings.Join(all, ",")
}

// LogOnFailure shows the end of each process's log, if the test is the first
// of this cluster's to fail.
func (c *Cluster) LogOnFailure(t testing.TB) {
	t.Cleanup(func() {
		if t.Failed() {
			c.showLogs.Do(func() { t.Log(c.logTails()) })
		}
	})
}

// CountInLog returns how often the broker has logged a phrase.
func (b *Broker) CountInLog(phrase string) (int, error) {
	log, err := os.ReadFile(b.node.logPath())
	return strings.Count(string(log), phrase), err
}

func (c *Cluster) logTails() string {
	var tails strings.Builder
	for _, n := range c.nodes {
		fmt.Fprintf(&tails, "the log of %s ends:\n%s\n", n.name, n.logTail())
	}
	return tails.String()
}

// Close kills the cluster's processes and deletes its data.
func (c *Cluster) Close() {
	if c.admin != nil {
		c.admin.Close()
	}
	for _, n := range c.nodes {
		if n.process != nil {
			n.process.kill()
		}
	}
	for _, b := range c.brokers {
		if b.Proxy != nil {
			b.Proxy.close()
		}
	}
	_ = os.RemoveAll(c.dir) // what is left is in the temporary folder
}

// givenOut holds each address that FreeAddresses has returned. A broker that is
// starting or down does not listen, and another test must not be given its port.
var givenOut sync.Map

// FreeAddresses returns n loopback addresses that nothing listens on, and that it
// has never returned before.
func FreeAddresses(n int) (addresses []string, _ error) {
	for len(addresses) < n {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		defer listener.Close() // held until all are chosen, so that they differ
		if _, taken := givenOut.LoadOrStore(listener.Addr().String(), true); !taken {
			addresses = append(addresses, listener.Addr().String())
		}
	}
	return addresses, nil
}
