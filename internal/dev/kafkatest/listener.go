package kafkatest

import (
	"cmp"
	"net"
	"strings"
)

// A Listener is a further port of a broker, on loopback.
type Listener struct {
	// Name is in capitals.
	Name string
	// Protocol is a value of security.protocol.
	Protocol string
	// AdvertisedHost and AdvertisedPort replace those of the real address.
	AdvertisedHost, AdvertisedPort string
	// Properties apply to this listener alone, and lack its prefix.
	Properties map[string]string
}

// Listener returns the address that one of Options.Listeners is bound to.
func (b *Broker) Listener(name string) string { return b.listeners[name] }

func (b *Broker) addListeners(listeners []Listener, addresses []string) {
	b.listeners = map[string]string{}
	all := b.node.properties
	all["advertised.listeners"] = "PLAINTEXT://" + b.address
	all["listener.security.protocol.map"] = "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT"
	for i, l := range listeners {
		b.listeners[l.Name] = addresses[i]
		host, port, _ := net.SplitHostPort(addresses[i]) // it came from a listener
		all["listeners"] += "," + l.Name + "://" + addresses[i]
		all["advertised.listeners"] += "," + l.Name + "://" + net.JoinHostPort(cmp.Or(l.AdvertisedHost, host), cmp.Or(l.AdvertisedPort, port))
		all["listener.security.protocol.map"] += "," + l.Name + ":" + l.Protocol
		for name, value := range l.Properties {
			all["listener.name."+strings.ToLower(l.Name)+"."+name] = value
		}
	}
}
