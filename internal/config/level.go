package config

import (
	"strconv"

	"kfeed/internal/problem"
	"kfeed/internal/produce/wire"
)

// codecDefault asks for a codec's own default, in librdkafka and in gzip.
const codecDefault = -1

// A level is compression.level, whose range is known only once the codec is.
type level struct{ to *Optional[int] }

func (l level) accepts() string { return "a level in the chosen codec's range" }

func (l level) set(text string) *problem.Error {
	n, err := strconv.Atoi(text)
	if err != nil {
		return invalid(l, text, "is not a whole number")
	}
	*l.to = Optional[int]{Value: n, Set: n != codecDefault}
	return nil
}

func (l level) String() string {
	if l.plain() == nil {
		return "none"
	}
	return strconv.Itoa(l.to.Value)
}

func (l level) plain() any {
	if *l.to == (Optional[int]{}) {
		return nil
	}
	return l.to.Value
}

// chooseLevel settles between compression.level and the chosen codec's own
// property. The higher layer wins, and in one layer compression.level does.
func (c *Config) chooseLevel() {
	if c.gzipLevel == 0 {
		c.refuse(noGzipLevel().At(c.origins[gzipLevel].Place))
	}
	var own Name
	for _, each := range []struct {
		codec wire.Codec
		name  Name
	}{{wire.Gzip, gzipLevel}, {wire.LZ4, lz4Level}, {wire.Zstd, zstdLevel}} {
		if each.codec == c.Compression {
			own = each.name
		} else if c.Explicit(each.name) {
			c.warnNoEffect(each.name, Compression)
		}
	}
	if own == "" {
		c.refuseLevel()
		return
	}

	scale := c.setting(own).value.(integer)
	given := c.CompressionLevel
	if c.Explicit(own) && c.origins[own].Source == c.origins[CompressionLevel].Source && *scale.to != given.Value {
		c.warnNoEffect(own, CompressionLevel)
	}
	switch {
	case !c.Explicit(CompressionLevel) || c.outranks(own, CompressionLevel):
		c.CompressionLevel = Optional[int]{Value: *scale.to, Set: c.Explicit(own)}
		c.origins[CompressionLevel] = c.origins[own]
	case !given.Set:
		c.CompressionLevel.Value, _ = strconv.Atoi(c.setting(own).byDefault)
	case c.Compression == wire.Gzip && (given.Value < 1 || given.Value > scale.most):
		c.refuse(noGzipLevel().At(c.origins[CompressionLevel].Place))
	case given.Value < scale.least || given.Value > scale.most:
		c.refuse(usage("%s has no level %d", c.Compression, given.Value).
			At(c.origins[CompressionLevel].Place).WithHint("give %s", scale.accepts()))
	}
}

// noGzipLevel is apart because gzip's range has a hole at 0.
func noGzipLevel() *problem.Error {
	return usage("gzip has no such level").WithHint("give a number from 1 to 9")
}

// refuseLevel deals with a level for a codec that has none. A level left over
// from a lower layer is no reason to stop.
func (c *Config) refuseLevel() {
	switch {
	case !c.CompressionLevel.Set:
	case c.outranks(Compression, CompressionLevel):
		c.warnNoEffect(CompressionLevel, Compression)
	default:
		c.refuse(usage("%s, which has no levels", c.Describe(Compression)).
			At(c.origins[CompressionLevel].Place).WithHint("choose -z gzip, lz4 or zstd, or give no level"))
	}
	c.CompressionLevel = Optional[int]{}
}
