package input

import "kfeed/internal/problem"

// A CutShort is the error for a last source that ends inside a record, as one
// does that is still being written.
type CutShort struct {
	cause *problem.Error
	// Lines is how many lines that record has begun.
	Lines int64
	// Oversize says that it is past the size limit already.
	Oversize bool
}

func (c *CutShort) Error() string { return c.cause.Error() }
func (c *CutShort) Unwrap() error { return c.cause }

func newCutShort(cause *problem.Error, f *parsingFramer) *CutShort {
	c := &CutShort{cause: cause}
	switch p := f.parser.(type) {
	case *csvParser:
		c.Lines, c.Oversize = p.scanner.breaks, p.dropped > 0
		if rest := f.buffer[f.used:]; len(rest) > 0 && rest[len(rest)-1] != '\n' && rest[len(rest)-1] != '\r' {
			c.Lines++
		}
	case *jsonParser:
		if p.startLine > 0 {
			c.Lines, c.Oversize = p.line-p.startLine, p.size > p.out.limit
			if p.previous != '\n' {
				c.Lines++
			}
		}
	case *framedParser:
		c.Oversize = p.inRecord && p.size > p.out.limit
	}
	return c
}
