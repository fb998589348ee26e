//go:build unix

package cmd

import (
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

func TestASettingThatTheBrokerRefusesIsNamedAndCanBeMended(t *testing.T) {
	t.Parallel()
	b := startBroker(t)
	b.ControlKey(kmsg.CreateTopics.Int16(), func(req kmsg.Request) (kmsg.Response, error, bool) {
		b.KeepControl()
		topic, resp := req.(*kmsg.CreateTopicsRequest).Topics[0], req.ResponseKind().(*kmsg.CreateTopicsResponse)
		resp.Topics = []kmsg.CreateTopicsResponseTopic{{Topic: topic.Topic, ErrorCode: kerr.InvalidConfig.Code, ErrorMessage: new("Not a number")}}
		return resp, nil, *topic.Configs[0].Value == "7d"
	})
	load := func(args ...string) *process {
		p := newProcess(t, b.addr)
		p.cmd.Args = append([]string{"kfeed", "produce", "new", "-b", b.addr, "--create-topic", "--topic-config"}, args...)
		return p.start()
	}
	for _, refused := range []*process{load("retention.ms=7d"), load("retention.ms=7d", "--dry-run")} {
		refused.expectExit(6)
		refused.expectMessage(`cannot create topic "new" with retention.ms=7d: INVALID_CONFIG \(Not a number\)`)
		refused.expectMessage("mend the --topic-config")
	}
	mended := newProcess(t, b.addr)
	mended.cmd.Args = []string{"kfeed", "produce", "new", "-b", b.addr, "--create-topic", "--topic-config", "retention.ms=604800000"}
	mended.load(numbered(1, 2)).expectExit(0)
}
