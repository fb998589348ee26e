package cluster

import (
	"context"
	"math"
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"

	"kfeed/internal/problem"
)

// A Permission is the cluster's word on whether we may do something.
type Permission uint8

// The permissions. Brokers before Kafka 2.3 leave them Untold.
const (
	Untold Permission = iota
	Granted
	Withheld
)

// MayWrite asks whether the topic's ACLs let us write, and writes nothing.
func (c *Client) MayWrite(ctx context.Context, name string) (Permission, *problem.Error) {
	resp, failed := askAny[*kmsg.MetadataResponse](ctx, c, func() kmsg.Request {
		req := kmsg.NewPtrMetadataRequest()
		req.AllowAutoTopicCreation, req.IncludeTopicAuthorizedOperations = false, true
		req.Topics = []kmsg.MetadataRequestTopic{{Topic: &name}}
		return req
	})
	if failed != nil {
		return Untold, c.explainAll(failed)
	}
	// Whoever may see a topic may at least describe it, so 0 is no answer either.
	if len(resp.Topics) != 1 || slices.Contains([]int32{math.MinInt32, 0}, resp.Topics[0].AuthorizedOperations) {
		return Untold, nil
	}
	if resp.Topics[0].AuthorizedOperations&(1<<kmsg.ACLOperationWrite|1<<kmsg.ACLOperationAll) == 0 {
		return Withheld, nil
	}
	return Granted, nil
}
