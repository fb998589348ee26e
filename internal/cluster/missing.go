package cluster

import (
	"context"
	"time"

	"kfeed/internal/problem"
	"kfeed/internal/suggest"
)

// A suggestion is worth only so much time, and so many comparisons.
const (
	listingPatience = 2 * time.Second
	maxListedTopics = 100_000
)

func noSuchTopic(name string) *problem.Error {
	return problem.New(problem.Refused, "topic %q %w", name, ErrNoSuchTopic).
		WithHint("check its name, or add --create-topic; kfeed never relies on auto.create.topics.enable")
}

// suggestTopic names the nearest topic too. It lists the cluster's topics only once.
func (c *Client) suggestTopic(ctx context.Context, name string) *problem.Error {
	c.listTopics.Do(func() {
		ctx, cancel := context.WithTimeout(ctx, listingPatience)
		defer cancel()
		if resp, failed := c.metadata(ctx, nil); failed == nil {
			for _, t := range resp.Topics[:min(len(resp.Topics), maxListedTopics)] {
				if !t.IsInternal {
					c.topicNames = append(c.topicNames, Text(t.Topic))
				}
			}
		}
	})
	if nearest, ok := suggest.Nearest(name, c.topicNames); ok && nearest != name {
		return noSuchTopic(name).WithHint("did you mean %q? If not, add --create-topic", nearest)
	}
	return noSuchTopic(name)
}
