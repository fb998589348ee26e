//go:build unix

package cmd

import (
	"encoding/json"
	"os"
	"strconv"
	"strings"
	"testing"
)

type receipt struct {
	Line      int
	Status    string
	Partition int
	Offset    int
}

type runSummary struct {
	Read, Acked, Sent, Failed, Unknown, Skipped, Retries int

	ExitCode         int `json:"exit_code"`
	ResumeSkip       int `json:"resume_skip"`
	ResumeDuplicates int `json:"resume_duplicates"`
	Partitions       []struct{ Partition, Records int }
}

// A place is where a record is in the log.
type place struct{ partition, offset int }

// audit holds every receipt and the summary against the log, for a run on
// numbered lines.
func (p *process) audit(b *broker) runSummary {
	p.t.Helper()
	places := placesIn(b)
	statuses, s := p.auditReceipts(places), p.auditSummary(places)
	if statuses["acked"] != s.Acked || statuses["failed"] != s.Failed || statuses["unknown"] != s.Unknown {
		p.t.Errorf("the receipts say %v, and the summary %+v", statuses, s)
	}
	return s
}

// auditCutShort is audit for a run that could not write all of its receipts.
func (p *process) auditCutShort(b *broker) runSummary {
	p.t.Helper()
	places := placesIn(b)
	p.auditReceipts(places)
	return p.auditSummary(places)
}

// placesIn returns the place of each stored line. It fails on a line that is
// cut, repeated or out of order.
func placesIn(b *broker) map[int]place {
	b.t.Helper()
	places := map[int]place{}
	for partition, values := range b.log() {
		previous := 0
		for offset, value := range values {
			line := lineOf(b.t, value)
			if _, repeated := places[line]; repeated || line < previous {
				b.t.Fatalf("line %d is repeated or out of order, at [%d]@%d", line, partition, offset)
			}
			places[line], previous = place{partition, offset}, line
		}
	}
	return places
}

func lineOf(t *testing.T, value string) int {
	t.Helper()
	digits, _, whole := strings.Cut(value, ".")
	line, err := strconv.Atoi(digits)
	if !whole || err != nil {
		t.Fatalf("the log holds %q, which is no whole line of the input", value)
	}
	return line
}

// auditReceipts returns how many receipts have each status.
func (p *process) auditReceipts(places map[int]place) map[string]int {
	p.t.Helper()
	statuses, line := map[string]int{}, 0
	for text := range strings.Lines(p.receipts.String()) {
		if !strings.HasSuffix(text, "\n") {
			break // the pipe or the process ended here
		}
		var r receipt
		must(p.t, json.Unmarshal([]byte(text), &r))
		line++
		at, stored := places[line]
		switch {
		case r.Line != line:
			p.t.Fatalf("receipt %d is %s", line, text)
		case r.Status == "acked" && (!stored || at != place{r.Partition, r.Offset}), r.Status == "failed" && stored:
			p.t.Fatalf("false receipt (stored: %t, at %+v): %s", stored, at, text)
		}
		statuses[r.Status]++
	}
	return statuses
}

func (p *process) summary() (s runSummary) {
	p.t.Helper()
	text, err := os.ReadFile(p.path("summary.json"))
	must(p.t, err)
	must(p.t, json.Unmarshal(text, &s))
	return s
}

func (p *process) auditSummary(places map[int]place) runSummary {
	p.t.Helper()
	s := p.summary()
	var perPartition [testPartitions]int
	beforeSkip := 0
	for line, at := range places {
		if line > s.Read {
			p.t.Fatalf("line %d is in the log, and the summary has read %d", line, s.Read)
		}
		if line <= s.ResumeSkip {
			beforeSkip++
		}
		perPartition[at.partition]++
	}
	expect := func(holds bool, claim string) {
		p.t.Helper()
		if !holds {
			p.t.Errorf("untrue: %s; the log holds %v, and the summary is %+v", claim, perPartition, s)
		}
	}
	// Only unknown records leave room between a claim and the log.
	within := func(least, most int) bool { return least <= most && most <= least+s.Unknown }
	expect(s.Read == s.Acked+s.Sent+s.Failed+s.Unknown+s.Skipped, "the totals add up")
	expect(s.ExitCode == p.cmd.ProcessState.ExitCode(), "exit_code is the process's")
	expect(s.ExitCode != 0 || s.Acked == s.Read, "exit code 0 means that all is acked")
	expect((s.ExitCode == 7) == (s.Unknown > 0), "exit code 7 goes with unknown records")
	expect(within(s.Acked, len(places)), "acked counts the log")
	expect(beforeSkip == s.ResumeSkip, "all that resume_skip passes over is in the log")
	expect(within(len(places)-beforeSkip, s.ResumeDuplicates), "resume_duplicates counts the rest of the log")
	listed := 0
	for _, total := range s.Partitions {
		expect(within(total.Records, perPartition[total.Partition]), "each partition's total counts its log")
		listed += total.Records
	}
	expect(listed == s.Acked, "the partitions add up")
	return s
}
