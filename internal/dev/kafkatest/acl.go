package kafkatest

import (
	"context"
	"fmt"

	"github.com/twmb/franz-go/pkg/kadm"
)

// Allow lets a user do one thing to a topic, and returns once a broker shows it.
func (c *Cluster) Allow(user string, operation kadm.ACLOperation, topic string) error {
	admin := kadm.NewClient(c.admin)
	acl := kadm.NewACLs().Allow("User:" + user).AllowHosts("*").Operations(operation).
		Topics(topic).ResourcePatternType(kadm.ACLPatternLiteral)
	responses, err := admin.CreateACLs(context.Background(), acl)
	if err == nil {
		err = responses[0].Err
	}
	if err != nil {
		return fmt.Errorf("allowing %s to %s topic %s: %w", user, operation, topic, err)
	}
	return c.await(func(ctx context.Context) error {
		found, err := admin.DescribeACLs(ctx, acl)
		if err == nil && len(found[0].Described) == 0 {
			err = fmt.Errorf("%s may not yet %s topic %s", user, operation, topic)
		}
		return err
	})
}
