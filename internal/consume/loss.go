package consume

import (
	"context"
	"errors"
	"fmt"

	"kfeed/internal/cluster"
	"kfeed/internal/problem"
)

// ErrChanged is in the problem of a read that cannot go on as it began: records were
// deleted or truncated, or the topic was created anew or gained partitions.
var ErrChanged = errors.New("changed while it was read")

func (l *Log) changed(how string) *problem.Error {
	return problem.New(problem.Input, "topic %q %w: %s", l.Topic.Name, ErrChanged, how).WithHint("run the command again")
}

func (l *Log) recreated() *problem.Error { return l.changed("it was deleted and created again") }

// A Loss is a reason why a span cannot be read from where it stands.
type Loss struct {
	// Truncated says that the log lost records that had been read. Otherwise it lost
	// some that had not.
	Truncated bool
	// From and To are the first and the last offset that were lost.
	From, To int64
	// Resume is the nearest position that the log has.
	Resume Position
}

// Offsets words the lost offsets, which may include gaps and markers.
func (l *Loss) Offsets() string {
	if l.From == l.To {
		return fmt.Sprintf("offset %d", l.From)
	}
	return fmt.Sprintf("offsets %d to %d", l.From, l.To)
}

// Check returns nil if the log still goes on from the span's position.
func (l *Log) Check(ctx context.Context, span Span) (*Loss, *problem.Error) {
	bounds, at := l.Bounds[span.Partition], span.From
	if at.Offset < bounds.Start {
		if at.Offset >= span.End {
			return nil, nil
		}
		return &Loss{From: at.Offset, To: min(bounds.Start, span.End) - 1, Resume: At(bounds.Start)}, nil
	}
	// After a change of leader, other records may have taken the offsets that were read.
	kept := At(bounds.End)
	if current := l.Topic.Partitions[span.Partition].LeaderEpoch; at.Epoch != cluster.NoEpoch && at.Epoch != current {
		if err := l.persist(ctx, func(ctx context.Context, topic cluster.Topic) (err *problem.Error) {
			kept.Offset, kept.Epoch, err = l.client.EpochEnd(ctx, topic, span.Partition, at.Epoch)
			return err
		}); err != nil {
			return nil, err
		}
		switch {
		case kept.Offset < 0 && at.Epoch < current: // the leader has no history of epochs, so only its end can tell
			kept = At(bounds.End)
		case kept.Offset < bounds.Start: // so nothing in the log is known to have been read
			kept = At(bounds.Start)
		}
	}
	if kept.Offset < at.Offset {
		return &Loss{Truncated: true, From: kept.Offset, To: at.Offset - 1, Resume: kept}, nil
	}
	return nil, nil
}
