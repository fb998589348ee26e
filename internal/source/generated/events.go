package generated

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

var (
	events = strings.Fields("page_view page_view page_view search add_to_cart checkout login refund")
	words  = strings.Fields(`the order was for customer item and with payment from to shipped request
		account card delivery warehouse in stock price of discount returned pending approved after retry
		address changed invoice sent mobile web basket coupon express standard gift review cancelled`)
)

// makeEvents returns records of exactly size bytes each, end to end. They are JSON
// events that mix repeated names, common words and random IDs, so that they
// compress about as real ones do. A size too small for an event cuts it short.
func makeEvents(count, size int) []byte {
	const end = `"}`
	random, all := rand.New(rand.NewPCG(1, 2)), make([]byte, 0, count*size)
	var line []byte
	for id := range count {
		line = fmt.Appendf(line[:0], `{"id":%d,"user":"u%05d","event":"%s","trace":"%016x","amount":%d.%02d,"note":"`,
			id, random.IntN(50_000), events[random.IntN(len(events))], random.Uint64(), random.IntN(500), random.IntN(100))
		whole := len(line)+len(end) <= size
		for len(line) < size {
			if random.IntN(8) == 0 {
				line = fmt.Appendf(line, "%06x ", random.IntN(1<<24))
			} else {
				line = append(append(line, words[random.IntN(len(words))]...), ' ')
			}
		}
		if line = line[:size]; whole {
			copy(line[size-len(end):], end)
		}
		all = append(all, line...)
	}
	return all
}
