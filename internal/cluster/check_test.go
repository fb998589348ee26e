package cluster

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"

	"kfeed/internal/credentials"
	"kfeed/internal/dev/certtest"
)

func checkFake(t *testing.T, security credentials.Options, options ...kfake.Opt) []Step {
	fake, err := kfake.NewCluster(append(options, kfake.NumBrokers(1))...)
	if err != nil {
		t.Fatal(err)
	}
	defer fake.Close()
	const patience = time.Minute
	client, failure := New(Options{
		Brokers: fake.ListenAddrs(), Security: security, Trace: func(string, ...any) {},
		ConnectTimeout: patience, DialTimeout: patience, RequestTimeout: patience, IdleTimeout: patience,
	})
	if failure != nil {
		t.Fatal(failure)
	}
	defer client.Close()
	return client.Check(t.Context(), fake.ListenAddrs()[0])
}

func TestAVersionIsNamedOnlyIfItIsExact(t *testing.T) {
	steps := checkFake(t, credentials.Options{})
	if last := steps[len(steps)-1]; last.Detail != "answers like Kafka" {
		t.Errorf("got %+v", last)
	}
}

func TestAMissingClientCertificateFailsTheTLSStage(t *testing.T) {
	root := certtest.NewAuthority("root")
	trust := credentials.TLS{Enabled: true, CA: credentials.File{Path: certtest.Write(t, root.ChainPEM())}}
	steps := checkFake(t, credentials.Options{TLS: trust}, kfake.TLS(root.Issue("broker", "127.0.0.1").Server(root)))
	if last := steps[len(steps)-1]; len(steps) != 3 || last.Stage != StageTLS || !strings.Contains(fmt.Sprint(last.Problem), "requires a TLS client certificate") {
		t.Errorf("got %+v", steps)
	}
}
