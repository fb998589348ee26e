package report

import (
	"fmt"

	"github.com/fatih/color"
	"github.com/go-json-experiment/json/jsontext"

	"kfeed/internal/console"
	"kfeed/internal/record"
)

// A format appends one receipt, with its newline.
type format interface {
	appendReceipt(dst []byte, p *page, e *entry, d *detail) ([]byte, error)
}

func newFormat(opts *Options) format {
	switch {
	case opts.Template != nil:
		return newTemplateFormat(opts.Template, console.IsTerminal(opts.Out))
	case opts.Style == JSONL:
		return &jsonFormat{}
	default:
		return newTextFormat(console.NewPalette(opts.Out, opts.Color))
	}
}

var statusColors = [...]color.Attribute{
	record.Acked:   color.FgGreen,
	record.Sent:    color.FgCyan,
	record.Failed:  color.FgRed,
	record.Unknown: color.FgYellow,
	record.Planned: color.FgBlue,
}

// A stem is the text around a receipt's line number, which its neighbours
// nearly always share: it is escaped once and then copied.
type stem struct {
	source, topic         string
	status                record.Status
	beforeLine, afterLine []byte
}

// moveTo reports whether the stem's text must be built again.
func (s *stem) moveTo(source, topic string, status record.Status) bool {
	if s.status == status && s.topic == topic && s.source == source {
		return false
	}
	s.source, s.topic, s.status = source, topic, status
	return true
}

func (s *stem) appendAround(dst []byte, line int64) []byte {
	dst = append(dst, s.beforeLine...)
	dst = appendDecimal(dst, line)
	return append(dst, s.afterLine...)
}

// textFormat writes "orders.jsonl:3 acked orders[2]@41", less what is null.
type textFormat struct {
	stem
	statuses [len(statusColors)]string
}

func newTextFormat(palette console.Palette) *textFormat {
	f := &textFormat{}
	for status, tint := range statusColors {
		f.statuses[status] = " " + palette.Paint(record.Status(status).String(), tint)
	}
	return f
}

func (f *textFormat) appendReceipt(dst []byte, p *page, e *entry, d *detail) ([]byte, error) {
	if f.moveTo(p.source, p.topics[d.topic], e.status) {
		f.beforeLine = append(append(f.beforeLine[:0], console.Escape(f.source)...), ':')
		f.afterLine = append(f.afterLine[:0], f.statuses[f.status]...)
		if f.topic != "" {
			f.afterLine = append(append(f.afterLine, ' '), console.Escape(f.topic)...)
		}
	}
	dst = f.appendAround(dst, e.line)
	if d.partition != absent {
		dst = append(appendDecimal(append(dst, '['), int64(d.partition)), ']')
	}
	if d.offset != absent {
		dst = appendDecimal(append(dst, '@'), d.offset)
	}
	if why := p.reason(e); why != nil {
		message := why.MessageAt(fmt.Sprintf("%s[%d]", f.topic, d.partition))
		dst = append(append(dst, ": "...), console.Escape(message)...)
	}
	return append(dst, '\n'), nil
}

type jsonFormat struct {
	stem
	// A chunk's records mostly share a timestamp, the longest of the numbers.
	timestamp     int64
	timestampText []byte
}

func (f *jsonFormat) appendReceipt(dst []byte, p *page, e *entry, d *detail) ([]byte, error) {
	if f.moveTo(p.source, p.topics[d.topic], e.status) {
		f.beforeLine = append(appendString(append(f.beforeLine[:0], `{"source":`...), f.source), `,"line":`...)
		f.afterLine = append(appendString(append(f.afterLine[:0], `,"status":`...), f.status.String()), `,"topic":`...)
		if f.topic == "" {
			f.afterLine = append(f.afterLine, "null"...)
		} else {
			f.afterLine = appendString(f.afterLine, f.topic)
		}
	}
	if f.timestamp != d.timestamp || f.timestampText == nil {
		f.timestamp, f.timestampText = d.timestamp, appendNumber(f.timestampText[:0], d.timestamp)
	}
	dst = f.appendAround(dst, e.line)
	dst = appendNumber(append(dst, `,"partition":`...), int64(d.partition))
	dst = appendNumber(append(dst, `,"offset":`...), d.offset)
	dst = append(append(dst, `,"timestamp":`...), f.timestampText...)
	dst = appendNumber(append(dst, `,"key_size":`...), int64(d.keySize))
	dst = appendNumber(append(dst, `,"value_size":`...), int64(d.valueSize))
	if why := p.reason(e); why != nil {
		dst = appendString(append(dst, `,"error":`...), why.Message)
	}
	return append(dst, "}\n"...), nil
}

func appendNumber(dst []byte, n int64) []byte {
	if n == absent {
		return append(dst, "null"...)
	}
	return appendDecimal(dst, n)
}

func appendString(dst []byte, text string) []byte {
	// The error only tells that invalid UTF-8 became U+FFFD.
	dst, _ = jsontext.AppendQuote(dst, text)
	return dst
}
