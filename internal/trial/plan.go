// Package trial sends one input under several profiles and codecs, through the
// real pipeline, and says which of them to use.
package trial

import (
	"fmt"

	"kfeed/internal/config"
)

// codecs go from the simplest and cheapest to the dearest.
var codecs = []config.Codec{config.Uncompressed, config.Snappy, config.LZ4, config.Zstd, config.Gzip}

// A Loader reads the user's settings again, with these variables on top of the
// environment.
type Loader func(variables ...string) (*config.Config, error)

// Plan returns the settings of each trial, simplest first. A profile or codec
// that the user gave for this run is not varied.
func Plan(base *config.Config, load Loader) ([]*config.Config, error) {
	given := func(name config.Name) bool { return base.Origin(name).Source >= config.FromVariable }
	profiles, tried := []string{"safe", "high-throughput"}, codecs
	if given(config.Profile) {
		profiles = []string{base.Profile}
	}
	// A level is on one codec's scale.
	if given(config.Compression) || base.CompressionLevel.Set {
		tried = []config.Codec{base.Compression}
	}
	vary := func(profile string, codec config.Codec) (*config.Config, error) {
		return load("KFEED_PROFILE="+profile, "KFEED_COMPRESSION="+codec.String())
	}

	var plan []*config.Config
	for _, profile := range profiles {
		for _, codec := range tried {
			cfg, err := vary(profile, codec)
			if err != nil {
				return nil, err
			}
			plan = append(plan, cfg)
		}
	}
	// One run shows what acknowledgements cost, unless the settings insist on them.
	if !given(config.Profile) {
		if cfg, err := vary("fire-and-forget", tried[0]); err == nil && cfg.Acks == config.AcksNone {
			plan = append(plan, cfg)
		}
	}
	return plan, nil
}

func nameOf(cfg *config.Config) string { return fmt.Sprintf("%s, %s", cfg.Profile, cfg.Compression) }
