package problem

import "strconv"

// The sources that have no path: standard input, and generated records.
const (
	StdinSource     = "-"
	GeneratedSource = "(generated)"
)

// LinePlace names a line of a source in a message.
func LinePlace(source string, line int64) string {
	if source == GeneratedSource {
		return "generated record " + strconv.FormatInt(line, 10)
	}
	if source == StdinSource {
		source = "stdin"
	}
	return source + ":" + strconv.FormatInt(line, 10)
}

// AtLine is At for a line of the input. It also keeps the source and the line apart,
// for programs that read the log or the summary.
func (e *Error) AtLine(source string, line int64) *Error {
	c := e.At(LinePlace(source, line))
	c.Source, c.Line = source, line
	return c
}
