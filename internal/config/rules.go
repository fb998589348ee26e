package config

import (
	"slices"

	"kfeed/internal/partition"
	"kfeed/internal/produce"
)

// maxIdempotentInFlight is how many of a producer's batches a broker remembers
// for each partition.
const maxIdempotentInFlight = 5

// applyRules checks the settings against each other. As in Java, a default
// gives way and an explicit value does not.
func (c *Config) applyRules() {
	for _, rule := range []struct {
		apply func()
		reads []Name
	}{
		{c.checkIdempotence, []Name{Idempotence}},
		{c.checkTransactions, []Name{Idempotence, TransactionalID}},
		{c.fitTimeouts, []Name{DeliveryTimeout, RequestTimeout, Linger}},
		{c.fitBackoff, []Name{RetryBackoff, RetryBackoffMax}},
		{c.fitBatches, []Name{BatchSize, BatchMaxSize, MaxRequestSize, BufferMemory}},
		{c.chooseLevel, []Name{Compression, CompressionLevel}},
		{c.choosePartitioner, []Name{Partitioner, ignoreKeys}},
		{c.chooseRegistryCredentials, []Name{RegistryURL, basicSource}},
		{c.checkRegistryTLS, nil},
	} {
		if !slices.ContainsFunc(rule.reads, func(name Name) bool { return c.unparsed[name] }) {
			rule.apply()
		}
	}
	if !c.securityUnparsed() {
		c.chooseSecurity()
	}
}

// adjusted records why a rule changed a value.
func (c *Config) adjusted(name Name, why string) {
	origin := c.origins[name]
	origin.Adjusted = why
	c.origins[name] = origin
}

func (c *Config) place(name Name) string { return c.origins[name].Place }
func (c *Config) typed(name Name) bool   { return c.origins[name].Source >= FromProperty }

// subject words where a setting was given, with its name if the place does not tell it.
func (c *Config) subject(name Name) string {
	if c.origins[name].Source >= FromVariable {
		return c.place(name)
	}
	return string(name) + " (" + c.place(name) + ")"
}

// given reports whether a setting has a value of its own, not an empty one or its default.
func (c *Config) given(name Name) bool {
	s := c.setting(name)
	return c.Explicit(name) && s.value.String() != "" && s.value.String() != s.byDefault
}

func (c *Config) outranks(a, b Name) bool { return c.origins[a].Source > c.origins[b].Source }

func (c *Config) checkIdempotence() {
	if !c.Idempotence {
		return
	}
	// Since Kafka 4.0 this is an error even where idempotence is only a default.
	if c.MaxInFlight > maxIdempotentInFlight && !c.unparsed[MaxInFlight] {
		c.refuse(usage("%s, but idempotence allows at most %d", c.Describe(MaxInFlight), maxIdempotentInFlight).
			WithHint("give --max-in-flight %d, or --idempotence=false to accept duplicates and reordering", maxIdempotentInFlight))
	}
	for _, need := range []struct {
		name      Name
		met       bool
		what, fix string
	}{
		{Acks, c.Acks == produce.AcksAll, "acks=all", "--acks all"},
		{Retries, c.Retries > 0, "retries", "--retries 1 or more"},
	} {
		switch {
		case need.met || c.unparsed[need.name]:
		case c.Explicit(Idempotence):
			c.refuse(usage("%s, but idempotence (%s) needs %s", c.Describe(need.name), c.origins[Idempotence], need.what).
				WithHint("give %s, or --idempotence=false to do without it", need.fix))
		case c.Idempotence:
			c.Idempotence = false
			c.adjusted(Idempotence, "turned off by "+string(need.name))
			c.warn(usage("idempotence is off, because %s", c.Describe(need.name)).
				WithHint("give %s to keep it, or --idempotence=false to confirm", need.fix))
		}
	}
}

func (c *Config) checkTransactions() {
	switch {
	case c.Explicit(TransactionalID) && c.TransactionalID == "":
		c.refuse(usage("%s is empty (%s)", TransactionalID, c.origins[TransactionalID]).WithHint("give an ID, or leave it out; --atomic needs none"))
	case c.TransactionalID != "" && !c.Idempotence:
		c.refuse(usage("%s, but transactions need idempotence, and %s", c.Describe(TransactionalID), c.Describe(Idempotence)).
			WithHint("use --acks all with retries, and leave idempotence on"))
	}
}

// fitTimeouts makes the delivery timeout cover the linger and one request.
func (c *Config) fitTimeouts() {
	if c.RequestTimeout == 0 {
		c.warn(usage("%s, so no answer can come in time", c.Describe(RequestTimeout)).
			WithHint("only the delivery timeout takes 0 for no limit"))
	}
	needed := min(c.Linger+c.RequestTimeout, maxIntTime)
	switch {
	case c.DeliveryTimeout == 0 || c.DeliveryTimeout >= needed:
	case !c.Explicit(DeliveryTimeout):
		c.DeliveryTimeout = needed
		c.adjusted(DeliveryTimeout, "raised to fit a request")
		c.warn(usage("%s is raised to %s, because %s and %s", DeliveryTimeout, formatDuration(needed), c.Describe(Linger), c.Describe(RequestTimeout)).
			WithHint("give --delivery-timeout %s or more", formatDuration(needed)))
	case c.Explicit(RequestTimeout):
		c.refuse(usage("%s, too short for the linger and one request: %s and %s", c.Describe(DeliveryTimeout), c.Describe(Linger), c.Describe(RequestTimeout)).
			WithHint("give --delivery-timeout %s or more, or shorten the other two", formatDuration(needed)))
	case c.DeliveryTimeout <= c.Linger:
		c.refuse(usage("%s, which leaves no time to send: %s", c.Describe(DeliveryTimeout), c.Describe(Linger)).
			WithHint("give a longer --delivery-timeout, or a shorter --linger"))
	default:
		c.RequestTimeout = c.DeliveryTimeout - c.Linger
		c.adjusted(RequestTimeout, "fitted to delivery timeout")
	}
}

// fitBackoff follows Java, where the maximum wins even as a default.
func (c *Config) fitBackoff() {
	if c.RetryBackoff <= c.RetryBackoffMax {
		return
	}
	if c.Explicit(RetryBackoff) {
		c.warn(usage("%s, but %s, so every pause is %s", c.Describe(RetryBackoff), c.Describe(RetryBackoffMax), formatDuration(c.RetryBackoffMax)).
			WithHint("add -X %s=%s", RetryBackoffMax, formatDuration(c.RetryBackoff)))
	}
	c.RetryBackoff = c.RetryBackoffMax
	c.adjusted(RetryBackoff, "within "+string(RetryBackoffMax))
}

// typedBatchSize is false for a built-in profile's, which is never a cap.
func (c *Config) typedBatchSize() bool { return c.origins[BatchSize].Source > FromProfile }

func (c *Config) batchSizeIsCap() bool { return c.typedBatchSize() && !c.Explicit(BatchMaxSize) }

func (c *Config) fitBatches() {
	earlier := len(c.problems)
	if c.BatchSize > c.BufferMemory {
		c.refuse(usage("%s, too small for one batch: %s", c.Describe(BufferMemory), c.Describe(BatchSize)).
			WithHint("give --buffer-memory %s or more, or a smaller --batch-size", formatSize(c.BatchSize)))
	}
	if c.typedBatchSize() && c.Explicit(BatchMaxSize) && c.BatchSize > c.BatchMaxSize {
		c.refuse(usage("%s, but %s", c.Describe(BatchSize), c.Describe(BatchMaxSize)).
			WithHint("give --batch-max-size %s or more, or a smaller --batch-size", formatSize(c.BatchSize)))
	}
	if len(c.problems) > earlier {
		return
	}

	c.BatchSize = max(c.BatchSize, 1)
	asked := BatchMaxSize
	if c.batchSizeIsCap() {
		asked, c.BatchMaxSize = BatchSize, c.BatchSize
		c.adjusted(BatchMaxSize, "batch.size is a hard cap")
	}
	bound, limit := MaxRequestSize, c.MaxRequestSize
	if c.BufferMemory < limit {
		bound, limit = BufferMemory, c.BufferMemory
	}
	if c.BatchMaxSize > limit {
		if c.Explicit(asked) {
			c.warn(usage("%s, but no batch will be that large: %s", c.Describe(asked), c.Describe(bound)).
				WithHint("raise --%s, or lower --%s", c.setting(bound).flag, c.setting(asked).flag))
		}
		c.BatchMaxSize = limit
		c.adjusted(BatchMaxSize, "within "+string(bound))
	}
	if c.BatchSize > c.BatchMaxSize {
		c.BatchSize = c.BatchMaxSize
		c.adjusted(BatchSize, "within "+string(BatchMaxSize))
	}
}

// choosePartitioner follows Java, where a named partitioner is deaf to
// partitioner.ignore.keys, unless that would let a lower layer win.
func (c *Config) choosePartitioner() {
	switch {
	case !c.ignoreKeys || c.Partitioner.IgnoresKeys():
	case c.outranks(ignoreKeys, Partitioner):
		c.Partitioner = partition.UniformSticky
		c.origins[Partitioner] = c.origins[ignoreKeys]
	default:
		c.warnNoEffect(ignoreKeys, Partitioner)
	}
}

func (c *Config) warnNoEffect(name, because Name) {
	c.warn(usage("%s has no effect, because %s", c.subject(name), c.Describe(because)).
		WithHint("remove it"))
}
