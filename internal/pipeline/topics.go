package pipeline

import (
	"cmp"
	"context"
	"errors"
	"time"

	"kfeed/internal/cluster"
	"kfeed/internal/config"
	"kfeed/internal/problem"
	"kfeed/internal/record"
	"kfeed/internal/resume"
)

const (
	// maxTopics bounds the topics that the records of one run may name.
	maxTopics = 10_000
	// maxMissingTopics is lower, since each costs a wait, and so many mean that
	// the field holds something else.
	maxMissingTopics = 100
	// configPatience is how long a warning may hold up records.
	configPatience = 2 * time.Second
)

// A topic is what the run knows of one that records have named.
type topic struct {
	// refusal, unless nil, is why no record can go there.
	refusal *problem.Error
	// config is set before configured closes. It stays zero if it cannot be read.
	config     cluster.TopicConfig
	configured chan struct{}
	// ageChecked says that old timestamps need no more looking for.
	ageChecked bool
}

// openTopic makes a topic ready for records.
func (r *run) openTopic(ctx context.Context, name string) *problem.Error {
	if r.tracker != nil && name == r.Transactions.Resume.PositionTopic {
		return r.Transactions.Resume.TakesNoRecords()
	}
	layout, exists, err := r.findTopic(ctx, name)
	if err != nil {
		return err
	}
	if r.tracker != nil && !r.Offline {
		if err := r.tracker.Open(layout, exists); err != nil {
			r.advised.Store(true)
			return err
		}
	}
	if err := r.Partitioner.Check(name, int32(len(layout.Partitions))); err != nil {
		return problem.From(err)
	}
	if name == r.Topic && !r.DryRun {
		if err := r.client.ReachLeaders(ctx, layout); err != nil {
			return err
		}
	}
	t := &topic{configured: make(chan struct{})}
	r.topics[name] = t
	r.sink.AddTopic(layout)
	if !exists {
		close(t.configured)
		return nil
	}
	// Records do not wait for this, and the producer copes without it.
	go func() {
		defer close(t.configured)
		var err *problem.Error
		if t.config, err = r.client.TopicConfig(r.interrupted, name); err == nil {
			r.sink.Configure(name, t.config)
		} else if r.reading.Err() == nil {
			r.Console.Debugf("%s", err.Message)
		}
	}()
	// With acks=0 no broker tells of a refusal, so the settings are all there is to go by.
	if r.DryRun || r.Config.Acks == config.AcksNone {
		<-t.configured
	}
	return nil
}

// A foundTopic is the answer of findTopic.
type foundTopic struct {
	layout cluster.Topic
	exists bool
}

// findTopic returns a topic's layout. In a dry run, that may be imagined.
func (r *run) findTopic(ctx context.Context, name string) (_ cluster.Topic, exists bool, _ *problem.Error) {
	if r.target != nil && name == r.Topic {
		return r.target.layout, r.target.exists, nil
	}
	imagine := func() cluster.Topic {
		return cluster.Topic{Name: name, Partitions: make([]cluster.Partition, cmp.Or(r.Create.Partitions, 1))}
	}
	if r.Offline {
		return imagine(), false, nil
	}
	create := r.Create
	if r.DryRun {
		create = nil
	}
	layout, created, err := r.client.FindTopic(ctx, name, create)
	count := len(layout.Partitions)
	switch {
	case err != nil && r.Create != nil && errors.Is(err, cluster.ErrNoSuchTopic):
		if r.Create.Partitions == 0 {
			r.Console.Notef("topic %q would be created; give --partitions to see how records would spread", name)
		} else {
			r.Console.Notef("topic %q would be created with %d partitions", name, r.Create.Partitions)
		}
		return imagine(), false, nil
	case err != nil:
		return layout, false, err
	case created:
		r.Console.Notef("created topic %q with %d partitions", name, count)
	case r.Create != nil && r.Create.Partitions != 0 && int(r.Create.Partitions) != count:
		r.Console.Warnf("topic %q exists, and keeps its %d partitions", name, count)
	}
	return layout, true, nil
}

// openTopics opens the topics that records name, and rejects the records of
// those that cannot be. It returns how many records may go on, and why no more.
func (r *run) openTopics(records []record.Record) (int, *problem.Error) {
	var name string
	var t *topic
	for i := range records {
		rec := &records[i]
		if rec.Fate != record.Live {
			continue
		}
		if t == nil || rec.Topic != name {
			name = rec.Topic
			if r.topics[name] == nil {
				if err := r.openNamedTopic(name); err != nil {
					return i, err
				}
			}
			t = r.topics[name]
		}
		if t.refusal != nil {
			if rec.Reject(t.refusal); !r.Policy.keepsGoing() && !r.DryRun {
				return i + 1, nil // and no later topic is created for nothing
			}
		}
	}
	return len(records), nil
}

// openNamedTopic returns an error only if no other topic would fare better.
func (r *run) openNamedTopic(name string) *problem.Error {
	if len(r.topics) == maxTopics || r.missingTopics == maxMissingTopics {
		return problem.New(problem.Input, "the records name more than %d topics, or more than %d that cannot be used; the last is %.100q", maxTopics, maxMissingTopics, name).
			WithHint("check that the field holds a topic's name")
	}
	var err *problem.Error
	if invalid := cluster.CheckTopicName(name, problem.Input); invalid != nil {
		err = problem.From(invalid)
	} else {
		err = r.openTopic(r.reading, name)
	}
	switch {
	case err == nil:
	case errors.Is(err, resume.ErrTopicLost):
		return err
	case err.Kind == problem.Unreachable:
		return problem.New(problem.Expired, "cannot look up topic %q: %w", name, err).WithHint("check the cluster, or raise --connect-timeout")
	default:
		r.topics[name] = &topic{refusal: err}
		r.missingTopics++
	}
	return nil
}

// checkAge warns, once for each topic, of a record that the topic would soon delete.
func (r *run) checkAge(source string, rec *record.Record, now int64) {
	t := r.topics[rec.Topic]
	if t.ageChecked {
		return
	}
	select {
	case <-t.configured:
	default:
		select {
		case <-t.configured:
		case <-time.After(configPatience):
			t.ageChecked = true
			return
		}
	}
	retention := t.config.Retention
	if retention == 0 || t.config.LogAppendTime {
		t.ageChecked = true
	} else if now-rec.Timestamp > retention.Milliseconds() {
		t.ageChecked = true
		r.Console.Warning(problem.New(problem.Input, "the timestamp %s is older than the retention.ms of topic %q (%v), so Kafka may delete the record within minutes",
			time.UnixMilli(rec.Timestamp).UTC().Format(time.RFC3339), rec.Topic, retention).
			WithHint("raise retention.ms on the topic, or use --timestamp now, without --timestamp-field").At(record.Place(source, rec.Line)))
	}
}
