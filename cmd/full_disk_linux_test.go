package cmd

import (
	"os"
	"strings"
	"testing"
)

const fullDisk = "/dev/full"

func TestAFullDiskUnderReceiptsStopsTheRun(t *testing.T) {
	t.Parallel()
	full, err := os.OpenFile(fullDisk, os.O_WRONLY, 0)
	must(t, err)
	defer full.Close()
	b := startBroker(t)
	p := newProcess(t, b.addr)
	p.cmd.Stdout = full
	p.start().write(numbered(1, 3))
	p.expectExit(1)
	p.expectMessage(`^error: .*receipts.*no space left on device`)
	if s := p.auditCutShort(b); s.Acked != 3 {
		t.Errorf("%d records are acked", s.Acked)
	}
}

func TestAFullDiskUnderTheSummaryFailsTheRun(t *testing.T) {
	t.Parallel()
	b := startBroker(t)
	p := newProcess(t, b.addr, "--summary", fullDisk).load(numbered(1, 3))
	p.expectExit(1)
	p.expectMessage(`^error: .*summary to /dev/full: no space left on device`)
	if statuses := p.auditReceipts(placesIn(b)); statuses["acked"] != 3 {
		t.Errorf("the receipts say %v", statuses)
	}
}

func TestAFullDiskUnderDeadLettersStopsTheRun(t *testing.T) {
	t.Parallel()
	b := startBroker(t)
	p := newProcess(t, b.addr, "--dead-letter", fullDisk, "--on-error", "continue", "--max-request-size", "1000").start()
	p.write(numbered(1, 2) + strings.Repeat("x", 2000) + "\n")
	p.expectExit(1)
	p.expectMessage(`^error: .*/dev/full.*no space left on device`)
	if s := p.audit(b); s.Acked != 2 || s.Failed != 1 {
		t.Errorf("want two acked and one failed: %+v", s)
	}
}
