package config

import (
	"crypto/tls"
	"strings"
	"testing"

	"kfeed/internal/problem"
)

func TestCredentialsStayWithTheirServers(t *testing.T) {
	inFolder(t, map[string]string{
		"c":    "clusters: {prod: {bootstrap.servers: prod, schema.registry.url: 'https://prod'}}",
		"dev":  "bootstrap.servers=dev\nschema.registry.url=https://dev",
		"typo": "bootstrap.server=prod",
		"same": "bootstrap.servers=prod:9092",
	})
	for line, want := range map[string]string{
		"--config c --cluster prod -F dev":                  "dev:1 and --cluster name different brokers",
		"--config c --cluster prod -F dev -b dev":           "",
		"--config c --cluster prod -F same":                 "",
		"KFEED_PROPERTIES=dev -b prod":                      "--brokers and KFEED_PROPERTIES name different brokers",
		"-F typo":                                           "typo:1: the file has no bootstrap.servers",
		"-F typo -b prod":                                   "",
		"KFEED_PROPERTIES=dev -b dev":                       "",
		"KFEED_REGISTRY=http://x -F dev":                    "different registries",
		"KFEED_REGISTRY=http://x --config c --cluster prod": "different registries",
		"KFEED_REGISTRY=https://dev -F dev":                 "",
		"-F dev -b x --registry http://x":                   "",
	} {
		t.Run(line, func(t *testing.T) {
			_, err := load(t, line)
			wantOnly(t, problem.Split(err), want)
		})
	}
}

func TestBrokenLinesShowNoSecret(t *testing.T) {
	for _, text := range []string{
		"sasl.mechanism=PLAIN \\\nsasl.jaas.config=PlainLoginModule required username='u' password='top-sekrit';",
		"security.protocol=SASL_SSL sasl.password=top-sekrit",
		`client.id=a\nbasic.auth.user.info=u:top-sekrit`,
		"sasl.mechanism=PLAIN\nsasl.username=Endpoint=sb://a/;SharedAccessKey=top-sekrit",
		"ssl.key.password=\ntop-sekrit",
	} {
		inFolder(t, map[string]string{"p": text})
		c, err := load(t, "-F p")
		if said := spell(append(problem.Split(err), c.Warnings...)); said == "" || strings.Contains(said, "sekrit") {
			t.Errorf("%q gave %q", text, said)
		}
	}
}

func TestAVariableDoesNotTurnTLSOffInSilence(t *testing.T) {
	inFolder(t, map[string]string{"p": "security.protocol=SSL"})
	for line, want := range map[string]string{"KFEED_TLS=false -F p": "KFEED_TLS turns TLS off", "-F p --tls=false": ""} {
		c, _ := load(t, line)
		wantOnly(t, c.Warnings, want)
	}
}

func TestCredentialsWithoutBrokersWarn(t *testing.T) {
	inFolder(t, map[string]string{
		"c":     "default-cluster: dev\nclusters: {dev: {bootstrap.servers: dev}}",
		"login": "security.protocol=SASL_SSL\nsasl.mechanism=PLAIN\nsasl.username=u\nsasl.password=p",
		"tune":  "linger.ms=1",
	})
	for line, want := range map[string]string{
		"-F login":                          "so they go to localhost:9092, the default",
		"-F login --config c":               "so they go to dev:9092, the default cluster dev",
		"-F login --config c --cluster dev": "",
		"-F login -b prod":                  "",
		"KFEED_BROKERS=prod -F login":       "",
		"-F tune":                           "",
	} {
		t.Run(line, func(t *testing.T) {
			c, err := load(t, line)
			wantOnly(t, append(problem.Split(err), c.Warnings...), want)
		})
	}
}

func TestAnUnencryptedTokenEndpointWarns(t *testing.T) {
	const login = "--sasl oauthbearer -X sasl.oauthbearer.client.id=a -X sasl.oauthbearer.client.secret=b -X sasl.oauthbearer.token.endpoint.url="
	for url, want := range map[string]string{
		"http://idp/t": "goes to idp unencrypted", "https://idp/t": "", "http://localhost:1/t": "", "http://127.0.0.1/t": "", "http://[::1]/t": "",
	} {
		c, err := load(t, login+url)
		wantOnly(t, append(problem.Split(err), c.Warnings...), want)
	}
}

func TestEnabledProtocols(t *testing.T) {
	for list, want := range map[string]uint16{
		"TLSv1.3": tls.VersionTLS13, "tlsv1.3,": tls.VersionTLS13, "TLSv1.2,TLSv1.1": tls.VersionTLS12, "TLSv1.2,TLSv1.3": 0, "": 0,
	} {
		c, err := load(t, "--tls -X ssl.protocol=TLSv1.3 -X ssl.enabled.protocols="+list)
		if got := c.Security.TLS.OnlyVersion; err != nil || len(c.Warnings) > 0 || got != want {
			t.Errorf("%q gave %x, %v, %v", list, got, err, c.Warnings)
		}
	}
}

func TestTransactionNotes(t *testing.T) {
	inFolder(t, map[string]string{"p": "transactional.id=a"})
	for line, want := range map[string]string{"-F p": "p:1 only names the ID, and starts no transaction", "--transactional-id a": "read_committed"} {
		c, err := load(t, line)
		if notes := c.Notes(); err != nil || len(notes) != 1 || !strings.Contains(notes[0], want) {
			t.Errorf("%s gave %q, %v", line, notes, err)
		}
	}
}
