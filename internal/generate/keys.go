package generate

import (
	"math"

	"kfeed/internal/problem"
)

const (
	// MaxDistinctKeys lets every key's number fit 32 bits.
	MaxDistinctKeys = math.MaxInt32
	// Up to fewKeys are always made in advance, and so are sure to differ. More are, up to
	// the two limits, if the schema has no field that can hold their numbers.
	fewKeys                       = 1000
	maxListedKeys, maxListedBytes = 1_000_000, 64 << 20
	// maxRepeats is how many known keys in a row show that the schema has no others.
	maxRepeats = 10_000
)

// KeyNumber says which key record i has, from 1. With no number of distinct keys, each has its own.
func KeyNumber(seed, i, distinct int64) int64 {
	if distinct == 0 {
		return i%MaxDistinctKeys + 1
	}
	r := newRandom(seed, drawStream, i)
	return r.below64(distinct) + 1
}

// Keys are values of which each number has its own.
type Keys struct {
	values      *Values
	seed, count int64
	listed      []string
}

// NewKeys returns so many different keys. For 0 they differ as far as the schema allows.
func NewKeys(values *Values, seed, distinct int64) (*Keys, *problem.Error) {
	k := &Keys{values: values, seed: seed, count: distinct}
	if distinct == 0 {
		k.count = MaxDistinctKeys
		return k, nil
	}
	if distinct > fewKeys && k.holdNumbers() {
		return k, nil
	}
	var key []byte
	var listed []string
	seen := map[string]bool{}
	for number, repeats, size := int64(1), 0, 0; int64(len(listed)) < distinct; number++ {
		if repeats > maxRepeats || len(listed) == maxListedKeys || size > maxListedBytes {
			return nil, problem.New(problem.Usage, "only %s can be made for the key's schema, not %d", problem.Count(len(listed), "different key"), distinct).
				WithHint("lower --distinct-keys")
		}
		if number > distinct { // the numbers are used up, and may be what a check refuses
			k.count = 0
		}
		if key = k.Append(key[:0], number); seen[string(key)] {
			repeats++
			continue
		}
		text := string(key)
		seen[text], listed, repeats, size = true, append(listed, text), 0, size+len(text)
	}
	k.listed = listed
	return k, nil
}

func (k *Keys) holdNumbers() bool {
	for number := range int64(fewKeys) {
		if k.Append(nil, k.count-number); k.values.writer.serials != 0 {
			return false
		}
	}
	return true
}

// Append adds the key of a KeyNumber to dst.
func (k *Keys) Append(dst []byte, number int64) []byte {
	if k.listed != nil {
		return append(dst, k.listed[number-1]...)
	}
	return k.values.append(dst, newRandom(k.seed, keyStream, number), request{number: number, serials: k.count})
}
