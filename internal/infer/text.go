package infer

import (
	"bytes"

	"kfeed/internal/serde/schema"
)

// texts is what some strings can be read as, other than text.
type texts struct {
	seen bool
	// These say that some string is not of the kind.
	notNumbers, notBooleans bool
	notTimes                timeSet
	// hasDate says that one has no time of day, which a timestamp would make up.
	hasDate bool
	// hasOffset says that a time names a zone other than UTC, which no Avro type keeps.
	hasOffset bool
	// numbers means nothing if notNumbers.
	numbers  numbers
	nearMiss nearMiss
}

func (in *Inferrer) observeString(s *shape, quoted []byte) {
	if len(quoted) == len(`""`) && in.strings.EmptyIsNull() {
		s.hasEmptyCell = true
		return
	}
	t, isCell := &s.texts, in.strings != schema.Literal
	if t.seen = true; t.notNumbers && t.notBooleans && t.notTimes == allTimes && t.nearMiss.ruledOut == allSpellings {
		return
	}
	text, _ := schema.Unquote(quoted, &in.scratch)
	t.nearMiss.add(text, in.strings)
	t.notBooleans = t.notBooleans || !isCell || !isBooleanCell(text)
	if t.notNumbers = t.notNumbers || !isCell; !t.notNumbers {
		var room [40]byte
		plain, ok := in.strings.DecimalMark().Plain(room[:], text)
		if t.notNumbers = !ok || !isNumberCell(plain); !t.notNumbers {
			t.numbers.add(plain)
		}
	}
	if t.notTimes != allTimes {
		spelt, hasOffset := in.clock.spelling(text)
		t.hasDate, t.hasOffset = t.hasDate || spelt&dates != 0, t.hasOffset || hasOffset
		t.notTimes = allTimes &^ in.clock.holding(spelt&^t.notTimes, quoted, in.strings)
	}
}

// isBooleanCell leaves out yes, no, 1 and 0, which the encoder would take too.
func isBooleanCell(text []byte) bool {
	return len(text) == len("true") && bytes.EqualFold(text, []byte("true")) || len(text) == len("false") && bytes.EqualFold(text, []byte("false"))
}

func (t *texts) absorb(other texts) {
	t.seen, t.hasDate, t.hasOffset = t.seen || other.seen, t.hasDate || other.hasDate, t.hasOffset || other.hasOffset
	t.notNumbers, t.notBooleans = t.notNumbers || other.notNumbers, t.notBooleans || other.notBooleans
	t.notTimes |= other.notTimes
	t.numbers.absorb(other.numbers)
	t.nearMiss.absorb(other.nearMiss)
}
