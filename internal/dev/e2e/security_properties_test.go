//go:build kafka

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"kfeed/internal/dev/kafkatest"
)

// A login is a properties file, the listener that takes it, and the user that
// the broker must then see.
type login struct {
	name, listener, user, properties string
}

// anonymous is who a client is without SASL or a certificate.
const anonymous = "ANONYMOUS"

func joinLines(lines ...string) string { return strings.Join(lines, "\n") + "\n" }

func trusting(protocol string, authority *kafkatest.Identity) string {
	return joinLines("security.protocol="+protocol, "ssl.truststore.type=PEM", "ssl.truststore.location="+authority.CertFile)
}

func withPassword(mechanism, user, password string) string {
	module := scramModule
	if mechanism == "PLAIN" {
		module = plainModule
	}
	return joinLines("sasl.mechanism="+mechanism, fmt.Sprintf("sasl.jaas.config=%s required username=%q password=%q;", module, user, password))
}

func (s *secured) withOAuth(lines ...string) string {
	return trusting("SASL_SSL", s.authority) + joinLines(
		"sasl.mechanism=OAUTHBEARER",
		"sasl.oauthbearer.token.endpoint.url="+s.tokens.TokenURL,
		"sasl.login.callback.handler.class=org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginCallbackHandler",
	) + joinLines(lines...)
}

func oauthJAAS(client, secret string) string {
	return fmt.Sprintf(`sasl.jaas.config=%s required clientId=%q clientSecret=%q scope="produce";`, oauthModule, client, secret)
}

func (s *secured) javaTLSLogins(t *testing.T) []login {
	store := func(kind, storeType, path string) string {
		return joinLines("ssl."+kind+".type="+storeType, "ssl."+kind+".location="+path, "ssl."+kind+".password="+storePassword)
	}
	pemFile := func(keyFile string) string {
		both := writeFile(t, "client.pem", readFile(t, keyFile)+readFile(t, s.client.CertFile))
		return trusting("SSL", s.authority) + joinLines("ssl.keystore.type=PEM", "ssl.keystore.location="+both)
	}
	inline := func(path, lineBreak string) string {
		return strings.ReplaceAll(strings.TrimSpace(readFile(t, path)), "\n", lineBreak)
	}
	inlinePEM := func(keyFile, lineBreak string) string {
		return joinLines("security.protocol=SSL", "ssl.truststore.type=PEM", "ssl.keystore.type=PEM",
			"ssl.truststore.certificates="+inline(s.authority.CertFile, lineBreak),
			"ssl.keystore.certificate.chain="+inline(s.client.CertFile, lineBreak),
			"ssl.keystore.key="+inline(keyFile, lineBreak))
	}
	const ssl, unlockKey = "security.protocol=SSL\n", "ssl.key.password=" + keyPassword + "\n"
	jksTrust := ssl + store("truststore", "JKS", s.authority.TrustStore(t, "JKS", storePassword))
	jks := jksTrust + store("keystore", "JKS", s.client.KeyStore(t, "JKS", storePassword, keyPassword)) + unlockKey
	pkcs12 := ssl + store("truststore", "PKCS12", s.authority.TrustStore(t, "PKCS12", storePassword)) +
		store("keystore", "PKCS12", s.client.KeyStore(t, "PKCS12", storePassword, storePassword))
	encrypted := s.client.EncryptedKey(t, kafkatest.TripleDES, keyPassword)
	return []login{
		{"TLS", tlsListener, anonymous, trusting("SSL", s.authority)},
		{"TLS with a JKS store and no password", tlsListener, anonymous, strings.Replace(jksTrust, "ssl.truststore.password", "#", 1)},
		{"JKS", mutualListener, "app", jks},
		{"PKCS12", mutualListener, "app", pkcs12},
		// keytool writes PKCS12 whatever the file is called, and Java reads it as the default type.
		{"PKCS12 called JKS", mutualListener, "app", strings.ReplaceAll(pkcs12, "type=PKCS12", "type=JKS")},
		{"PEM file", mutualListener, "app", pemFile(s.client.KeyFile)},
		{"PEM file with an encrypted key", mutualListener, "app", pemFile(encrypted) + unlockKey},
		{"inline PEM", mutualListener, "app", inlinePEM(s.client.KeyFile, `\n`)},
		// Continued lines reach the client with spaces where PEM has line breaks.
		{"inline PEM continued with an encrypted key", mutualListener, "app", inlinePEM(encrypted, " \\\n  ") + unlockKey},
	}
}

func (s *secured) javaSASLLogins(t *testing.T) []login {
	overTLS := trusting("SASL_SSL", s.authority)
	continued := func(mechanism, quote string) string {
		return strings.ReplaceAll(overTLS+joinLines(
			"sasl.mechanism="+mechanism,
			"sasl.jaas.config="+scramModule+` required \`,
			"    username="+quote+"app"+quote+` \`,
			"\tpassword="+quote+userPassword+quote+";",
		), "\n", "\r\n")
	}
	kerberos := func(options string, args ...any) string {
		return joinLines("security.protocol=SASL_PLAINTEXT", "sasl.mechanism=GSSAPI", "sasl.kerberos.service.name=kafka",
			"sasl.jaas.config="+kerberosModule+" required "+fmt.Sprintf(options, args...)+";")
	}
	return []login{
		{"PLAIN", saslListener, "app", overTLS + withPassword("PLAIN", "app", userPassword)},
		{"SCRAM-SHA-256", saslListener, "app", continued("SCRAM-SHA-256", `"`)},
		{"SCRAM-SHA-512", saslListener, "app", continued("SCRAM-SHA-512", `'`)},
		{"SCRAM without TLS", kerberosListener, "app", "security.protocol=SASL_PLAINTEXT\n" + withPassword("SCRAM-SHA-512", "app", userPassword)},
		{"OAUTHBEARER", saslListener, "app", s.withOAuth(oauthJAAS("app", clientSecret))},
		{"OAUTHBEARER as Kafka 4 spells it", saslListener, "app", s.withOAuth(
			"sasl.jaas.config="+oauthModule+" required;",
			"sasl.oauthbearer.client.credentials.client.id=app",
			"sasl.oauthbearer.client.credentials.client.secret="+clientSecret)},
		{"GSSAPI with a keytab", kerberosListener, "robot",
			kerberos(`useKeyTab=true storeKey=true keyTab=%q principal="robot@%s"`, s.kdc.Keytab(t, "robot"), kafkatest.Realm)},
		{"GSSAPI with a ticket cache", kerberosListener, "person",
			kerberos("useTicketCache=true ticketCache=%q", s.kdc.TicketCache(t, "person"))},
	}
}

func (s *secured) librdkafkaLogins(t *testing.T) []login {
	trust := "ssl.ca.location=" + s.authority.CertFile
	return []login{
		{"mutual TLS with an encrypted key", mutualListener, "app", joinLines("security.protocol=ssl", trust,
			"ssl.certificate.location="+s.client.CertFile,
			"ssl.key.location="+s.client.EncryptedKey(t, kafkatest.AES, keyPassword),
			"ssl.key.password="+keyPassword)},
		// Not SCRAM: Kafka 4 refuses the nonce that Debian's librdkafka sends.
		{"PLAIN", saslListener, "app", joinLines("security.protocol=sasl_ssl", trust,
			"sasl.mechanisms=PLAIN", "sasl.username=app", "sasl.password="+userPassword)},
	}
}
