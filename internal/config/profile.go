package config

import (
	"cmp"
	"slices"

	"kfeed/internal/problem"
)

// A Preset is a profile: settings that go together, under a name.
type Preset struct {
	Name    string
	Purpose string
	GivesUp string
	Sets    []Property
}

// A Property is a setting's name with a value, as -X takes them.
type Property struct {
	Name  Name
	Value string
}

func (p Property) String() string { return string(p.Name) + "=" + p.Value }

// Profiles returns the built-in profiles.
func Profiles() []Preset {
	safe := []Property{{Idempotence, "true"}, {Acks, "all"}, {Retries, "2147483647"}, {MaxInFlight, "5"}}
	return []Preset{{
		Name: "safe",
		Purpose: "Every in-sync replica has each record, once and in order. These are the defaults, " +
			"but named as a profile they count as explicit: a flag that would undo idempotence is refused.",
		GivesUp: "A little latency: each request waits for the replicas.",
		Sets:    safe,
	}, {
		Name:    "high-throughput",
		Purpose: "The guarantees of safe, in fuller batches, compressed.",
		GivesUp: "Up to 20ms of latency on slow input, and processor time to compress.",
		Sets:    slices.Concat(safe, []Property{{Compression, "snappy"}, {Linger, "20"}, {BatchSize, "32768"}}),
	}, {
		Name:    "fire-and-forget",
		Purpose: "Write to the socket and move on, for data that you can afford to lose.",
		GivesUp: "Any knowledge that a record arrived: no acknowledgements, retries, offsets or receipts.",
		Sets:    []Property{{Acks, "0"}, {Idempotence, "false"}, {Retries, "0"}, {Report, "none"}},
	}}
}

// profileLayer returns what the named profile sets: nothing, if there is none.
func profileLayer(name string) layer {
	l := layer{source: FromProfile}
	for _, preset := range Profiles() {
		if preset.Name != name {
			continue
		}
		for _, p := range preset.Sets {
			l.entries = append(l.entries, entry{property: string(p.Name), text: p.Value, place: "profile " + name})
		}
	}
	return l
}

type profileName struct{ to *string }

func (p profileName) String() string  { return cmp.Or(*p.to, "none") }
func (p profileName) accepts() string { return orList(p.choices()) }

func (p profileName) plain() any {
	if *p.to == "" {
		return nil
	}
	return *p.to
}

func (p profileName) choices() []string {
	var names []string
	for _, preset := range Profiles() {
		names = append(names, preset.Name)
	}
	return names
}

func (p profileName) set(text string) *problem.Error {
	name := foldChoice(text)
	if !slices.Contains(p.choices(), name) {
		return unknownChoice(text, p.choices())
	}
	*p.to = name
	return nil
}
