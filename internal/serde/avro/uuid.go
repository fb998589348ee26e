package avro

import "encoding/hex"

const notAUUID reason = "is not hex digits in groups of 8-4-4-4-12"

func appendUUID(dst []byte, n *node, text []byte) ([]byte, reason) {
	if len(text) != 36 || text[8] != '-' || text[13] != '-' || text[18] != '-' || text[23] != '-' {
		return dst, notAUUID
	}
	id := make([]byte, 0, uuidSize)
	for _, group := range [...][]byte{text[:8], text[9:13], text[14:18], text[19:23], text[24:]} {
		var err error
		if id, err = hex.AppendDecode(id, group); err != nil {
			return dst, notAUUID
		}
	}
	if n.kind == fixedKind {
		return append(dst, id...), fits
	}
	return appendBytes(dst, text), fits
}
