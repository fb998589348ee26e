package bench

import (
	"strings"

	"kfeed/internal/problem"
	"kfeed/internal/report"
)

// CountRecords writes "1 record" or "1,200 records".
func CountRecords(n int64) string {
	if n == 1 {
		return "1 record"
	}
	return report.Grouped(n) + " records"
}

// source names the input to the user.
func (s *Series) source() string {
	if s.Generated {
		return "generated JSON"
	}
	return s.Path
}

// rewordText keeps the temporary file, which means nothing to the user, out of a run's text.
func (s *Series) rewordText(text string) string {
	if !s.Generated {
		return text
	}
	path := s.Path
	return strings.NewReplacer(path+": ", s.source()+": ", path+":", "generated record ", path, s.source()).Replace(text)
}

// reword fits a problem that was written for produce to bench, which lacks some of its flags.
func (s *Series) reword(p *problem.Error) *problem.Error {
	reworded := *p
	reworded.Message, reworded.Hint = s.rewordText(p.Message), s.rewordText(p.Hint)
	reworded.Hint, _, _ = strings.Cut(reworded.Hint, "; --on-error ")
	// The guard of a topic's subject offers a flag that generated records do not take.
	if s.Generated && p.Kind == problem.Usage && strings.Contains(p.Hint, "--value-format bytes") {
		reworded.Hint = "generated records have no schema: use a topic without a subject, or give a FILE and its --value-format"
	}
	return &reworded
}
