package cluster

import (
	"context"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"kfeed/internal/problem"
)

// An IDUse says whether a producer has claimed a transactional ID. Brokers forget
// one that has been idle for transactional.id.expiration.ms.
type IDUse uint8

// What a cluster may say of an ID.
const (
	UseUnknown IDUse = iota // it is older than Kafka 3.0, or refuses to say
	Unused
	Used
)

// DescribeID asks about a transactional ID without claiming it.
func (c *Client) DescribeID(ctx context.Context, id string) (use IDUse, _ *problem.Error) {
	err := c.Persist(ctx, func(ctx context.Context) *problem.Error {
		versions, err := c.apiVersions(ctx)
		if err != nil || !offers(versions, kmsg.DescribeTransactions, 0) {
			return err
		}
		req := &kmsg.DescribeTransactionsRequest{TransactionalIDs: []string{id}}
		reply := askCoordinator(ctx, c, transactionRole(id), req, anyVersion, func(resp *kmsg.DescribeTransactionsResponse, r *Reply) {
			for _, state := range resp.TransactionStates {
				switch state.ErrorCode {
				case 0:
					use = Used
				case kerr.TransactionalIDNotFound.Code:
					use = Unused
				default:
					r.Code = state.ErrorCode
				}
			}
		})
		if reply.Code != 0 {
			return CodeProblem("cannot describe "+transactionRole(id).String(), reply.Code, "")
		}
		return reply.Lost
	})
	if err != nil && !err.Retriable {
		c.options.Trace("%s", err.Message) // if it matters, claiming the ID fails too
		return UseUnknown, nil
	}
	return use, err
}

// EarlierUse is what the claim itself has shown: an ID's first epoch is 0.
func (t *Transactor) EarlierUse() IDUse {
	if t.Epoch > 0 {
		return Used
	}
	return Unused
}

func (c *Client) apiVersions(ctx context.Context) (*kmsg.ApiVersionsResponse, *problem.Error) {
	resp, failed := askAny[*kmsg.ApiVersionsResponse](ctx, c, func() kmsg.Request {
		return &kmsg.ApiVersionsRequest{ClientSoftwareName: "kfeed", ClientSoftwareVersion: "1"}
	})
	if failed != nil {
		return nil, c.explainAll(failed)
	}
	return resp, nil
}

func offers(versions *kmsg.ApiVersionsResponse, key kmsg.Key, version int16) bool {
	return slices.ContainsFunc(versions.ApiKeys, func(k kmsg.ApiVersionsResponseApiKey) bool {
		return k.ApiKey == key.Int16() && k.MaxVersion >= version
	})
}
