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

// layOut decides which processes a cluster has, in the order they start, and
// returns them with the brokers' addresses.
func layOut(dir string, options Options) (nodes []*node, brokers []string, err error) {
	count := 1
	if options.ThreeBrokers {
		count = 3
	}
	addresses, err := FreeAddresses(count + 1)
	if err != nil {
		return nil, nil, err
	}
	quorum, brokers := addresses[0], addresses[1:]

	var roleOf func(id int, address string) properties
	switch {
	case options.Version.needsZooKeeper():
		if len(options.FormatArgs) > 0 {
			return nil, nil, errors.New("this release has no format step for FormatArgs")
		}
		nodes = append(nodes, zooKeeperNode(dir, quorum))
		roleOf = func(id int, _ string) properties {
			return properties{"broker.id": strconv.Itoa(id), "zookeeper.connect": quorum, "zookeeper.connection.timeout.ms": "120000"}
		}
	case options.ThreeBrokers:
		nodes = append(nodes, kafkaNode(dir, "controller",
			kraftRole("controller", controllerID, controllerID, quorum),
			properties{"listeners": "CONTROLLER://" + quorum}))
		roleOf = func(id int, _ string) properties { return kraftRole("broker", id, controllerID, quorum) }
	default:
		roleOf = func(id int, address string) properties {
			role := kraftRole("broker,controller", id, id, quorum)
			role["listeners"] = "PLAINTEXT://" + address + ",CONTROLLER://" + quorum
			return role
		}
	}
	for i, address := range brokers {
		id := i + 1
		nodes = append(nodes, kafkaNode(dir, fmt.Sprint("broker-", id),
			brokerDefaults(address, count), roleOf(id, address), options.Properties))
	}
	return nodes, brokers, nil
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
