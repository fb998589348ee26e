//go:build unix

package cmd

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"kfeed/internal/dev/certtest"
)

// startGuarded starts a broker that takes any mechanism of one message, and lets
// judge decide on it. A refusal tactlessly quotes the message.
func startGuarded(t *testing.T, session time.Duration, judge func(message []byte) *kerr.Error) (*kfake.Cluster, string) {
	cluster, address := startFake(t)
	cluster.ControlKey(kmsg.SASLHandshake.Int16(), func(req kmsg.Request) (kmsg.Response, error, bool) {
		cluster.KeepControl()
		return req.ResponseKind(), nil, true
	})
	cluster.ControlKey(kmsg.SASLAuthenticate.Int16(), func(req kmsg.Request) (kmsg.Response, error, bool) {
		cluster.KeepControl()
		message := req.(*kmsg.SASLAuthenticateRequest).SASLAuthBytes
		resp := req.ResponseKind().(*kmsg.SASLAuthenticateResponse)
		resp.SessionLifetimeMillis = session.Milliseconds()
		if err := judge(message); err != nil {
			resp.ErrorCode, resp.ErrorMessage = err.Code, new("not "+string(message))
		}
		return resp, nil, true
	})
	return cluster, address
}

// shortSession has kgo log in again every tenth of a second.
const shortSession = 1100 * time.Millisecond

// feedUntil writes lines until done, and returns how many.
func (p *process) feedUntil(what string, done func() bool) (lines int) {
	await(p.t, what, func() bool {
		_, _ = p.stdin.WriteString(numbered(lines+1, lines+50)) // the process may have ended
		lines += 50
		return done()
	})
	return lines
}

func TestALoadOutlivesItsTokensAndAnOutageOfTheirServer(t *testing.T) {
	t.Parallel()
	var requests atomic.Int64
	tokens := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		id, secret, _ := r.BasicAuth()
		w.Header().Set("Content-Type", "application/json")
		switch n := requests.Add(1); {
		case id != "app" || secret != secretMark || r.FormValue("scope") != "write" || r.FormValue("grant_type") != "client_credentials":
			w.WriteHeader(http.StatusUnauthorized)
		case n >= 4 && n <= 6:
			w.WriteHeader(http.StatusServiceUnavailable)
		default:
			fmt.Fprintf(w, `{"access_token": "%s-%d"}`, secretMark, n)
		}
	}))
	defer tokens.Close()
	var seen sync.Map
	shape := regexp.MustCompile("^n,,\x01auth=Bearer " + secretMark + `-(\d+)` + "\x01cluster=one\x01\x01$")
	cluster, address := startGuarded(t, shortSession, func(message []byte) *kerr.Error {
		match := shape.FindSubmatch(message)
		if match == nil {
			return kerr.SaslAuthenticationFailed
		}
		seen.Store(string(match[1]), true)
		return nil
	})
	settings := func(secret string) []string {
		return strings.Fields(strings.ReplaceAll("--tls=false --sasl oauthbearer @token.endpoint.url="+tokens.URL+
			" @client.id=app @client.secret="+secret+" @scope=write @extensions=cluster=one", "@", "-X sasl.oauthbearer."))
	}
	p := newSecured(t, address, settings(secretMark)...).start()
	lines := p.feedUntil("a late token", func() bool { _, ok := seen.Load("10"); return ok })
	p.stdin.Close()
	p.expectExit(0)
	if stored := cluster.PartitionInfo(testTopic, 0).HighWatermark; stored != int64(lines) {
		t.Errorf("%d of %d lines were stored", stored, lines)
	}

	p = newSecured(t, address, settings(secretMark+"x")...).load("a\n")
	p.expectExit(5)
	p.expectMessage(`token server .* refused client "app"`)
}

func TestARefusalInMidLoadIsBelievedOnlyIfItLasts(t *testing.T) {
	t.Parallel()
	var refusals atomic.Int64
	_, address := startGuarded(t, shortSession, func([]byte) *kerr.Error {
		if refusals.Add(-1) >= 0 {
			return kerr.SaslAuthenticationFailed
		}
		return nil
	})
	p := newSecured(t, address, "--tls=false", "--sasl", "plain", "--username", "alice", "-X", "sasl.password="+secretMark).start()
	p.write("a\n")
	p.awaitReceipts(1)
	refusals.Store(4)
	p.awaitReceipts(1 + p.feedUntil("a login after the refusals", func() bool { return refusals.Load() < 0 }))

	refusals.Store(1 << 30)
	p.feedUntil("a refusal", func() bool { return refusals.Load() < 1<<30 })
	p.expectExit(5)
	if p.says(`refused the password`) == 0 {
		t.Error("the cause was not named")
	}
}

// mskSignature follows AWS's description of Signature Version 4, without the SDK.
func mskSignature(fields map[string]string, secretKey, region string) string {
	query := url.Values{}
	for _, name := range strings.Fields("Action X-Amz-Algorithm X-Amz-Credential X-Amz-Date X-Amz-Expires X-Amz-Security-Token X-Amz-SignedHeaders") {
		if value, ok := fields[strings.ToLower(name)]; ok {
			query.Set(name, value)
		}
	}
	day, _, _ := strings.Cut(fields["x-amz-date"], "T")
	scope := []string{day, region, "kafka-cluster", "aws4_request"}
	request := fmt.Sprintf("GET\n/\n%s\nhost:%s\n\nhost\n%x", query.Encode(), fields["host"], sha256.Sum256(nil))
	toSign := fmt.Sprintf("AWS4-HMAC-SHA256\n%s\n%s\n%x", fields["x-amz-date"], strings.Join(scope, "/"), sha256.Sum256([]byte(request)))
	key := []byte("AWS4" + secretKey)
	for _, part := range append(scope, toSign) {
		mac := hmac.New(sha256.New, key)
		mac.Write([]byte(part))
		key = mac.Sum(nil)
	}
	return fmt.Sprintf("%x", key)
}

func TestMSKIAM(t *testing.T) {
	const named = "b-1.demo.c2.kafka.us-west-2.amazonaws.com"
	_, address := startGuarded(t, 0, func(message []byte) *kerr.Error {
		var fields map[string]string
		err := json.Unmarshal(message, &fields)
		region := cmp.Or(map[string]string{named: "us-west-2"}[fields["host"]], "eu-west-1")
		if err != nil || fields["version"] != "2020_10_22" || fields["action"] != "kafka-cluster:Connect" ||
			!strings.HasPrefix(fields["x-amz-credential"], "AKID/") || fields["x-amz-signature"] != mskSignature(fields, secretMark, region) {
			return kerr.SaslAuthenticationFailed
		}
		return nil
	})
	keys := "AWS_REGION=eu-west-1 AWS_ACCESS_KEY_ID=AKID AWS_SECRET_ACCESS_KEY=" + secretMark
	profile := certtest.Write(t, []byte("[profile work]\nregion=eu-west-1\naws_access_key_id=AKID\naws_secret_access_key="+secretMark))
	type login struct {
		env, args string
		exit      int
	}
	runTogether(t, map[string]login{
		"variables":          {keys, "", 0},
		"session token":      {keys + " AWS_SESSION_TOKEN=a+b/" + secretMark, "", 0},
		"profile":            {"AWS_CONFIG_FILE=" + profile, "-X sasl.aws.profile=work", 0},
		"region in the name": {keys, "--broker-map " + named + ":9098=" + address, 0},
		"wrong key":          {keys + "x", "", 5},
		"no such profile":    {keys, "-X sasl.aws.profile=none", 2},
	}, func(t *testing.T, c login) {
		bootstrap := address
		if strings.Contains(c.args, named) {
			bootstrap = named + ":9098"
		}
		p := newSecured(t, bootstrap, strings.Fields("--tls=false --sasl aws-msk-iam "+c.args)...)
		p.cmd.Env = append(p.cmd.Env, strings.Fields(c.env)...)
		p.load("a\n").expectExit(c.exit)
	})
}
