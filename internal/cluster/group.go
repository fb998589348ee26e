package cluster

import (
	"cmp"
	"context"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"kfeed/internal/problem"
	"kfeed/internal/record"
)

// lastOffsetFetchOfOneGroup is also the first that can wait for transactions.
const lastOffsetFetchOfOneGroup = 7

// CommittedOffsets returns a group's offsets, once no transaction that may
// change them is open.
func (c *Client) CommittedOffsets(ctx context.Context, group string) (GroupOffsets, *problem.Error) {
	committed := GroupOffsets{Group: group, Offsets: map[record.TopicPartition]int64{}}
	return committed, c.Persist(ctx, func(ctx context.Context) *problem.Error {
		req := &kmsg.OffsetFetchRequest{Group: group, RequireStable: true}
		reply := askCoordinator(ctx, c, groupRole(group), req, lastOffsetFetchOfOneGroup, func(resp *kmsg.OffsetFetchResponse, r *Reply) {
			r.Code = resp.ErrorCode
			for _, topic := range resp.Topics {
				for _, p := range topic.Partitions {
					if r.Code = cmp.Or(r.Code, p.ErrorCode); p.Offset >= 0 {
						committed.Offsets[record.TopicPartition{Topic: topic.Topic, Partition: p.Partition}] = p.Offset
					}
				}
			}
		})
		if reply.Code != 0 && reply.Code != kerr.GroupIDNotFound.Code {
			return CodeProblem("cannot read the offsets of "+groupRole(group).String(), reply.Code, "")
		}
		return reply.Lost
	})
}
