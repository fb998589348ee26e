package generated

import (
	"encoding/base64"
	"encoding/hex"
	"strconv"

	"kfeed/internal/serde"
)

// appendKey adds the text that the key's format turns into the key of that number.
func (r *Reader) appendKey(dst []byte, number int64) []byte {
	if r.keys != nil {
		return r.keys.Append(dst, number)
	}
	var buffer [32]byte
	word := strconv.AppendInt(append(buffer[:0], "key-"...), number, 10)
	switch r.records.KeyFormat {
	case serde.Int32, serde.Int64, serde.Double:
		return strconv.AppendInt(dst, number, 10)
	case serde.JSON:
		return append(append(append(dst, '"'), word...), '"')
	case serde.Hex:
		return hex.AppendEncode(dst, word)
	case serde.Base64:
		return base64.StdEncoding.AppendEncode(dst, word)
	default:
		return append(dst, word...)
	}
}
