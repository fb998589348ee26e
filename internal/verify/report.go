package verify

import (
	"cmp"
	"slices"
)

// maxExamples is how many records of each finding are named.
const maxExamples = 5

// A Report is what a comparison found. On a compacted topic it counts keys, not records.
type Report struct {
	// Expected counts the input's records, and Found those of them that the topic has.
	Expected   int64 `json:"expected"`
	Found      int64 `json:"found"`
	Missing    int64 `json:"missing"`
	Duplicated int64 `json:"duplicated"`
	OutOfOrder int64 `json:"out_of_order"`
	Foreign    int64 `json:"foreign"`

	Topics []TopicReport `json:"topics"`
	// Explanations say what else than a failed load may be why records are missing.
	Explanations []Explanation `json:"explanations"`
	First        Examples      `json:"first"`
}

// Differs reports whether the topic fails. If exact, foreign records count too.
func (r *Report) Differs(exact bool) bool {
	return r.Missing+r.Duplicated+r.OutOfOrder > 0 || exact && r.Foreign > 0
}

// A TopicReport says how a topic was compared.
type TopicReport struct {
	Name string `json:"name"`
	// Read counts its committed records.
	Read       int64 `json:"read"`
	Compacted  bool  `json:"compacted"`
	Timestamps bool  `json:"timestamps_compared"`
}

// Examples are the first records of each finding: by the input's order, and foreign ones by the topic's.
type Examples struct {
	Missing    []Example `json:"missing"`
	Duplicated []Example `json:"duplicated"`
	OutOfOrder []Example `json:"out_of_order"`
	Foreign    []Example `json:"foreign"`
}

// An Example names a record. Either of its places may be nil.
type Example struct {
	*InputPlace
	Topic string `json:"topic"`
	// For a missing record, TopicPlace is the one in which its key ends instead.
	*TopicPlace
	// After, unless nil, is a later line of the same source, which the topic has first.
	After *int64 `json:"after_line,omitzero"`

	rank rank
}

// An InputPlace is a line of a source, as receipts name it.
type InputPlace struct {
	Source string `json:"source"`
	Line   int64  `json:"line"`
}

// A TopicPlace is an offset of a partition.
type TopicPlace struct {
	Partition int32 `json:"partition"`
	Offset    int64 `json:"offset"`
}

// A rank orders examples: by ordinal, and then by topic, partition and offset.
type rank [4]int64

const noLine = -1

// findings fill in a report.
type findings struct {
	report  Report
	topics  []*topic
	sources []string
}

// newFindings starts with empty lists, which JSON would otherwise have as null.
func newFindings(topics []*topic, sources []string) *findings {
	none := []Example{}
	return &findings{Report{Topics: []TopicReport{}, Explanations: []Explanation{}, First: Examples{none, none, none, none}}, topics, sources}
}

func (f *findings) missing(expected, instead *entry) {
	f.report.Missing++
	f.topics[expected.topic].missing++
	f.name(&f.report.First.Missing, expected, instead, noLine)
}

func (f *findings) duplicated(expected, extra *entry) {
	f.report.Duplicated++
	f.name(&f.report.First.Duplicated, expected, extra, noLine)
}

func (f *findings) outOfOrder(expected, found *entry, afterLine int64) {
	f.report.OutOfOrder++
	f.name(&f.report.First.OutOfOrder, expected, found, afterLine)
}

func (f *findings) foreign(found *entry) {
	f.report.Foreign++
	f.name(&f.report.First.Foreign, nil, found, noLine)
}

// name keeps a record among the examples, if it is one of the first.
func (f *findings) name(examples *[]Example, expected, found *entry, afterLine int64) {
	var r rank
	if expected != nil {
		r[0] = expected.position
	}
	if found != nil {
		r[1], r[2], r[3] = int64(found.topic), int64(found.origin), found.position
	}
	at, _ := slices.BinarySearchFunc(*examples, r, func(e Example, r rank) int { return slices.Compare(e.rank[:], r[:]) })
	if at == maxExamples {
		return
	}
	example := Example{Topic: f.topics[cmp.Or(expected, found).topic].name, rank: r}
	if expected != nil {
		example.InputPlace = &InputPlace{f.sources[expected.origin], expected.line}
	}
	if found != nil {
		example.TopicPlace = &TopicPlace{found.origin, found.position}
	}
	if afterLine != noLine {
		example.After = new(afterLine)
	}
	*examples = slices.Insert(*examples, at, example)
	*examples = (*examples)[:min(len(*examples), maxExamples)]
}
