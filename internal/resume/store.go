package resume

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"kfeed/internal/cluster"
	"kfeed/internal/console"
	"kfeed/internal/problem"
)

// DefaultTopic keeps the positions of all jobs.
const DefaultTopic = "_kfeed_positions"

const (
	fetchBytes = 4 << 20
	fetchWait  = 500 * time.Millisecond
	// Another job's transaction is news after quietWait. By longestWait, a broker
	// with the default limit has aborted it.
	quietWait   = 2 * time.Second
	longestWait = 16 * time.Minute

	readCommitted = 1
	earliest      = -2
	latest        = -1
)

// topicConfigs has small segments, as only closed ones are compacted and every
// run reads the rest.
var topicConfigs = map[string]string{"cleanup.policy": "compact", "segment.bytes": "16777216"}

// replicas is asked for because the cluster's default is often 1, and a position
// that is lost has its job send everything again.
const replicas = 3

// A Store is the topic that keeps a job's position.
type Store struct {
	Job     *Job
	Client  *cluster.Client
	Console *console.Console
	Brokers []string
}

// Open returns the topic's layout, and creates it if it is missing and create is
// set. Otherwise a missing topic has no partitions.
func (s *Store) Open(ctx context.Context, create bool) (cluster.Topic, *problem.Error) {
	name := s.Job.PositionTopic
	var shape *cluster.NewTopic
	if create {
		shape = &cluster.NewTopic{Partitions: 1, ReplicationFactor: int16(min(len(s.Client.Brokers()), replicas)), Configs: topicConfigs}
	}
	layout, created, err := s.Client.FindTopic(ctx, name, shape)
	switch {
	case err != nil && errors.Is(err, cluster.ErrNoSuchTopic):
		return layout, nil
	case err != nil && err.Kind != problem.Unreachable:
		return layout, err.WithHint("--resume needs READ and WRITE on that topic; an administrator creates it with: kafka-topics.sh --bootstrap-server %s --create --topic %s --partitions 1 --replication-factor 3 --config cleanup.policy=compact",
			strings.Join(s.Brokers, ","), name)
	case err != nil:
		return layout, err
	case created:
		s.Console.Notef("created topic %q, which keeps the positions of --resume", name)
		return layout, nil
	}
	return layout, s.checkCleanup(ctx)
}

func (s *Store) checkCleanup(ctx context.Context) *problem.Error {
	name := s.Job.PositionTopic
	return s.Client.Persist(ctx, func(ctx context.Context) *problem.Error {
		config, err := s.Client.TopicConfig(ctx, name)
		switch {
		case err != nil && err.Kind == problem.Denied:
			s.Console.Debugf("%s; taking it to be compacted", err.Message)
			return nil
		case config.Deletes:
			return problem.New(problem.Refused, "topic %q deletes old records, and a job whose position is deleted would send everything again", name).
				WithHint("set cleanup.policy=compact on it, or name another with --position-topic")
		}
		return err
	})
}

// Read returns the last committed position, or nil. It is called after the job's
// transactional ID was claimed, so that no earlier run can still commit.
//
// A read_committed fetch stops at any open transaction, so an empty one is not
// the end: our position may lie behind another job's.
func (s *Store) Read(ctx context.Context) (value []byte, err *problem.Error) {
	var offset, end int64
	if err := s.atLeader(ctx, func(ctx context.Context, topic cluster.Topic) (err *problem.Error) {
		if offset, err = s.listOffset(ctx, topic, earliest); err == nil {
			end, err = s.listOffset(ctx, topic, latest)
		}
		return err
	}); err != nil {
		return nil, err
	}
	for moved, told := time.Now(), false; offset < end; {
		from := offset
		if err := s.atLeader(ctx, func(ctx context.Context, topic cluster.Topic) *problem.Error {
			records, next, err := s.fetch(ctx, topic, offset)
			for _, r := range records {
				if string(r.Key) == s.Job.Name {
					value = r.Value
				}
			}
			offset = next
			return err
		}); err != nil {
			return nil, err
		}
		switch waited := time.Since(moved); {
		case offset > from:
			moved = time.Now()
		case waited > longestWait:
			return nil, problem.New(problem.Unreachable, "a transaction on %s[0] has been open at offset %d for over %v", s.Job.PositionTopic, offset, longestWait).
				WithHint("kafka-transactions.sh find-hanging shows whose it is")
		case waited > quietWait && !told:
			told = true
			s.Console.Warnf("waiting for another producer's transaction on %s[0] to end or time out, as the job's position may lie behind it", s.Job.PositionTopic)
		}
	}
	return value, nil
}

// atLeader repeats ask, with fresh metadata, until it has an answer.
func (s *Store) atLeader(ctx context.Context, ask func(context.Context, cluster.Topic) *problem.Error) *problem.Error {
	return s.Client.Persist(ctx, func(ctx context.Context) *problem.Error {
		topics, err := s.Client.Topics(ctx, []string{s.Job.PositionTopic})
		if err != nil {
			return err
		}
		if len(topics) == 0 || len(topics[0].Partitions) == 0 || topics[0].Partitions[0].Leader == cluster.NoLeader {
			return problem.New(problem.Unreachable, "%s[0] has no leader", s.Job.PositionTopic)
		}
		return ask(ctx, topics[0])
	})
}

func (s *Store) listOffset(ctx context.Context, topic cluster.Topic, which int64) (int64, *problem.Error) {
	at := kmsg.NewListOffsetsRequestTopicPartition()
	at.Timestamp, at.CurrentLeaderEpoch = which, topic.Partitions[0].LeaderEpoch
	req := kmsg.NewPtrListOffsetsRequest()
	req.Topics = []kmsg.ListOffsetsRequestTopic{{Topic: topic.Name, Partitions: []kmsg.ListOffsetsRequestTopicPartition{at}}}
	resp, err := s.Client.RequestFrom(ctx, topic.Partitions[0].Leader, req)
	if err != nil {
		return 0, err
	}
	for _, t := range resp.(*kmsg.ListOffsetsResponse).Topics {
		for _, p := range t.Partitions {
			return p.Offset, s.unreadable(p.ErrorCode)
		}
	}
	return 0, s.leftOut()
}

func (s *Store) fetch(ctx context.Context, topic cluster.Topic, offset int64) (_ []*kgo.Record, next int64, _ *problem.Error) {
	at := kmsg.NewFetchRequestTopicPartition()
	at.FetchOffset, at.PartitionMaxBytes, at.CurrentLeaderEpoch = offset, fetchBytes, topic.Partitions[0].LeaderEpoch
	req := kmsg.NewPtrFetchRequest()
	req.IsolationLevel, req.MinBytes, req.MaxBytes, req.MaxWaitMillis = readCommitted, 1, fetchBytes, int32(fetchWait.Milliseconds())
	req.Topics = []kmsg.FetchRequestTopic{{Topic: topic.Name, TopicID: topic.ID, Partitions: []kmsg.FetchRequestTopicPartition{at}}}
	answer, err := s.Client.RequestFrom(ctx, topic.Partitions[0].Leader, req)
	if err != nil {
		return nil, offset, err
	}
	resp := answer.(*kmsg.FetchResponse)
	if resp.ErrorCode != 0 {
		return nil, offset, s.unreadable(resp.ErrorCode)
	}
	if len(resp.Topics) == 0 || len(resp.Topics[0].Partitions) == 0 {
		return nil, offset, s.leftOut()
	}
	partition := &resp.Topics[0].Partitions[0]
	if partition.ErrorCode != 0 {
		return nil, offset, s.unreadable(partition.ErrorCode)
	}
	options := kgo.ProcessFetchPartitionOpts{Offset: offset, IsolationLevel: kgo.ReadCommitted(), Topic: topic.Name}
	fetched, next := kgo.ProcessFetchPartition(options, partition, kgo.DefaultDecompressor(), nil)
	if fetched.Err != nil {
		return nil, offset, problem.New(problem.Refused, "cannot read topic %q at offset %d: %w", topic.Name, offset, fetched.Err)
	}
	return fetched.Records, next, nil
}

func (s *Store) unreadable(code int16) *problem.Error {
	if code == 0 {
		return nil
	}
	return cluster.CodeProblem(fmt.Sprintf("cannot read the position from topic %q", s.Job.PositionTopic), code, "")
}

func (s *Store) leftOut() *problem.Error {
	return problem.New(problem.Unreachable, "the broker left %s[0] out of its answer", s.Job.PositionTopic)
}
