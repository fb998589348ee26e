package generate

import (
	"strconv"
	"strings"
	"sync"
)

var eventNames = [...]string{"page_view", "page_view", "page_view", "search", "add_to_cart", "checkout", "login", "refund"}

const (
	proseSize = 256 << 10
	// pieceSize is how much of the prose a note takes from one place.
	pieceSize = 48
)

// prose mixes common words and random IDs, so that events compress about as real ones do.
var prose = sync.OnceValue(func() (text []byte) {
	words := strings.Fields(`the order was for customer item and with payment from to shipped request
		account card delivery warehouse in stock price of discount returned pending approved after retry`)
	for r := random(0); len(text) < proseSize+pieceSize; text = append(text, ' ') {
		if r.oneIn(8) {
			text = r.appendHex(text, 6)
		} else {
			text = append(text, pick(&r, words)...)
		}
	}
	return text
})

// AppendEvent adds value i, from 0, of a run with no schema: JSON of exactly size
// bytes. A small one has only the fields that fit, and spaces for the rest.
func AppendEvent(dst []byte, seed, i int64, size int) []byte {
	r := newRandom(seed, valueStream, i)
	if size == 1 {
		return append(dst, byte('0'+r.below(10)))
	}
	start := len(dst)
	end := start + size - len("}")
	dst = strconv.AppendInt(append(dst, `{"id":`...), i+1, 10)
	ends := [...]int{start + len("{"), len(dst), 0, 0, 0, 0}
	dst = append(strconv.AppendInt(append(dst, `,"user":"u`...), 10_000+r.below64(50_000), 10), '"')
	ends[2] = len(dst)
	dst = append(append(append(dst, `,"event":"`...), pick(&r, eventNames[:])...), '"')
	ends[3] = len(dst)
	cents := r.below64(50_000)
	dst = append(strconv.AppendInt(append(dst, `,"amount":`...), cents/100, 10), '.', byte('0'+cents/10%10), byte('0'+cents%10))
	ends[4] = len(dst)
	dst = append(r.appendHex(append(dst, `,"trace":"`...), 16), '"')
	ends[5] = len(dst)

	if len(dst)+len(`,"note":""`) <= end {
		dst = append(dst, `,"note":"`...)
		for text := prose(); len(dst) < end-1; {
			dst = append(dst, text[r.below(proseSize):][:min(pieceSize, end-1-len(dst))]...)
		}
		return append(dst, '"', '}')
	}
	for last := len(ends) - 1; len(dst) > end; last-- {
		dst = dst[:ends[last]]
	}
	for len(dst) < end {
		dst = append(dst, ' ')
	}
	return append(dst, '}')
}
