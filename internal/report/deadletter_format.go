package report

import (
	"kfeed/internal/record"
)

// deadLetterStart opens every entry, and gives the format's version.
const deadLetterStart = `{"kfeed_dead_letter":1`

func appendDeadLetter(dst []byte, source string, status record.Status, r *letter) []byte {
	dst = appendString(append(append(dst, deadLetterStart...), `,"source":`...), source)
	dst = appendDecimal(append(dst, `,"line":`...), r.Line)
	dst = appendString(append(dst, `,"status":`...), status.String())
	dst = appendString(append(dst, `,"error":`...), r.Err.Message)
	if r.Topic != "" {
		dst = appendString(append(dst, `,"topic":`...), r.Topic)
	}
	switch {
	case r.Oversize > 0:
		dst = appendDecimal(append(dst, `,"size":`...), r.Oversize)
	case r.Cells.Has(record.Withheld):
		if dst = append(dst, `,"withheld":true`...); r.Raw != nil {
			dst = AppendMember(append(dst, ','), "rest", r.Raw)
		}
	case r.Fate == record.Unparsed:
		dst = AppendMember(append(dst, ','), "raw", r.Raw)
	default:
		dst = appendParts(dst, &r.Record)
	}
	if len(r.reading) > len("{}") {
		dst = append(append(dst, `,"input":`...), r.reading...)
	}
	return append(dst, "}\n"...)
}

func appendParts(dst []byte, r *record.Record) []byte {
	if r.Partition != record.AnyPartition {
		dst = appendDecimal(append(dst, `,"partition":`...), int64(r.Partition))
	}
	if r.Timestamp != record.NoTimestamp {
		dst = appendDecimal(append(dst, `,"timestamp":`...), r.Timestamp)
	}
	dst = AppendMember(append(dst, ','), "key", r.Key)
	dst = AppendMember(append(dst, ','), "value", r.Value)
	return appendCellMarks(AppendHeaders(append(dst, ','), r.Headers, AppendMember), r.Cells)
}

func appendCellMarks(dst []byte, marks record.CellMarks) []byte {
	if marks.Has(record.ValueCells) {
		dst = append(dst, `,"cells":true`...)
	}
	if marks.Has(record.KeyCells) {
		dst = append(dst, `,"key_cells":true`...)
	}
	if marks.Has(record.NullsMarked) {
		dst = append(dst, `,"nulls_marked":true`...)
	}
	if marks.Has(record.DecimalComma) {
		dst = append(dst, `,"decimal_comma":true`...)
	}
	if marks.Has(record.DecimalPoint) {
		dst = append(dst, `,"decimal_point":true`...)
	}
	if marks.Has(record.Reshaped) {
		dst = append(dst, `,"reshaped":true`...)
	}
	return dst
}
