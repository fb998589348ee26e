package config

import (
	"slices"

	"kfeed/internal/credentials"
)

// The settings that choose how to connect.
const (
	SecurityProtocol Name = "security.protocol"
	BrokerMap        Name = "broker.map"

	useTLS Name = "tls"
)

// A protocol is Kafka's security.protocol: a bit for TLS and one for SASL.
type protocol uint8

const (
	overTLS protocol = 1 << iota
	withSASL
)

var protocolNames = []string{"PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"}

func (p protocol) has(bits protocol) bool { return p&bits == bits }

func securitySettings(s *Settings) []*setting {
	return reaching(theBrokers, slices.Concat([]*setting{{
		name:  SecurityProtocol,
		value: &enum[protocol]{to: &s.protocol, names: protocolNames}, byDefault: "PLAINTEXT",
		help: "PLAINTEXT, SSL, SASL_PLAINTEXT or SASL_SSL; unless it is given, the other settings decide",
	}, {
		name: useTLS, flag: "tls", folded: true,
		value: boolean{&s.Security.TLS.Enabled}, byDefault: "false",
		help: "connect to the brokers over TLS",
	}}, tlsSettings(&s.Security.TLS, ""), saslSettings(s)))
}

// chooseSecurity settles the protocol, and then checks what it needs.
func (c *Config) chooseSecurity() {
	stated := c.protocol
	if !c.chooseMechanism() || !c.chooseTLS() {
		return
	}
	c.protocol = 0
	if c.Security.TLS.Enabled {
		c.protocol |= overTLS
	}
	if c.Security.SASL.Mechanism != credentials.NoSASL {
		c.protocol |= withSASL
	}
	if c.protocol != stated {
		c.adjusted(SecurityProtocol, "follows the settings below")
	}
	if !c.protocol.has(c.listener) {
		c.refuse(usage("%s names a %s listener, but %s", c.place(Brokers), protocolNames[c.listener], c.Describe(SecurityProtocol)).
			WithHint("give --tls or --sasl to match it"))
	}
	if c.Security.TLS.Enabled {
		c.checkTLS(&c.Security.TLS, "", "a broker")
	} else {
		c.checkUnused(c.isBrokerTLS, "TLS is off", "give --tls, or remove it")
	}
	c.applyLogin()
	if !c.securityUnparsed() {
		c.checkLogin()
	}
}

func (c *Config) securityUnparsed() bool {
	return slices.ContainsFunc(c.settings(), func(s *setting) bool { return s.reaches == theBrokers && c.unparsed[s.name] })
}

func (c *Config) isBrokerTLS(s *setting) bool { return s.tlsOf == &c.Security.TLS }

func (c *Config) chooseMechanism() bool {
	sasl := &c.Security.SASL
	module := loginModules[c.login.module]
	switch {
	case c.Explicit(SecurityProtocol) && !c.protocol.has(withSASL) && !c.outranks(Mechanism, SecurityProtocol):
		if c.Explicit(Mechanism) {
			c.warnNoEffect(Mechanism, SecurityProtocol)
		}
		sasl.Mechanism = credentials.NoSASL
	case c.Explicit(Mechanism):
	case len(module.serves) == 1:
		sasl.Mechanism, c.origins[Mechanism] = module.serves[0], c.origins[jaasConfig]
	case c.protocol.has(withSASL) && slices.ContainsFunc([]Name{kerberosService, kerberosKeytab, kerberosPrincipal}, c.given):
		// The default of both Java and librdkafka.
		sasl.Mechanism, c.origins[Mechanism] = credentials.GSSAPI, c.origins[SecurityProtocol]
	case c.protocol.has(withSASL) || c.given(jaasConfig):
		asks := jaasConfig
		if c.protocol.has(withSASL) {
			asks = SecurityProtocol
		}
		c.refuse(usage("%s asks for SASL, but no mechanism is named", c.place(asks)).WithHint("set %s, or give --sasl %s", Mechanism, mechanism{}.accepts()))
		return false
	}
	if c.awsHandler && sasl.Mechanism == credentials.OAuthBearer {
		c.refuse(usage("%s, but kfeed logs in to MSK by its own mechanism", c.Describe(Mechanism)).
			WithHint("set it to %s, with IAMLoginModule or no JAAS entry; the listener is the same", credentials.AWSMSKIAM))
		return false
	}
	return true
}

func (c *Config) chooseTLS() bool {
	enabled, stated := &c.Security.TLS.Enabled, c.protocol.has(overTLS)
	logsIn := c.Security.SASL.Mechanism != credentials.NoSASL
	switch {
	case c.Explicit(useTLS) && c.Explicit(SecurityProtocol) && *enabled != stated &&
		(c.origins[useTLS].Source == c.origins[SecurityProtocol].Source || c.typed(useTLS) && c.typed(SecurityProtocol)):
		c.refuse(usage("%s, but %s", c.Describe(useTLS), c.Describe(SecurityProtocol)).WithHint("give one of them"))
		return false
	case c.outranks(useTLS, SecurityProtocol):
		if stated && !*enabled && !c.typed(useTLS) {
			c.warn(usage("%s turns TLS off, although %s", c.place(useTLS), c.Describe(SecurityProtocol)).WithHint("remove it, or give --tls=false to confirm"))
		}
	case c.Explicit(SecurityProtocol):
		if *enabled = stated; logsIn && c.protocol == 0 {
			c.warn(usage("the login is not encrypted, because %s", c.Describe(SecurityProtocol)).WithHint("give --tls, or --tls=false to confirm"))
		}
	default:
		*enabled = logsIn || c.listener.has(overTLS) ||
			slices.ContainsFunc(c.settings(), func(s *setting) bool { return c.isBrokerTLS(s) && c.given(s.name) })
	}
	return true
}

// checkUnused refuses a flag that cannot act. Of other sources it warns, since
// they often serve more than one purpose.
func (c *Config) checkUnused(unused func(*setting) bool, why, hint string) {
	for _, s := range c.settings() {
		switch {
		case !unused(s) || !c.given(s.name):
		case c.origins[s.name].Source == FromFlag:
			c.refuse(usage("%s cannot act: %s", c.place(s.name), why).WithHint("%s", hint))
		default:
			c.warn(usage("%s has no effect, because %s", c.subject(s.name), why).WithHint("%s", hint))
		}
	}
}

func (c *Config) refuseBoth(a, b Name) {
	c.refuse(usage("%s and %s contradict each other", c.subject(a), c.subject(b)).WithHint("give one of them"))
}
