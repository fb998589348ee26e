package discard

import "time"

// outagePartition is the partition that Options.Outage takes out of service.
const outagePartition = 0

// thaw returns when the broker is no longer frozen, or is closed.
func (b *Broker) thaw() {
	if left := b.options.Freeze - time.Since(b.firstProduce()); left > 0 {
		select {
		case <-b.closed:
		case <-time.After(left):
		}
	}
}

func (b *Broker) outOfService(partition int32) bool {
	return partition == outagePartition && time.Since(b.firstProduce()) < b.options.Outage
}
