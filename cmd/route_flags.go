package cmd

import (
	"github.com/spf13/pflag"

	"kfeed/internal/config"
	"kfeed/internal/partition"
)

// routeFlags say which partition a record goes to.
type routeFlags struct {
	set *pflag.FlagSet

	partition int32
}

func (f *routeFlags) addFlags(flags *pflag.FlagSet) {
	f.set = flags
	flags.Int32VarP(&f.partition, "partition", "p", 0, "send everything to partition `N`")
}

func (f *routeFlags) partitioner(cfg *config.Config) (*partition.Partitioner, error) {
	if !f.set.Changed("partition") {
		return partition.New(partition.Strategy(cfg.Partitioner)), nil
	}
	var refusals refusals
	refusals.add(f.partition < 0, "--partition cannot be negative", "leave it out to let the partitioner choose")
	chosen := cfg.Origin(config.Partitioner)
	refusals.add(chosen.Source >= config.FromProperty, chosen.Place+" cannot act: --partition fixes the partition", "give one of them")
	return partition.NewExplicit(f.partition), refusals.err()
}
