//go:build kafka

package e2e

import (
	"encoding/base64"
	"fmt"
	"net"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"

	"kfeed/internal/dev/kafkatest"
)

// Every secret holds secretMark, so that even a part of one is noticed in an output.
const (
	secretMark    = "hunter2"
	userPassword  = "pa$$;" + secretMark + "$x;"
	storePassword = "store-" + secretMark
	keyPassword   = "key-" + secretMark
	clientSecret  = "client-" + secretMark
	wrongPassword = "wrong-" + secretMark
)

// The listeners of the secured broker, beside its plain one.
const (
	tlsListener      = "TLS"
	mutualListener   = "MUTUAL"
	saslListener     = "SASL"     // over TLS: PLAIN, both SCRAMs and OAUTHBEARER
	kerberosListener = "KERBEROS" // without TLS: GSSAPI and SCRAM-SHA-512
	reauthListener   = "REAUTH"   // as SASL, with sessions of reauthPeriod
	tunnelListener   = "TUNNEL"   // advertises a port that nothing listens on
)

const (
	reauthPeriod = 2 * time.Second
	// briefClient's tokens last briefLifetime.
	briefClient   = "brief"
	briefLifetime = 4 * time.Second
)

const (
	plainModule    = "org.apache.kafka.common.security.plain.PlainLoginModule"
	scramModule    = "org.apache.kafka.common.security.scram.ScramLoginModule"
	oauthModule    = "org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule"
	kerberosModule = "com.sun.security.auth.module.Krb5LoginModule"
)

// secured is a broker that lets a named user do only what an ACL allows, and
// all that its clients need to prove who they are.
type secured struct {
	cluster           *kafkatest.Cluster
	authority, client *kafkatest.Identity
	kdc               *kafkatest.KDC
	tokens            *kafkatest.TokenServer
	// unreachable is what tunnelListener advertises.
	unreachable string
}

func startSecured(t *testing.T) *secured {
	s := &secured{
		authority: kafkatest.NewAuthority(t, "Test CA"),
		kdc:       kafkatest.NewKDC(t),
		tokens:    kafkatest.NewTokenServer(t, clientSecret, map[string]time.Duration{"app": time.Hour, briefClient: briefLifetime}),
	}
	s.client = s.authority.Issue(t, "app")
	server := s.authority.Issue(t, "broker")

	// The port stays taken until the broker has chosen its own.
	reserved, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer reserved.Close()
	s.unreachable = reserved.Addr().String()
	_, unreachablePort, err := net.SplitHostPort(s.unreachable)
	must(t, err)

	var scramUsers []string
	for _, mechanism := range []string{"SCRAM-SHA-256", "SCRAM-SHA-512"} {
		scramUsers = append(scramUsers, "--add-scram", fmt.Sprintf("%s=[name=app,password=%s]", mechanism, userPassword))
	}
	brieflyValid := saslProperties()
	for _, mechanism := range []string{"oauthbearer", "scram-sha-512"} {
		brieflyValid[mechanism+".connections.max.reauth.ms"] = fmt.Sprint(reauthPeriod.Milliseconds())
	}
	s.cluster = kafkatest.New(t, kafkatest.Options{
		FormatArgs: scramUsers,
		JavaFlags: []string{
			"-Djava.security.krb5.conf=" + s.kdc.Config,
			"-Dorg.apache.kafka.sasl.oauthbearer.allowed.urls=" + s.tokens.KeysURL,
			"-Dorg.slf4j.simpleLogger.log.org.apache.kafka.common.network.Selector=debug", // tells of re-authentication
		},
		Properties: map[string]string{
			"authorizer.class.name":               "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
			"super.users":                         "User:ANONYMOUS",
			"num.network.threads":                 "1",
			"ssl.keystore.type":                   "PEM",
			"ssl.keystore.key":                    readFile(t, server.KeyFile),
			"ssl.keystore.certificate.chain":      readFile(t, server.CertFile),
			"ssl.truststore.type":                 "PEM",
			"ssl.truststore.location":             s.authority.CertFile,
			"ssl.principal.mapping.rules":         "RULE:^CN=(.*)$/$1/",
			"sasl.kerberos.service.name":          "kafka",
			"sasl.oauthbearer.jwks.endpoint.url":  s.tokens.KeysURL,
			"sasl.oauthbearer.expected.audience":  kafkatest.TokenAudience,
			"sasl.oauthbearer.expected.issuer":    kafkatest.TokenIssuer,
			"sasl.oauthbearer.clock.skew.seconds": "0",
		},
		Listeners: []kafkatest.Listener{
			{Name: tlsListener, Protocol: "SSL"},
			{Name: mutualListener, Protocol: "SSL", Properties: map[string]string{"ssl.client.auth": "required"}},
			{Name: saslListener, Protocol: "SASL_SSL", Properties: saslProperties()},
			{Name: reauthListener, Protocol: "SASL_SSL", Properties: brieflyValid},
			{Name: tunnelListener, Protocol: "PLAINTEXT", AdvertisedPort: unreachablePort},
			{Name: kerberosListener, Protocol: "SASL_PLAINTEXT", AdvertisedHost: "localhost", Properties: map[string]string{
				"sasl.enabled.mechanisms":        "GSSAPI,SCRAM-SHA-512",
				"scram-sha-512.sasl.jaas.config": scramModule + " required;",
				"gssapi.sasl.jaas.config": fmt.Sprintf(`%s required useKeyTab=true storeKey=true keyTab=%q principal="kafka/localhost@%s";`,
					kerberosModule, s.kdc.Keytab(t, "kafka/localhost"), kafkatest.Realm),
			}},
		},
	})
	return s
}

func saslProperties() map[string]string {
	return map[string]string{
		"sasl.enabled.mechanisms":                        "PLAIN,SCRAM-SHA-256,SCRAM-SHA-512,OAUTHBEARER",
		"plain.sasl.jaas.config":                         fmt.Sprintf(`%s required user_app=%[2]q user_reader=%[2]q user_stranger=%[2]q;`, plainModule, userPassword),
		"scram-sha-256.sasl.jaas.config":                 scramModule + " required;",
		"scram-sha-512.sasl.jaas.config":                 scramModule + " required;",
		"oauthbearer.sasl.jaas.config":                   oauthModule + " required;",
		"oauthbearer.sasl.server.callback.handler.class": "org.apache.kafka.common.security.oauthbearer.OAuthBearerValidatorCallbackHandler",
	}
}

// address spells a listener's host as the listener advertises it.
func (s *secured) address(listener string) string {
	address := s.cluster.Broker(1).Listener(listener)
	if listener == kerberosListener {
		return byName(address)
	}
	return address
}

// byName uses the name that the Kerberos service has, and the broker's certificate lacks.
func byName(address string) string { return strings.Replace(address, "127.0.0.1", "localhost", 1) }

// topicFor creates a topic that one named user may write to.
func (s *secured) topicFor(t *testing.T, user string, partitions int) topic {
	t.Helper()
	to := missingTopicOn(t, s.cluster).create(t, partitions, nil)
	must(t, s.cluster.Allow(user, kadm.OpWrite, to.name))
	return to
}

// kfeed runs a command verbosely on the line "kfeed", and checks that it shows no secret.
func (s *secured) kfeed(t *testing.T, args ...string) result {
	t.Helper()
	cmd := command(t, binary, append(args, "-v")...)
	cmd.Env = append(cmd.Env, "KRB5_CONFIG="+s.kdc.Config)
	r := runToEnd(t, cmd, "kfeed\n")
	s.wantNoSecret(t, r)
	return r
}

func (s *secured) wantNoSecret(t *testing.T, r result) {
	t.Helper()
	keyLines := strings.Split(readFile(t, s.client.KeyFile), "\n")
	secrets := []string{secretMark, keyLines[len(keyLines)/2], base64.StdEncoding.EncodeToString([]byte("app:" + clientSecret))}
	for _, token := range append(s.tokens.Issued("app"), s.tokens.Issued(briefClient)...) {
		secrets = append(secrets, token[strings.LastIndex(token, ".")+1:])
	}
	for _, secret := range secrets {
		if strings.Contains(r.stdout+r.stderr, secret) {
			t.Errorf("the output shows %q:\n%s", secret, excerpt(r.stdout+r.stderr))
		}
	}
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, err)
	return string(content)
}
