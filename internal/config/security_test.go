package config

import (
	"fmt"
	"strings"
	"testing"

	"kfeed/internal/problem"
)

// wantOnly fails unless there is just one problem, with want in it, or none for an empty want.
func wantOnly(t *testing.T, problems []*problem.Error, want string) {
	t.Helper()
	if got := spell(problems); len(problems) != min(len(want), 1) || !strings.Contains(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestProtocol(t *testing.T) {
	for _, test := range []struct {
		line               string
		tls                bool
		mechanism, warning string
	}{
		{"--tls", true, "", ""},
		{"--tls-ca ca.pem", true, "", ""},
		{"-b SSL://a:1", true, "", ""},
		{"--tls-insecure", true, "", "not verified"},
		{"--tls-insecure=false", false, "", ""},
		{"--tls -X enable.ssl.certificate.verification=false", true, "", "not verified"},
		{"--tls -X ssl.endpoint.identification.algorithm=", true, "", "host name"},
		{"--sasl plain --username u", true, "PLAIN", ""},
		{"--sasl SCRAM_SHA_512 --username u --tls=false", false, "SCRAM-SHA-512", ""},
		{"--sasl aws-msk-iam -X security.protocol=sasl_plaintext", false, "AWS_MSK_IAM", ""},
		{"--sasl gssapi -X security.protocol=PLAINTEXT", false, "GSSAPI", "not encrypted"},
		{"-X security.protocol=SSL -X sasl.mechanisms=PLAIN", true, "", "has no effect"},
		{"-X security.protocol=SASL_SSL -X sasl.kerberos.service.name=kafka", true, "GSSAPI", ""},
		{"KFEED_PASSWORD=p", false, "", "KFEED_PASSWORD has no effect"},
		{"-X schema.registry.ssl.truststore.location=a.jks", false, "", ""},
	} {
		t.Run(test.line, func(t *testing.T) {
			c, err := load(t, test.line)
			if err != nil {
				t.Fatal(err)
			}
			if s := c.Security; s.TLS.Enabled != test.tls || string(s.SASL.Mechanism) != test.mechanism {
				t.Errorf("got TLS %v and mechanism %q", s.TLS.Enabled, s.SASL.Mechanism)
			}
			wantOnly(t, c.Warnings, test.warning)
		})
	}
}

func TestSecurityRefusals(t *testing.T) {
	for line, want := range map[string]string{
		"--tls -X security.protocol=PLAINTEXT": "give one of them",
		"--tls=false --tls-ca a":               "--tls-ca cannot act",
		"--registry http://a --registry-ca a":  "--registry-ca cannot act",
		"--tls-key k":                          "needs a certificate",
		"--username u":                         "--username cannot act",
		"--sasl plain":                         "needs a user name",
		"--sasl plian":                         "did you mean plain?",
		"--sasl oauthbearer":                   "where tokens come from",
		"--sasl oauthbearer -X sasl.oauthbearer.token.endpoint.url=https://a": "needs client credentials",
		"--sasl plain --username u --password-file absent":                    "--password-file: open absent",
		"-X security.protocol=SASL_SSL":                                       "no mechanism is named",
		"-X ssl.ca.location=a -X ssl.ca.pem=b":                                "contradict",
		"-X ssl.enabled.protocols=TLSv1,TLSv1.1":                              "no version of TLS",
		"-X sasl.login.callback.handler.class=my.Own":                         "cannot run Java",
		"--broker-map a:1":                                                    "not two addresses",
		"--broker-map a=b --broker-map a=c":                                   "leads to both",
	} {
		t.Run(line, func(t *testing.T) {
			_, err := load(t, line)
			wantOnly(t, problem.Split(err), want)
		})
	}
}

func TestBrokerMap(t *testing.T) {
	c, err := load(t, "--broker-map a:9092=x:2,b=y --broker-map [::1]=z:3")
	if got := fmt.Sprint(c.BrokerMap); err != nil || got != "map[[::1]:z:3 a:9092:x:2 b:y]" {
		t.Error(got, err)
	}
}

func TestLoginModules(t *testing.T) {
	const endpoint = "-Xsasl.oauthbearer.token.endpoint.url="
	for _, test := range []struct{ entry, flag, want string }{
		{`org.apache.kafka.common.security.plain.PlainLoginModule required username='$Conn' password=" a;b$\"c\\ ";`, "", `PLAIN $Conn  a;b$"c\ `},
		{`kafkashaded.org.apache.kafka.common.security.scram.ScramLoginModule Required username = u password=p==`, "--sasl=scram-sha-256", "SCRAM-SHA-256 u p=="},
		{`"PlainLoginModule required username="u" password="\101\t";"`, "--username=other", "PLAIN other A\t"},
		{`OAuthBearerLoginModule required clientId="i" clientSecret='s' scope="a b" extension_logicalCluster="lkc" ssl.truststore.location="t.jks";`,
			endpoint + "https://a", "OAUTHBEARER i s a b map[logicalCluster:lkc] t.jks"},
		{`OAuthBearerLoginModule required ;`, endpoint + "file:///run/token", "OAUTHBEARER /run/token"},
		{`com.sun.security.auth.module.Krb5LoginModule required useKeyTab=true storeKey=true keyTab="/k" principal="u@R";`, "", "GSSAPI /k u@R"},
		{`Krb5LoginModule required useKeyTab=false useTicketCache=true keyTab="/k";`, "", "GSSAPI"},
		{`software.amazon.msk.auth.iam.IAMLoginModule required awsProfileName="p" awsRoleArn="arn:aws:iam::1:role/r";`, "", "AWS_MSK_IAM p arn:aws:iam::1:role/r"},
	} {
		t.Run(test.want, func(t *testing.T) {
			c, err := loadArgs(t, nil, append(strings.Fields(test.flag), "-X", "sasl.jaas.config="+test.entry))
			if err != nil || len(c.Warnings) > 0 {
				t.Fatal(err, c.Warnings)
			}
			s := c.Security.SASL
			got := string(s.Mechanism)
			for _, part := range []string{
				s.Username, s.Password.Reveal(), s.OAuth.ClientID, s.OAuth.ClientSecret.Reveal(), s.OAuth.Scope, fmt.Sprint(s.OAuth.Extensions),
				s.OAuth.TLS.CA.Path, s.OAuth.TokenFile.Path, s.Kerberos.Keytab.Path, s.Kerberos.Principal, s.AWS.Profile, s.AWS.RoleARN,
			} {
				if part != "" && part != "map[]" {
					got += " " + part
				}
			}
			if got != test.want {
				t.Errorf("got %q", got)
			}
		})
	}
}

// Any text is read or refused, and a password comes back exactly and is never shown.
func FuzzJAAS(f *testing.F) {
	for _, seed := range []string{"", `a;b$"c\`, `M required a='b' c=d;`, `"M optional a="\7\n`, "M required ; N required;"} {
		f.Add(seed)
	}
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`)
	f.Fuzz(func(t *testing.T, text string) {
		for _, broken := range []string{text, `M required password="hunter2` + text} {
			if _, p := parseJAAS(broken); p != nil && strings.Contains(p.Message+p.Hint, "hunter2") {
				t.Fatal(p)
			}
		}
		l, p := parseJAAS(`a.M required password="` + quote.Replace(text) + `";`)
		if p != nil || len(l.options) != 1 || l.options[0].value.Reveal() != text {
			t.Fatalf("%q did not come back: %v", text, p)
		}
	})
}
