package doctor

import (
	"context"
	"slices"
	"sync"

	"kfeed/internal/cluster"
	"kfeed/internal/credentials"
	"kfeed/internal/problem"
)

// maxParallel bounds the addresses that are being checked at once.
const maxParallel = 256

var stageNames = map[cluster.Stage]Name{
	cluster.StageLookup: Lookup, cluster.StageTCP: TCP, cluster.StageTLS: TLS, cluster.StageKafka: Kafka, cluster.StageSASL: SASL,
}

func inParallel[T any](items []T, check func(T) Endpoint) []Endpoint {
	endpoints := make([]Endpoint, len(items))
	slots := make(chan struct{}, maxParallel)
	var work sync.WaitGroup
	for i, item := range items {
		slots <- struct{}{}
		work.Go(func() {
			endpoints[i] = check(item)
			<-slots
		})
	}
	work.Wait()
	return endpoints
}

// connect checks one address, which advertiser named unless it is nil.
func (t Target) connect(ctx context.Context, address string, advertiser *cluster.Broker) Endpoint {
	e := Endpoint{Address: address}
	if advertiser != nil {
		e.ID = &advertiser.ID
	}
	for _, step := range t.Cluster.Check(ctx, address) {
		name := stageNames[step.Stage]
		switch {
		case step.Problem == nil:
			e.Checks = append(e.Checks, passed(name, "%s", step.Detail))
			continue
		case advertiser != nil && (name == Lookup || name == TCP):
			step.Problem = t.Cluster.BlameAdvertised(*advertiser, step.Problem)
		}
		e.Checks = append(append(e.Checks, failed(name, step.Problem)), skipped(t.stepsAfter(name)...)...)
	}
	return e
}

// stepsAfter lists the later steps that the settings call for.
func (t Target) stepsAfter(name Name) []Name {
	security := &t.Config.Security
	steps := []Name{Lookup, TCP, TLS, Kafka, SASL}
	return slices.DeleteFunc(steps[slices.Index(steps, name)+1:], func(step Name) bool {
		return step == TLS && !security.TLS.Enabled || step == SASL && security.SASL.Mechanism == credentials.NoSASL
	})
}

// excuseSpares makes a warning of a bootstrap address that is down, if another works.
func excuseSpares(bootstrap []Endpoint) {
	if !slices.ContainsFunc(bootstrap, Endpoint.usable) {
		return
	}
	for _, e := range bootstrap {
		for i, c := range e.Checks {
			if c.Status == Failed && c.kind == problem.Unreachable {
				e.Checks[i].Status = Warning
			}
		}
	}
}
