package kafkatest

import (
	"context"
	"errors"
	"fmt"
	"syscall"
	"time"
)

// A Broker is one broker of a cluster, for a test to harm. Its methods and the
// cluster's are for one goroutine at a time.
type Broker struct {
	ID int32
	// Proxy is nil without Options.Proxied.
	Proxy *Proxy

	node      *node
	address   string
	listeners map[string]string
}

// Broker returns the broker with an ID that Kafka has named, as a partition's
// leader or a coordinator. IDs count from 1.
func (c *Cluster) Broker(id int32) *Broker { return c.brokers[id-1] }

// Brokers returns every broker, running or not.
func (c *Cluster) Brokers() []*Broker { return c.brokers }

// Kill is kill -9. It returns once the process is gone.
func (b *Broker) Kill() {
	b.node.state = down
	b.node.process.kill()
}

// Stop shuts the broker down as an operator would, so that it hands over the
// partitions it leads. It returns once the process is gone.
func (b *Broker) Stop() error {
	if err := b.signal(syscall.SIGTERM, down); err != nil {
		return err
	}
	select {
	case <-b.node.process.exited:
		return nil
	case <-time.After(patience):
		b.Kill()
		return fmt.Errorf("%s did not stop within %v", b.node.name, patience)
	}
}

// Freeze suspends the process. Its connections stay open, and new ones are accepted.
func (b *Broker) Freeze() error { return b.signal(freezeSignal, frozen) }

// Thaw lets a frozen broker go on, unaware of what it has missed.
func (b *Broker) Thaw() error { return b.signal(thawSignal, running) }

func (b *Broker) signal(signal syscall.Signal, then state) error {
	if err := b.node.process.cmd.Process.Signal(signal); err != nil {
		return fmt.Errorf("signalling %s: %w", b.node.name, err)
	}
	b.node.state = then
	return nil
}

// MoveProxy closes the broker's proxy and opens one on another port, which the
// broker advertises from its next start.
func (b *Broker) MoveProxy() error {
	moved, err := startProxy("127.0.0.1:0", b.Proxy.target)
	if err != nil {
		return err
	}
	b.Proxy.close()
	b.Proxy = moved
	b.advertise()
	return nil
}

// Recover thaws the brokers that are frozen and restarts those that are down,
// with their data. It returns once all have joined the cluster.
func (c *Cluster) Recover() error {
	var errs []error
	for _, b := range c.brokers {
		switch b.node.state {
		case frozen:
			errs = append(errs, b.Thaw())
		case down:
			errs = append(errs, b.node.launch(c.options))
		case running:
		}
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	return c.connect()
}

// AwaitInSync returns once every running broker says that each partition of
// the topic has a leader, and exactly that many replicas in sync.
func (c *Cluster) AwaitInSync(topic string, replicas int) error {
	return c.await(func(ctx context.Context) error {
		views, err := c.describe(ctx, topic)
		for _, partitions := range views {
			for _, p := range partitions {
				if len(p.ISR) != replicas {
					return fmt.Errorf("%s[%d] has %v in sync, want %d replicas", topic, p.Partition, p.ISR, replicas)
				}
			}
		}
		return err
	})
}
