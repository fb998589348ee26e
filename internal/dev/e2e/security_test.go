//go:build kafka

package e2e

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"kfeed/internal/dev/kafkatest"
)

// TestSecurity runs alone, since its tokens and sessions last only seconds.
func TestSecurity(t *testing.T) {
	s := startSecured(t)
	t.Run("JavaProperties", s.testJavaProperties)
	t.Run("LibrdkafkaProperties", s.testLibrdkafkaProperties)
	t.Run("Diagnoses", s.testDiagnoses)
	t.Run("DeniedACL", s.testDeniedACL)
	t.Run("BrokerMap", s.testBrokerMap)
	t.Run("Reauthentication", s.testReauthentication)
}

func (s *secured) testJavaProperties(t *testing.T) {
	logins := slices.Concat(s.javaTLSLogins(t), s.javaSASLLogins(t))
	topics, files := make([]topic, len(logins)), make([]string, len(logins))
	javaArgs := []string{s.kdc.Config, s.tokens.TokenURL}
	for i, l := range logins {
		topics[i], files[i] = s.topicFor(t, l.user, 1), writeFile(t, "client.properties", l.properties)
		javaArgs = append(javaArgs, s.address(l.listener), topics[i].name, files[i])
	}
	kafkatest.RunJava(t, nil, "testdata/ConsoleProducers.java", javaArgs...)
	for i, l := range logins {
		t.Run(l.name, func(t *testing.T) {
			s.wantWriteAfter(t, "java", topics[i], "-b", s.address(l.listener), "-F", files[i])
		})
	}
}

func (s *secured) testLibrdkafkaProperties(t *testing.T) {
	for _, l := range s.librdkafkaLogins(t) {
		t.Run(l.name, func(t *testing.T) {
			to, address := s.topicFor(t, l.user, 1), s.address(l.listener)
			file := writeFile(t, "kcat.conf", "bootstrap.servers="+address+"\n"+l.properties)
			runToEnd(t, command(t, "kcat", "-P", "-t", to.name, "-b", address, "-F", file), "kcat\n").wantSuccess(t)
			s.wantWriteAfter(t, "kcat", to, "-b", address, "-F", file)
		})
	}
}

// wantWriteAfter checks that another client's record is there, that kfeed adds
// its own, and that doctor finds no fault and writes nothing.
func (s *secured) wantWriteAfter(t *testing.T, other string, to topic, args ...string) {
	t.Helper()
	to.wantValues(t, other)
	s.kfeed(t, append([]string{"produce", to.name}, args...)...).wantSuccess(t)
	s.doctor(t, to, args...).wantSuccess(t)
	to.wantValues(t, other, "kfeed")
}

func (to topic) wantValues(t *testing.T, want ...string) {
	t.Helper()
	all := to.readWithKcat(t)
	got := make([]string, len(all))
	for at, record := range all {
		got[at.Offset] = record.Value.Bytes
	}
	if !slices.Equal(got, want) {
		t.Fatalf("the topic holds %q, want %q", got, want)
	}
}

// Sessions and tokens both expire several times while records flow.
func (s *secured) testReauthentication(t *testing.T) {
	const renewals = 4
	for _, l := range []login{
		{"OAUTHBEARER", reauthListener, briefClient, s.withOAuth(oauthJAAS(briefClient, clientSecret))},
		{"SCRAM", reauthListener, "app", trusting("SASL_SSL", s.authority) + withPassword("SCRAM-SHA-512", "app", userPassword)},
	} {
		t.Run(l.name, func(t *testing.T) {
			to := s.topicFor(t, l.user, 3)
			before := s.reauthentications(t)
			run := to.start(t, s.address(l.listener), "-F", writeFile(t, "client.properties", l.properties), "-v")
			run.deliver(1)
			firstTokenExpiry := time.Now().Add(briefLifetime)
			run.feedDuring(20_000, func() {
				run.await(fmt.Sprint(renewals, " re-authentications"), func() bool {
					time.Sleep(100 * time.Millisecond) // each look reads the broker's whole log
					return s.reauthentications(t) >= before+renewals && time.Now().After(firstTokenExpiry)
				})
			})
			run.awaitReceipts(run.fed)
			// The next records find a session that expired while nothing was sent.
			time.Sleep(reauthPeriod + reauthPeriod/4)
			run.deliver(100)

			ended, _ := run.finishIn(to)
			s.wantNoSecret(t, ended)
			if tokens := len(s.tokens.Issued(briefClient)); l.user == briefClient && tokens < 2 {
				t.Errorf("%d tokens were fetched, want the first one replaced", tokens)
			}
		})
	}
}

// reauthentications counts the sessions that the broker has renewed on an open connection.
func (s *secured) reauthentications(t *testing.T) int {
	t.Helper()
	count, err := s.cluster.Broker(1).CountInLog("Successfully re-authenticated")
	must(t, err)
	return count
}
