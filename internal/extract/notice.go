package extract

import "kfeed/internal/record"

// A notice is a warning that is given once.
type notice uint8

const (
	mayDuplicate notice = iota
	strangerDropped
	noPartition
	unmarkedBase64
	nullsLost
	bytesLost
	noticeCount
)

var notices = [noticeCount]struct{ message, hint string }{
	mayDuplicate:    {"this dead letter's status is unknown: it may be in the topic already, as may others like it", "replaying such entries can duplicate them"},
	strangerDropped: {"an envelope has no such member, and it is not sent", "its members are key, value, headers, timestamp, partition and topic"},
	noPartition:     {"the envelope has no partition to keep", "the partitioner chooses for such records"},
	unmarkedBase64: {"kafkactl dumps binary data as base64 that cannot be told from text",
		"for binary data, dump with --key-encoding base64 --value-encoding base64, and load with --key-format base64 --value-format base64"},
	nullsLost: {"kaf dumps null and empty alike: an empty key is sent as null, and an empty value as empty", "add -Z to send empty values as tombstones"},
	bytesLost: {"the record holds U+FFFD, which rpk and kaf dump in place of bytes that are not UTF-8", "a dump made with kcat -C -J keeps every byte"},
}

// warn gives a notice about r, or about the member of its envelope that has a name.
func (e *Extractor) warn(n notice, r *record.Record, name []byte) {
	if e.warned[n] || e.options.Warn == nil {
		return
	}
	e.warned[n] = true
	warning := bad("%s", notices[n].message).WithCause(notices[n].message).WithHint("%s", notices[n].hint)
	if name != nil {
		warning = warning.At(quoteName(string(name)))
	}
	e.options.Warn(warning.At(record.Place(e.chunk.Source, r.Line)))
}
