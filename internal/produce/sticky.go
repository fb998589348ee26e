package produce

import "kfeed/internal/cluster"

// stickyPartition places a record that may go anywhere. As in KIP-794, it stays
// on one partition for batch.size bytes, so a small input is not scattered and
// a slow broker does not attract more than its share.
func (m *machine) stickyPartition(t *topic) *partition {
	if t.sticky == nil || t.stickyBytes >= m.BatchSize {
		t.sticky, t.stickyBytes = m.drawPartition(t), 0
	}
	return t.sticky
}

// drawPartition picks among the partitions that have a leader, or among all if
// none has. When adaptive, shorter queues are likelier.
func (m *machine) drawPartition(t *topic) *partition {
	partitions := t.partitions[:t.count]
	longest := 0
	for _, p := range partitions {
		longest = max(longest, len(p.queue))
	}
	weight := func(p *partition) int {
		switch {
		case p.Leader == cluster.NoLeader:
			return 0
		case m.Adaptive:
			return longest + 1 - len(p.queue)
		default:
			return 1
		}
	}
	total := 0
	for _, p := range partitions {
		total += weight(p)
	}
	if total == 0 {
		return partitions[m.random.IntN(len(partitions))]
	}
	ticket := m.random.IntN(total)
	for i := 0; ; i++ {
		if ticket -= weight(partitions[i]); ticket < 0 {
			return partitions[i]
		}
	}
}
