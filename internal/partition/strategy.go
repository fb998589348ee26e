package partition

import "hash/crc32"

// A Strategy maps records to partitions.
type Strategy uint8

// The strategies.
const (
	Murmur2       Strategy = iota // Java's default
	UniformSticky                 // ignores keys, and fills one batch at a time
	RoundRobin                    // ignores keys, and moves on with every record
	CRC32                         // librdkafka's default, consistent_random
	FNV1a                         // sarama's default
)

// StrategyNames lists the strategies' names, in the order of their constants.
func StrategyNames() []string {
	return []string{"murmur2", "uniform-sticky", "round-robin", "crc32", "fnv1a"}
}

func (s Strategy) String() string { return StrategyNames()[s] }

// IgnoresKeys reports whether records with equal keys may land apart.
func (s Strategy) IgnoresKeys() bool { return s == UniformSticky || s == RoundRobin }

// hash returns the number that decides a key's partition, if the key does.
func (s Strategy) hash(key []byte) (hash uint32, decides bool) {
	switch {
	case key == nil:
		return 0, false
	case s == Murmur2:
		return javaHash(key), true
	case s == CRC32 && len(key) > 0: // librdkafka takes an empty key for no key
		return crc32.ChecksumIEEE(key), true
	case s == FNV1a:
		// The magnitude of the hash as a signed number.
		if hash = fnv1a(key); int32(hash) < 0 {
			hash = -hash
		}
		return hash, true
	}
	return 0, false
}

func javaHash(key []byte) uint32 { return murmur2(key) & 0x7fffffff }
