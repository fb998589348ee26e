package cluster

import (
	"cmp"
	"context"
	"sync"
	"time"

	"kfeed/internal/problem"
)

// suspectAfter is how long a silence must last to be looked into. A server that
// speaks another protocol often just waits for more.
const suspectAfter = time.Second

// diagnosed runs attempt, and also diagnose if that fails or is slow. What
// diagnose finds ends the attempt, and takes the place of its failure.
func diagnosed(ctx context.Context, attempt, diagnose func(context.Context) *problem.Error) *problem.Error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	finding := sync.OnceValue(func() *problem.Error { return diagnose(ctx) })
	suspicion := time.AfterFunc(suspectAfter, func() {
		if finding() != nil {
			cancel()
		}
	})
	defer suspicion.Stop()
	err := attempt(ctx)
	if err == nil {
		return nil
	}
	return cmp.Or(finding(), err)
}

// diagnoseBootstrap returns the lasting reason why no bootstrap address answers,
// or nil if it finds none.
func (c *Client) diagnoseBootstrap(ctx context.Context) *problem.Error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	results := make(chan *problem.Error, len(c.options.Brokers))
	for _, address := range c.options.Brokers {
		go func() {
			steps := c.Check(ctx, address)
			results <- steps[len(steps)-1].Problem
		}()
	}
	var found *problem.Error
	var enough <-chan time.Time
	passing := false
	for range c.options.Brokers {
		select {
		case err := <-results:
			if err == nil {
				return nil
			}
			if err.Retriable {
				passing = true
			} else if found == nil {
				found, enough = err, time.After(suspectAfter)
			}
		case <-enough:
			return found
		}
	}
	if passing && c.options.Patient && found != nil && found.Kind == problem.Unreachable {
		return nil // one of the others may yet come up
	}
	return found
}
