// Package config turns flags, variables, files and profiles into the
// settings of one run. Names and rules are the Java producer's. Every value
// remembers where it came from, every problem is reported at once, and no
// setting is passed over in silence. It never touches the network.
package config

import (
	"fmt"
	"slices"
	"strings"

	"kfeed/internal/problem"
	"kfeed/internal/suggest"
)

// A Source is a layer of settings. A later one overrides an earlier one.
type Source uint8

// The sources.
const (
	FromDefault Source = iota
	FromProfile
	FromUserProfile
	FromConfigFile
	FromPropertiesFile
	FromVariable
	FromProperty
	FromFlag
)

func (s Source) isFile() bool { return s > FromProfile && s < FromVariable }

func (s Source) String() string {
	return [...]string{"default", "profile", "profile", "config", "properties", "variable", "property", "flag"}[s]
}

// An Origin says where a value came from.
type Origin struct {
	Source Source
	Place  string // "--linger", "-X linger.ms", "KFEED_LINGER", "a.properties:3", "profile safe" or "default"
	// Adjusted, unless empty, says why a rule replaced the source's value.
	Adjusted string
}

func (o Origin) String() string {
	if o.Adjusted != "" {
		return o.Adjusted
	}
	return o.Place
}

// A Config is the settings in effect, and how each came to be.
type Config struct {
	Settings
	Warnings []*problem.Error

	table    []group // bound to Settings, so a Config is not to be copied
	origins  map[Name]Origin
	unparsed map[Name]bool // the rules pass over these, so as not to blame a default
	problems []error

	environ []string
	file    configFile
	named   []string // for Files
	sandbox bool
}

// Origin returns where a setting's value came from.
func (c *Config) Origin(name Name) Origin { return c.origins[name] }

// Explicit reports whether a setting was given, even if by a profile or with
// its default value.
func (c *Config) Explicit(name Name) bool { return c.origins[name].Source != FromDefault }

// Describe words a setting for a message: "max.request.size is 1000 (--max-request-size)".
func (c *Config) Describe(name Name) string {
	return fmt.Sprintf("%s is %s (%s)", name, c.setting(name).value, c.origins[name])
}

// A Value is one setting, ready to show.
type Value struct {
	Name   Name
	Group  string
	Text   string
	Plain  any // for JSON: times are milliseconds, sizes bytes, and no value is nil
	Origin Origin
}

// Values lists the settings in the order of the reference page.
func (c *Config) Values() []Value {
	var values []Value
	for _, g := range c.table {
		for _, s := range g.settings {
			if !s.folded || c.Explicit(s.name) {
				values = append(values, Value{s.name, g.title, s.value.String(), s.value.plain(), c.origins[s.name]})
			}
		}
	}
	return values
}

func newConfig() *Config {
	c := &Config{origins: map[Name]Origin{}, unparsed: map[Name]bool{}}
	c.table = newTable(&c.Settings)
	return c
}

func (c *Config) refuse(p *problem.Error) { c.problems = append(c.problems, p) }
func (c *Config) warn(p *problem.Error)   { c.Warnings = append(c.Warnings, p) }

func (c *Config) settings() []*setting {
	var all []*setting
	for _, g := range c.table {
		all = append(all, g.settings...)
	}
	return all
}

func (c *Config) setting(name Name) *setting {
	s, _ := c.lookup(string(name))
	return s
}

// lookup finds a setting by any of its names, and returns nil if there is none.
func (c *Config) lookup(property string) (*setting, alias) {
	for _, g := range c.table {
		for _, s := range g.settings {
			if string(s.name) == property {
				return s, alias{}
			}
			if i := slices.IndexFunc(s.aliases, func(a alias) bool { return a.name == property }); i >= 0 {
				return s, s.aliases[i]
			}
		}
	}
	return nil, alias{}
}

func (c *Config) defaultLayer() layer {
	l := layer{source: FromDefault}
	for _, s := range c.settings() {
		c.origins[s.name] = Origin{Place: FromDefault.String()}
		if s.byDefault != "" {
			l.entries = append(l.entries, entry{string(s.name), s.byDefault, FromDefault.String()})
		}
	}
	return l
}

func (c *Config) apply(l layer) {
	for _, e := range l.entries {
		s, spelling := c.lookup(e.property)
		c.noteFile(s, e, l.dir)
		switch {
		case s == nil:
			c.judgeForeign(e, l.source)
		case c.keptFromSandbox(s, e, l.source):
		case c.origins[s.name].Source <= l.source:
			c.assign(s, spelling, e, l)
		}
	}
}

func (c *Config) assign(s *setting, spelling alias, e entry, l layer) {
	source := l.source
	before, earlier := s.value.String(), c.origins[s.name]
	var p *problem.Error
	if source.isFile() {
		e.text, p = c.resolve(s, e.text, l.dir)
	}
	if p == nil {
		p = swallowedSecret(s, e.text)
	}
	if _, verbatim := s.value.(secret); !verbatim {
		e.text = strings.TrimSpace(e.text)
	}
	if p == nil && spelling.translate != nil {
		e.text, p = spelling.translate(e.text)
	}
	if p == nil {
		p = s.value.set(e.text)
	}
	if v, ok := s.value.(placed); ok {
		v.givenAt(e.place, l.dir)
	}
	if s.name == jaasConfig {
		c.loginDir = l.dir
	}
	switch {
	case p != nil:
		c.refuse(p.At(e.place))
	case earlier.Source == source && source != FromUserProfile && !strings.EqualFold(earlier.Place, e.place) && !c.unparsed[s.name] && before != s.value.String():
		c.warn(usage("%s overrides %s: both set %s", e.place, earlier.Place, s.name).WithHint("give one of them"))
	}
	if s.name == Partitioner && foldChoice(e.text) == "consistent" {
		c.warn(usage("records without a key are spread, where librdkafka sends them all to partition 0").
			At(e.place).WithHint("name crc32 to accept that"))
	}
	c.origins[s.name] = Origin{Source: source, Place: e.place}
	c.unparsed[s.name] = p != nil
}

// judgeForeign deals with a property that is not a setting. It never quotes the
// value, which may be a secret.
func (c *Config) judgeForeign(e entry, source Source) {
	subject := e.place
	if source.isFile() {
		subject = e.property + " (" + e.place + ")"
	}
	r, refused := findRefusal(e.property)
	switch {
	case refused:
		if !r.allows(strings.TrimSpace(e.text)) {
			c.refuse(usage("%s not supported", r.feature).At(subject).WithHint("%s", r.hint))
		}
	case slices.Contains(inert, e.property):
		// A properties file is shared with clients that have a use for them.
		if source != FromPropertiesFile || e.property == "interceptor.classes" && e.text != "" {
			c.warn(usage("%s has no effect in kfeed", subject).WithHint("remove it"))
		}
	case source == FromPropertiesFile:
		c.passOver(e)
	default:
		c.refuse(c.noSuchSetting(e))
	}
}

func (c *Config) knows(property string) bool {
	s, _ := c.lookup(property)
	_, refused := findRefusal(property)
	return s != nil || refused || slices.Contains(inert, property)
}

func (c *Config) noSuchSetting(e entry) *problem.Error {
	p := usage("no such setting").At(e.place).WithHint("'kfeed validate' lists the settings")
	if near, ok := c.nearestProperty(e.property); ok {
		p = p.WithHint("did you mean %s?", near)
	}
	return p
}

// nearestProperty also knows a flag's name typed in place of its property's.
func (c *Config) nearestProperty(typed string) (string, bool) {
	var names, aliases []string
	for _, s := range c.settings() {
		if s.flag == typed {
			return string(s.name), true
		}
		names = append(names, string(s.name))
		for _, a := range s.aliases {
			aliases = append(aliases, a.name)
		}
	}
	return suggest.Nearest(typed, slices.Concat(names, aliases, foreignNames()))
}
