package generate

import "math/bits"

// random is SplitMix64. It is spelt out because records must be the same under every
// version of Go, and because it is seeded anew for each of them.
type random uint64

// A stream keeps apart the uses of one seed and number.
type stream uint64

const (
	valueStream stream = iota + 1
	keyStream
	drawStream
	probeStream
)

func newRandom(seed int64, of stream, number int64) random {
	r := random(seed)
	r = random(r.next() + uint64(of))
	r = random(r.next() + uint64(number))
	return random(r.next())
}

func (r *random) next() uint64 {
	*r += 0x9e3779b97f4a7c15
	z := uint64(*r)
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// below64 returns a number from 0 to n-1.
func (r *random) below64(n int64) int64 {
	high, _ := bits.Mul64(r.next(), uint64(n))
	return int64(high)
}

func (r *random) below(n int) int           { return int(r.below64(int64(n))) }
func (r *random) between(low, high int) int { return low + r.below(high-low+1) }
func (r *random) oneIn(n int) bool          { return r.below(n) == 0 }

func pick[T any](r *random, from []T) T { return from[r.below(len(from))] }

// appendHex adds up to 16 random digits.
func (r *random) appendHex(dst []byte, digits int) []byte {
	for n := r.next(); digits > 0; digits, n = digits-1, n>>4 {
		dst = append(dst, "0123456789abcdef"[n&15])
	}
	return dst
}
