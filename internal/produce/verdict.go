package produce

import (
	"fmt"

	"github.com/twmb/franz-go/pkg/kerr"

	"kfeed/internal/cluster"
	"kfeed/internal/problem"
)

// A remedy is what an answer calls for.
type remedy uint8

const (
	accept   remedy = iota // the batch is in the log
	retry                  // send it again as it is
	renumber               // the broker expects other sequence numbers
	split                  // send it again in halves
	refuse                 // it will never be taken
	fatal                  // nor will any other
)

// A verdict is the meaning of an answer.
type verdict struct {
	remedy remedy
	// maybeWritten speaks of this attempt only.
	maybeWritten  bool
	staleMetadata bool
}

// verdictOn does not ask kerr what is retriable, because kerr cannot say
// whether the failed attempt may have been appended.
func verdictOn(a answer) verdict {
	if a.lost != nil {
		return verdict{remedy: retry, maybeWritten: true, staleMetadata: true}
	}
	if a.code == 0 {
		return verdict{remedy: accept}
	}
	switch kerr.TypedErrorForCode(a.code) {
	case kerr.DuplicateSequenceNumber:
		return verdict{remedy: accept}
	case kerr.CorruptMessage, kerr.ConcurrentTransactions:
		return verdict{remedy: retry}
	case kerr.UnknownTopicOrPartition, kerr.UnknownTopicID, kerr.NotEnoughReplicas:
		return verdict{remedy: retry, staleMetadata: true}
	case kerr.NotLeaderForPartition, // also sent when leadership moves after the append
		kerr.LeaderNotAvailable, kerr.ReplicaNotAvailable, kerr.FencedLeaderEpoch, kerr.InconsistentTopicID,
		kerr.KafkaStorageError, kerr.NetworkException, kerr.ListenerNotFound, kerr.NotEnoughReplicasAfterAppend:
		return verdict{remedy: retry, maybeWritten: true, staleMetadata: true}
	case kerr.RequestTimedOut, kerr.CoordinatorLoadInProgress, kerr.CoordinatorNotAvailable, kerr.NotCoordinator,
		kerr.UnknownLeaderEpoch, kerr.ThrottlingQuotaExceeded:
		return verdict{remedy: retry, maybeWritten: true}
	case kerr.OutOfOrderSequenceNumber, kerr.UnknownProducerID, kerr.InvalidProducerEpoch:
		return verdict{remedy: renumber}
	case kerr.MessageTooLarge, kerr.RecordListTooLarge:
		return verdict{remedy: split}
	case kerr.InvalidRecord, kerr.InvalidTimestamp, kerr.InvalidTopicException, kerr.TopicAuthorizationFailed,
		kerr.InvalidRequiredAcks, kerr.UnsupportedForMessageFormat, kerr.UnsupportedCompressionType,
		kerr.InvalidTxnState, kerr.TransactionAbortable:
		return verdict{remedy: refuse}
	case kerr.ClusterAuthorizationFailed, kerr.TransactionalIDAuthorizationFailed, kerr.UnsupportedVersion,
		kerr.ProducerFenced, kerr.InvalidProducerIDMapping:
		return verdict{remedy: fatal}
	default:
		return verdict{remedy: refuse, maybeWritten: true}
	}
}

// describe says what went wrong with an attempt, in the operator's terms where
// we know them.
func (m *machine) describe(p *partition, a answer) string {
	if a.lost != nil {
		return a.lost.Message
	}
	least := p.topic.config.MinInSyncReplicas
	if (a.code == kerr.NotEnoughReplicas.Code || a.code == kerr.NotEnoughReplicasAfterAppend.Code) && p.InSync < least {
		noun := "replicas"
		if p.InSync == 1 {
			noun = "replica"
		}
		return fmt.Sprintf("%d %s in sync, min.insync.replicas is %d", p.InSync, noun, least)
	}
	return cluster.DescribeCode(a.code, a.message)
}

// refusal explains why the broker will not take b, or the record of it that
// the message is about.
func refusal(b *batch, message string) *problem.Error {
	p, code := b.partition, b.answer.code
	reason := cluster.DescribeCode(code, message)
	err := p.problem(problem.Refused, "the broker refused the record: %s", reason)
	switch kerr.TypedErrorForCode(code) {
	case kerr.MessageTooLarge:
		limit := "max.message.bytes"
		if known := p.topic.config.MaxMessageBytes; known > 0 {
			limit = fmt.Sprintf("max.message.bytes (%d)", known)
		}
		err = p.problem(problem.Refused, "the broker refused a batch of %d bytes as larger than the topic's %s", len(b.Bytes), limit).Blaming(problem.MaxMessageBytes)
	case kerr.TopicAuthorizationFailed:
		err = problem.New(problem.Denied, "not allowed to write to topic %q", p.topic.name).
			WithHint("ask for the WRITE permission on that topic")
	case kerr.ClusterAuthorizationFailed, kerr.TransactionalIDAuthorizationFailed:
		err = p.problem(problem.Denied, "not allowed to write: %s", reason)
	case kerr.InvalidTimestamp:
		err = err.Blaming(problem.TimestampLimits)
	case kerr.InvalidRecord:
		if p.topic.config.Compacted {
			err = err.WithHint("the topic is compacted, so every record needs a key")
		}
	}
	return err.WithCause(fmt.Sprintf("error %d on %s", code, p.topic.name))
}
