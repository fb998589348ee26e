//go:build unix

package cmd

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"flag"
	"fmt"
	"net"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"
	"github.com/twmb/franz-go/pkg/sasl/plain"

	"kfeed/internal/dev/certtest"
)

// lingeringFaults is how many requests still fail in the second run, which must outlast them.
const lingeringFaults = 2

// A hintBroker is the fake cluster of one case.
type hintBroker struct {
	connection []kgo.Opt
	recovering atomic.Bool
}

// startHintBroker starts a broker with the topic t, and sets KFEED_BROKERS and BROKER
// to its address. CLOSED refuses connections, and SILENT never answers.
func startHintBroker(ts *testscript.TestScript, _ bool, args []string) {
	flags := flag.NewFlagSet("broker", flag.ContinueOnError)
	var (
		partitions = flags.Int("partitions", 1, "of t")
		topicSet   = flags.String("config", "", "a setting of t, as NAME=VALUE")
		secure     = flags.String("tls", "", "valid, mutual, misnamed, expired or unfit; writes ca.pem, and the clients' files")
		login      = flags.Bool("sasl", false, "want PLAIN, from alice with the password in the file password")
		advertised = flags.String("advertise", "", "an address to claim")
		fault      = flags.String("fail", "", "a fault (see inject)")
		controller = flags.Bool("controller", false, "also start a node that takes no records, at CONTROLLER")
	)
	ts.Check(flags.Parse(args))
	listener := listenForCase(ts)
	address := listener.Addr().String()
	dial := (&net.Dialer{}).DialContext
	if *secure != "" {
		server, client := issueCertificates(ts, *secure)
		listener, dial = tls.NewListener(listener, server), (&tls.Dialer{Config: client}).DialContext
	}
	if *advertised != "" {
		listener = advertiser{listener, *advertised}
	}
	b := &hintBroker{connection: []kgo.Opt{kgo.SeedBrokers(address), kgo.DisableClientMetrics(),
		kgo.Dialer(func(ctx context.Context, network, _ string) (net.Conn, error) { return dial(ctx, network, address) })}}
	options := []kfake.Opt{kfake.NumBrokers(1), kfake.DefaultNumPartitions(1),
		kfake.ListenFn(func(string, string) (net.Listener, error) { return listener, nil })}
	if *login {
		options = append(options, kfake.EnableSASL(), kfake.Superuser("PLAIN", "alice", secretMark))
		b.connection = append(b.connection, kgo.SASL(plain.Auth{User: "alice", Pass: secretMark}.AsMechanism()))
		ts.Check(os.WriteFile(ts.MkAbs("password"), []byte(secretMark), 0o600))
	}
	cluster, err := kfake.NewCluster(options...)
	ts.Check(err)
	ts.Defer(cluster.Close)

	settings := map[string]*string{}
	if name, value, ok := strings.Cut(*topicSet, "="); ok {
		settings[name] = &value
	}
	b.administer(ts, func(admin *kadm.Client) {
		_, err := admin.CreateTopic(context.Background(), int32(*partitions), 1, settings, "t")
		ts.Check(err)
	})
	b.inject(ts, cluster, *fault)
	if *controller {
		versions := kversion.Stable()
		versions.SetMaxKeyVersion(kmsg.Produce.Int16(), -1)
		node, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.MaxVersions(versions))
		ts.Check(err)
		ts.Defer(node.Close)
		ts.Setenv("CONTROLLER", node.ListenAddrs()[0])
	}
	caseOf(ts).broker = b
	ts.Setenv("KFEED_BROKERS", address)
	ts.Setenv("BROKER", address)
	ts.Setenv("SILENT", listenForCase(ts).Addr().String())
	ts.Setenv("CLOSED", reservePort(ts))
}

func listenForCase(ts *testscript.TestScript) net.Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	ts.Check(err)
	ts.Defer(func() { listener.Close() })
	return listener
}

// reservePort binds a port and does not listen, so that no other test's server can get it.
func reservePort(ts *testscript.TestScript) string {
	socket, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
	ts.Check(err)
	ts.Defer(func() { _ = syscall.Close(socket) })
	ts.Check(syscall.Bind(socket, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}))
	bound, err := syscall.Getsockname(socket)
	ts.Check(err)
	return fmt.Sprintf("127.0.0.1:%d", bound.(*syscall.SockaddrInet4).Port)
}

func issueCertificates(ts *testscript.TestScript, kind string) (server, client *tls.Config) {
	root, stranger := certtest.NewAuthority("our root"), certtest.NewAuthority("other root").Issue("bob", "bob.test")
	host, alice := root.Issue("broker", "127.0.0.1"), root.Issue("alice", "alice.test")
	for name, text := range map[string][]byte{
		"ca.pem": root.ChainPEM(), "alice.crt": alice.ChainPEM(), "alice.key": alice.KeyPEM(""),
		"alice.pem": append(alice.ChainPEM(), alice.KeyPEM("")...), "stranger.pem": append(stranger.ChainPEM(), stranger.KeyPEM("")...),
	} {
		ts.Check(os.WriteFile(ts.MkAbs(name), text, 0o600))
	}
	client = &tls.Config{InsecureSkipVerify: true, Certificates: alice.Server().Certificates}
	switch kind {
	case "mutual":
		return host.Server(root), client
	case "unfit":
		server = host.Server()
		own := &server.Certificates[0]
		template, err := x509.ParseCertificate(own.Certificate[0])
		ts.Check(err)
		template.ExtraExtensions = []pkix.Extension{{Id: []int{1, 2, 3}, Critical: true}} // which no client knows
		own.Certificate[0], err = x509.CreateCertificate(rand.Reader, template, template, template.PublicKey, own.PrivateKey)
		ts.Check(err)
		return server, client
	case "misnamed":
		host = root.Issue("broker", "a.test")
	case "expired":
		host = root.IssueUntil(time.Now().Add(-time.Minute), "broker", "127.0.0.1")
	}
	return host.Server(), client
}

// inject makes requests fail all through the first run, and for a while in the second.
func (b *hintBroker) inject(ts *testscript.TestScript, cluster *kfake.Cluster, fault string) {
	left := lingeringFaults
	fails := func() bool {
		if b.recovering.Load() {
			left--
		}
		return left >= 0
	}
	refuseBatches := func(err *kerr.Error, when func(*kmsg.RecordBatch) bool) {
		cluster.ControlKey(kmsg.Produce.Int16(), func(req kmsg.Request) (kmsg.Response, error, bool) {
			cluster.KeepControl()
			topic := req.(*kmsg.ProduceRequest).Topics[0]
			var batch kmsg.RecordBatch
			if batch.ReadFrom(topic.Partitions[0].Records) != nil || !when(&batch) {
				return nil, nil, false
			}
			resp := req.ResponseKind().(*kmsg.ProduceResponse)
			resp.Topics = []kmsg.ProduceResponseTopic{{Topic: topic.Topic, TopicID: topic.TopicID,
				Partitions: []kmsg.ProduceResponseTopicPartition{{ErrorCode: err.Code, BaseOffset: -1}}}}
			return resp, nil, true
		})
	}
	hangUp := func(key kmsg.Key, when func(kmsg.Request) bool) {
		cluster.ControlKey(key.Int16(), func(req kmsg.Request) (kmsg.Response, error, bool) {
			cluster.KeepControl()
			return nil, net.ErrClosed, when(req)
		})
	}
	switch fault {
	case "":
	case "produce":
		refuseBatches(kerr.NotEnoughReplicas, func(*kmsg.RecordBatch) bool { return fails() })
	case "later-batches": // so that the closing line has to count
		refuseBatches(kerr.NotEnoughReplicas, func(batch *kmsg.RecordBatch) bool {
			return (b.recovering.Load() || batch.FirstSequence > 0 || batch.ProducerEpoch > 0) && fails()
		})
	case "old-times":
		refuseBatches(kerr.InvalidTimestamp, func(batch *kmsg.RecordBatch) bool {
			return time.Since(time.UnixMilli(batch.FirstTimestamp)) > time.Hour
		})
	case "commit":
		hangUp(kmsg.EndTxn, func(kmsg.Request) bool { return fails() })
	case "fetch":
		hangUp(kmsg.Fetch, func(kmsg.Request) bool { return fails() })
	case "producer-id":
		hangUp(kmsg.InitProducerID, func(kmsg.Request) bool { return !b.recovering.Load() })
	case "topic-u":
		hangUp(kmsg.Metadata, func(req kmsg.Request) bool {
			topics := req.(*kmsg.MetadataRequest).Topics
			return len(topics) == 1 && topics[0].Topic != nil && *topics[0].Topic == "u" && fails()
		})
	default:
		ts.Fatalf("no such fault: %s", fault)
	}
}

func (b *hintBroker) administer(ts *testscript.TestScript, act func(*kadm.Client)) {
	client, err := kgo.NewClient(b.connection...)
	ts.Check(err)
	defer client.Close()
	act(kadm.NewClient(client))
}

// records returns what is committed in every topic but those of positions and sources, whose names start with _, by topic and partition.
func (b *hintBroker) records(ts *testscript.TestScript) (all []*kgo.Record) {
	b.administer(ts, func(admin *kadm.Client) {
		topics, err := admin.ListTopics(context.Background())
		ts.Check(err)
		for _, topic := range topics.Names() {
			if !strings.HasPrefix(topic, "_") {
				all = append(all, committedRecords(ts, topic, slices.Clone(b.connection)...)...)
			}
		}
	})
	return all
}

// describeRecord writes [TOPIC/][KEY|]VALUE[@MILLIS][#PARTITION]. The topic t and a
// null key are left out, as are the last two parts unless the wanted records have them.
func describeRecord(r *kgo.Record, wanted string) string {
	show := func(b []byte) string {
		switch {
		case b == nil:
			return "null"
		case !utf8.Valid(b) || strings.ContainsFunc(string(b), unicode.IsControl):
			return "0x" + hexadecimal(b)
		default:
			return string(b)
		}
	}
	text := show(r.Value)
	if r.Key != nil {
		text = show(r.Key) + "|" + text
	}
	if r.Topic != "t" {
		text = r.Topic + "/" + text
	}
	if strings.Contains(wanted, "@") {
		text += fmt.Sprintf("@%d", r.Timestamp.UnixMilli())
	}
	if strings.Contains(wanted, "#") {
		text += fmt.Sprintf("#%d", r.Partition)
	}
	return text
}
