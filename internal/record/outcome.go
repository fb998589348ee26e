package record

import (
	"time"

	"kfeed/internal/problem"
)

// A Status is what a receipt says of a record.
type Status uint8

// The statuses. Pending is never reported.
const (
	Pending Status = iota
	Acked          // in the log, at the offset given
	Sent           // written to the socket, with acks=0
	Failed         // certainly not in the log
	Unknown        // an attempt may have been written
	Planned        // would be sent, but for --dry-run
)

var statusNames = [...]string{"pending", "acked", "sent", "failed", "unknown", "planned"}

func (s Status) String() string { return statusNames[s] }

// An Outcome settles records that shared a batch. Each live record is in
// exactly one.
type Outcome struct {
	// Ordinals ascend. The slice is valid only during the call that delivers it.
	Ordinals []Ordinal
	Status   Status
	Topic    string
	// Partition is AnyPartition if the records failed before one was chosen.
	Partition int32
	// BaseOffset is the offset of Ordinals[0], or NoOffset. The rest follow it.
	BaseOffset int64
	// AppendTime is the broker's time if it replaced the records' own, or NoTimestamp.
	AppendTime int64
	// Latency runs from the batch's first record to its answer.
	Latency time.Duration
	// Err says why the status is Failed or Unknown.
	Err *problem.Error
}
