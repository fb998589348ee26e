package produce

import "time"

// idleConnection is how long a connection must be unused before a firewall is
// suspected of having dropped it.
const idleConnection = time.Second

// A request is one Produce request, with at most one batch for each partition.
type request struct {
	broker  *broker
	batches []*batch
	// unsettled is how many bytes had been read ahead when it left.
	unsettled int

	sent    instant
	timeout time.Duration
	// expiry is when the delivery timeout ends it, whatever the broker does.
	expiry    instant
	cancelled bool
}

// deadline counts r's timeout from when the broker could turn to it. A broker
// takes a connection's requests one at a time, and none while it throttles us.
func (r *request) deadline() instant {
	return min(max(r.sent, r.broker.lastAnswer, r.broker.throttledUntil)+r.timeout, r.expiry)
}

// AttemptTimeout is the most that an attempt may take on a connection that may
// have been silently dropped. It leaves time to find that out of both the
// coordinator's connection and the leader's, and to deliver on new ones.
func AttemptTimeout(deliveryTimeout time.Duration) time.Duration { return deliveryTimeout / 3 }

// firstAttemptTimeout suspects any connection with idempotence. Without it a second
// attempt can double records, so only an idle connection is suspected.
func (m *machine) firstAttemptTimeout(to *broker) time.Duration {
	idle := len(to.inFlight) == 0 && to.lastAnswer > 0 && m.now >= to.lastAnswer+idleConnection
	if m.Retries > 0 && (m.Idempotent || idle) {
		return AttemptTimeout(m.DeliveryTimeout)
	}
	return m.DeliveryTimeout
}

func (m *machine) cancelOverdueRequests() {
	for _, b := range m.brokers {
		for _, r := range b.inFlight {
			if !r.cancelled && m.reached(r.deadline()) {
				m.cancel(r)
			}
		}
	}
}

func (m *machine) cancel(r *request) {
	r.cancelled = true
	m.world.cancel(r)
}
