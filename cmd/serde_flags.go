package cmd

import (
	"bytes"
	"slices"

	"github.com/spf13/pflag"

	"kfeed/internal/config"
	"kfeed/internal/extract"
	"kfeed/internal/problem"
	"kfeed/internal/serde"
)

const keySourcesHint = "give records a key, with -k, -K or --key-field"

// applyFormats gives the job its serializers. job.Extract is already set. A format
// from a variable or -X may be meant for other runs too, so only a flag must act.
func applyFormats(job *draft, flags *pflag.FlagSet) error {
	cfg, parts := job.Config, &job.Extract
	job.Serde = serializers(cfg)
	parts.KeyIsJSON, parts.ValueIsJSON = cfg.KeyFormat.TakesJSON(), cfg.ValueFormat.TakesJSON()
	parts.ValueIsBase64 = cfg.ValueFormat == serde.Base64

	var refusals refusals
	refusals.add(flags.Changed("key-format") && !hasKeys(flags), "--key-format cannot act: the records have no keys", keySourcesHint)
	refusals.add(flags.Changed("value-format") && parts.Tombstone, "--value-format cannot act: --tombstone sends null values", "give one of them")
	if _, err := serializeArgument(job.Serde, job.Topic, fixedKey(parts)); err != nil {
		refusals = append(refusals, err.At("--key"))
	}
	return refusals.err()
}

// fixedKey is the text of -k, or nil if that is missing or stands for null.
func fixedKey(parts *extract.Options) []byte {
	if slices.ContainsFunc(parts.NullMarkers, func(marker []byte) bool { return bytes.Equal(marker, parts.Key) }) {
		return nil
	}
	return parts.Key
}

func serializers(cfg *config.Config) serde.Options {
	return serde.Options{Key: serde.NewPlain(cfg.KeyFormat, serde.Key), Value: serde.NewPlain(cfg.ValueFormat, serde.Value)}
}

// serializeArgument serializes a key from the command line, where a bad one is bad usage.
func serializeArgument(options serde.Options, topic string, text []byte) ([]byte, *problem.Error) {
	key, err := serde.New(options).Key(topic, text)
	if err != nil {
		return nil, problem.New(problem.Usage, "%w", err).WithHint("%s", err.Hint)
	}
	return key, nil
}

// schemasReadTimes reports whether a format may read fields as dates and times.
func schemasReadTimes(cfg *config.Config) bool {
	return slices.ContainsFunc([]serde.Format{serde.Avro, serde.Protobuf}, func(f serde.Format) bool { return f == cfg.KeyFormat || f == cfg.ValueFormat })
}

// hasKeys reports whether the flags of produce give any record a key.
func hasKeys(flags *pflag.FlagSet) bool {
	return slices.ContainsFunc([]string{"key", "key-separator", "key-field", "tombstone"}, flags.Changed) ||
		flags.Lookup("format").Value.String() == "envelope"
}
