package kafkatest

import (
	"errors"
	"fmt"
	"maps"
	"net"
	"path/filepath"
	"strconv"
)

type properties = map[string]string

// controllerID is the node ID of a controller that is not also a broker.
const controllerID = 100

// layOut decides which processes the cluster has, in the order they start.
func (c *Cluster) layOut() error {
	dir, options, count := c.dir, c.options, 1
	if options.ThreeBrokers {
		count = 3
	}
	addresses, err := FreeAddresses(1 + 3*count + len(options.Listeners))
	if err != nil {
		return err
	}
	quorum, direct, proxies, behindProxies := addresses[0], addresses[1:1+count], addresses[1+count:], addresses[1+2*count:]

	var roleOf func(id int, address string) properties
	switch {
	case options.Version.needsZooKeeper():
		if len(options.FormatArgs) > 0 {
			return errors.New("this release has no format step for FormatArgs")
		}
		c.nodes = append(c.nodes, zooKeeperNode(dir, quorum))
		roleOf = func(id int, _ string) properties {
			return properties{"broker.id": strconv.Itoa(id), "zookeeper.connect": quorum, "zookeeper.connection.timeout.ms": "120000"}
		}
	case options.ThreeBrokers:
		c.nodes = append(c.nodes, kafkaNode(dir, "controller",
			kraftRole("controller", controllerID, controllerID, quorum),
			properties{"listeners": "CONTROLLER://" + quorum}, quickFailover))
		roleOf = func(id int, _ string) properties {
			role := kraftRole("broker", id, controllerID, quorum)
			maps.Copy(role, quickFailover)
			return role
		}
	default:
		roleOf = func(id int, address string) properties {
			role := kraftRole("broker,controller", id, id, quorum)
			role["listeners"] = "PLAINTEXT://" + address + ",CONTROLLER://" + quorum
			return role
		}
	}
	for i, address := range direct {
		id := i + 1
		b := &Broker{ID: int32(id), address: address}
		b.node = kafkaNode(dir, fmt.Sprint("broker-", id), brokerDefaults(address, count), roleOf(id, address), options.Properties)
		c.nodes, c.brokers = append(c.nodes, b.node), append(c.brokers, b)
		if options.Proxied {
			if b.Proxy, err = startProxy(proxies[i], behindProxies[i]); err != nil {
				return err
			}
			b.node.properties["listeners"] += ",PROXIED://" + b.Proxy.target
			b.node.properties["listener.security.protocol.map"] = "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,PROXIED:PLAINTEXT"
			b.advertise()
		}
	}
	if len(options.Listeners) > 0 {
		if options.ThreeBrokers || options.Proxied {
			return errors.New("further listeners need a single broker without a proxy")
		}
		c.brokers[0].addListeners(options.Listeners, addresses[1+3*count:])
	}
	return nil
}

func (b *Broker) advertise() {
	b.node.properties["advertised.listeners"] = "PLAINTEXT://" + b.address + ",PROXIED://" + b.Proxy.Address()
}

// quickFailover has a dead broker replaced in seconds.
var quickFailover = properties{
	"broker.heartbeat.interval.ms": "500",
	"broker.session.timeout.ms":    "4000",
	"replica.lag.time.max.ms":      "5000",
}

func brokerDefaults(address string, brokers int) properties {
	replicas := strconv.Itoa(brokers)
	return properties{
		"listeners":                                "PLAINTEXT://" + address,
		"auto.create.topics.enable":                "false",
		"default.replication.factor":               replicas,
		"offsets.topic.replication.factor":         replicas,
		"offsets.topic.num.partitions":             "1",
		"transaction.state.log.replication.factor": replicas,
		"transaction.state.log.min.isr":            "1",
		"transaction.state.log.num.partitions":     "1",
		"group.initial.rebalance.delay.ms":         "0",
		"log.segment.delete.delay.ms":              "0",
		"log.cleaner.dedupe.buffer.size":           "8388608",
		// Tests send fixed timestamps, which must not age their records away.
		"log.retention.ms": "-1",
	}
}

func kraftRole(roles string, id, voter int, quorum string) properties {
	return properties{
		"process.roles":             roles,
		"node.id":                   strconv.Itoa(id),
		"controller.quorum.voters":  fmt.Sprintf("%d@%s", voter, quorum),
		"controller.listener.names": "CONTROLLER",
	}
}

// kafkaNode is a broker or a controller. Later layers override earlier ones.
func kafkaNode(dir, name string, layers ...properties) *node {
	n := &node{name: name, dir: filepath.Join(dir, name), class: kafkaClass}
	n.properties = properties{"log.dirs": filepath.Join(n.dir, "data")}
	for _, layer := range layers {
		maps.Copy(n.properties, layer)
	}
	return n
}

func zooKeeperNode(dir, address string) *node {
	host, port, _ := net.SplitHostPort(address) // it came from a listener
	n := &node{name: "zookeeper", dir: filepath.Join(dir, "zookeeper"), class: zooKeeperClass}
	n.properties = properties{
		"dataDir":            filepath.Join(n.dir, "data"),
		"clientPortAddress":  host,
		"clientPort":         port,
		"admin.enableServer": "false",
	}
	return n
}
