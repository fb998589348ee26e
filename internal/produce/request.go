package produce

import "time"

// idleConnection is how long a connection must be unused before a firewall is
// suspected of having dropped it.
const idleConnection = time.Second

// A request is one Produce request, with at most one batch for each partition.
type request struct {
	broker  *broker
	batches []*batch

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

// firstAttemptTimeout leaves time for a second attempt on a new connection, as
// the first may be on one that was silently dropped. Without idempotence a second
// attempt can double records, so it then takes an idle connection to suspect that.
func (m *machine) firstAttemptTimeout(to *broker) time.Duration {
	idle := len(to.inFlight) == 0 && to.lastAnswer > 0 && m.now >= to.lastAnswer+idleConnection
	if m.Retries > 0 && (m.Idempotent || idle) {
		return m.DeliveryTimeout / 2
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
