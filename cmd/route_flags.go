package cmd

import (
	"errors"
	"fmt"

	"github.com/spf13/pflag"

	"kfeed/internal/config"
	"kfeed/internal/expression"
	"kfeed/internal/partition"
)

// ruleFlags make exceptions for hot keys.
type ruleFlags struct {
	routes, salts []string
}

func (f *ruleFlags) addFlags(flags *pflag.FlagSet) {
	flags.StringArrayVar(&f.routes, "route", nil, "dedicate a partition to a key, as `KEY=N`; other records share the rest (repeatable)")
	flags.StringArrayVar(&f.salts, "salt", nil, "spread a hot key over N partitions, as `KEY=N`; its order is lost (repeatable)")
}

func (f *ruleFlags) options(cfg *config.Config) (partition.Options, error) {
	var refusals refusals
	earlier := map[string]string{}
	parse := func(flag string, texts []string, least int32, hint string) (rules []partition.Rule) {
		for _, text := range texts {
			rule, err := partition.ParseRule(text)
			if err == nil && rule.N < least {
				err = fmt.Errorf("the number must be at least %d", least)
			}
			if refusals.invalid(flag, text, err, hint); err != nil {
				continue
			}
			given := fmt.Sprintf("%s '%s'", flag, text)
			refusals.add(earlier[rule.Key] != "", earlier[rule.Key]+" and "+given+" name the same key", "give one of them")
			earlier[rule.Key] = given
			rules = append(rules, rule)
		}
		return rules
	}
	options := partition.Options{
		Strategy:    cfg.Partitioner,
		Routes:      parse("--route", f.routes, 0, "write KEY=N, where N is a partition"),
		Salts:       parse("--salt", f.salts, 2, "write KEY=N, where N is how many partitions"),
		KeysAreJSON: cfg.KeyFormat.TakesJSON(),
		StickyBytes: cfg.BatchSize,
	}
	refusals.add(len(f.salts) > 0 && cfg.Partitioner.IgnoresKeys(),
		"--salt cannot act: "+cfg.Describe(config.Partitioner)+", which spreads every key", "give one of them")
	return options, refusals.err()
}

// routeFlags say which partition a record goes to.
type routeFlags struct {
	set *pflag.FlagSet

	partition   int32
	rules       ruleFlags
	expressions []string
}

func (f *routeFlags) addFlags(flags *pflag.FlagSet) {
	f.set = flags
	flags.Int32VarP(&f.partition, "partition", "p", 0, "send everything to partition `N`")
	f.rules.addFlags(flags)
	flags.StringArrayVar(&f.expressions, "partition-expr", nil, "choose each partition by `EXPR`, as in 'json.id % partitions'")
}

func (f *routeFlags) options(cfg *config.Config) (partition.Options, error) {
	options, rulesErr := f.rules.options(cfg)
	var expressionErr error
	options.Expression, expressionErr = compileFlag("--partition-expr", f.expressions, expression.Partition, hasKeys(f.set))
	if f.set.Changed("partition") {
		options.Fixed = &f.partition
	}
	return options, errors.Join(rulesErr, expressionErr, f.conflicts(cfg))
}

// conflicts leaves those of --partition-field and --keep to partFlags.
func (f *routeFlags) conflicts(cfg *config.Config) error {
	var refusals refusals
	refusals.add(f.partition < 0, "--partition cannot be negative", "leave it out to let the partitioner choose")

	// Each of these places every record, so it leaves nothing to another.
	deciders := f.given("partition", "partition-expr")
	if chosen := cfg.Origin(config.Partitioner); len(deciders) > 0 && chosen.Source >= config.FromProperty {
		refusals.add(true, chosen.Place+" cannot act: "+deciders[0]+" fixes the partition", "give one of them")
	}
	rules := f.given("route", "salt")
	if len(deciders) > 0 {
		for _, rival := range append(deciders[1:], rules...) {
			refusals.add(true, deciders[0]+" and "+rival+" both choose the partition", "give one of them")
		}
	}
	for _, rule := range rules {
		refusals.add(!hasKeys(f.set), rule+" cannot act: the records have no keys", keySourcesHint)
	}
	return refusals.err()
}

// given returns those of the flags that were typed, as they were.
func (f *routeFlags) given(names ...string) (flags []string) {
	for _, name := range names {
		if f.set.Changed(name) {
			flags = append(flags, "--"+name)
		}
	}
	return flags
}
