package produce

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"kfeed/internal/produce/wire"
	"kfeed/internal/record"
)

// A modelLog is one partition as a broker keeps it. It shares no code with the
// sender.
type modelLog struct {
	leader, epoch int32
	// ordinals lists the records by offset.
	ordinals  []record.Ordinal
	producers map[int64]*producerState
	// undecided lists the offsets of the open transaction.
	undecided []int
}

// hidden stands in a log for a marker or an aborted record.
const hidden record.Ordinal = -1

type producerState struct {
	epoch int16
	// recent holds the last five batches, oldest first.
	recent []recentBatch
}

type recentBatch struct {
	first, last int32
	offset      int64
}

const sequenceSpace = 1 << 31

// A parsedBatch is a batch as the broker reads it.
type parsedBatch struct {
	kmsg.RecordBatch
	place
	size     int
	ordinals []record.Ordinal
}

var (
	castagnoli   = crc32.MakeTable(crc32.Castagnoli)
	decompressor = kgo.DefaultDecompressor()
)

// parseBatch checks what a broker would check of the format. Each value starts
// with its record's ordinal.
func parseBatch(raw []byte) (parsedBatch, error) {
	b := parsedBatch{size: len(raw)}
	if err := b.ReadFrom(raw); err != nil {
		return b, err
	}
	if uint32(b.CRC) != crc32.Checksum(raw[21:], castagnoli) || b.LastOffsetDelta != b.NumRecords-1 {
		return b, fmt.Errorf("a batch has a bad header: %+v", b.RecordBatch)
	}
	plain, err := decompressor.Decompress(b.Records, kgo.CompressionCodecType(b.Attributes&7))
	for i := int32(0); i < b.NumRecords && err == nil; i++ {
		length, prefix := binary.Varint(plain)
		var r kmsg.Record
		if err = r.ReadFrom(plain[:prefix+int(length)]); err == nil && r.OffsetDelta != i {
			err = fmt.Errorf("record %d of a batch has offset delta %d", i, r.OffsetDelta)
		}
		b.ordinals = append(b.ordinals, record.Ordinal(binary.BigEndian.Uint32(r.Value)))
		plain = plain[prefix+int(length):]
	}
	return b, err
}

// append applies the rules of idempotence, in the broker's order.
func (l *modelLog) append(b *parsedBatch, oldBroker bool) (offset int64, refusal *kerr.Error) {
	offset = int64(len(l.ordinals))
	if b.ProducerID >= 0 {
		state := l.producers[b.ProducerID]
		this := recentBatch{b.FirstSequence, int32((int64(b.FirstSequence) + int64(b.NumRecords) - 1) % sequenceSpace), offset}
		switch {
		case state == nil && oldBroker && this.first != 0:
			return -1, kerr.UnknownProducerID
		case state == nil, b.ProducerEpoch > state.epoch && this.first == 0:
			state = &producerState{epoch: b.ProducerEpoch}
			l.producers[b.ProducerID] = state
		case b.ProducerEpoch < state.epoch:
			return -1, kerr.InvalidProducerEpoch
		case b.ProducerEpoch > state.epoch:
			return -1, kerr.OutOfOrderSequenceNumber
		default:
			for _, seen := range state.recent {
				if seen.first == this.first && seen.last == this.last {
					if oldBroker {
						return -1, kerr.DuplicateSequenceNumber
					}
					return seen.offset, nil
				}
			}
			next := int64(0)
			if n := len(state.recent); n > 0 {
				next = (int64(state.recent[n-1].last) + 1) % sequenceSpace
			}
			if int64(this.first) != next {
				return -1, kerr.OutOfOrderSequenceNumber
			}
		}
		state.recent = append(state.recent[max(len(state.recent)-4, 0):], this)
	}
	for _, ordinal := range b.ordinals {
		if b.Attributes&(1<<4) != 0 {
			l.undecided = append(l.undecided, len(l.ordinals))
		}
		l.ordinals = append(l.ordinals, ordinal)
	}
	return offset, nil
}

// mark ends the open transaction. A marker of a new epoch fences out the old one.
func (l *modelLog) mark(by wire.Producer, committed bool) {
	for _, offset := range l.undecided {
		if !committed {
			l.ordinals[offset] = hidden
		}
	}
	l.undecided, l.ordinals = nil, append(l.ordinals, hidden)
	if state := l.producers[by.ID]; state == nil || state.epoch < by.Epoch {
		l.producers[by.ID] = &producerState{epoch: by.Epoch}
	}
}
