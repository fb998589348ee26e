package produce

import (
	"slices"
	"time"

	"kfeed/internal/problem"
)

// judge holds the verdict of a process that has exited against the topics.
func (j *simulatedJob) judge(p *process) ending {
	s := j.world
	verdict, committed := p.stop.Verdict(p.recordKinds, j.commit.AllOrNothing()), j.checkCommitted()
	s.Trace("the verdict is %+v", verdict)
	if s.now-time.Second > p.mustEndBy {
		s.violate("the run ended %v after its signals allowed", s.now-p.mustEndBy)
	}
	if slices.Contains(verdict.Kinds, problem.Internal) {
		s.violate("the run blames a bug: %v", verdict.Unreported)
	}
	if i := slices.IndexFunc(j.lines, func(l line) bool { return l.bad }); i >= 0 && slices.Contains(verdict.Kinds, problem.Input) {
		j.lines[i].bad = false // the user mends it
	}
	switch {
	case slices.Contains(verdict.Kinds, problem.Unknown):
		return inDoubt
	case len(verdict.Kinds) == 0 && verdict.Signal == 0:
		if !p.mayHaveMissedARecreation() {
			j.checkComplete()
		}
		return succeeded
	case j.commit.AllOrNothing() && committed > p.committedBefore && !verdict.Lost:
		s.violate("a load of all or nothing has committed, and exits with %+v", verdict)
	case len(verdict.Kinds) == 0:
		return signalled
	}
	return failed
}

// mayHaveMissedARecreation reports whether one came too late for the run's last
// check of the topics, or was of a topic that only earlier runs wrote to.
func (p *process) mayHaveMissedARecreation() bool {
	for i, t := range p.job.data {
		if t.id != p.topicIDs[i] && (p.unchecked || t.recreatedAt >= p.confirmedAt || p.committedBefore > 0) {
			return true
		}
	}
	return false
}

// copies counts each line's committed copies, and checks their place and order.
func (j *simulatedJob) copies() []int {
	copies := make([]int, len(j.lines))
	for _, t := range j.data {
		for partition, l := range t.logs {
			last := -1
			for _, each := range j.visible(l) {
				if each.line <= last && t.recreatedAt == never && !j.followsFiles || j.lines[each.line].place != (place{t.name, int32(partition)}) {
					j.world.violate("line %d follows line %d on %s[%d]", each.line, last, t.name, partition)
				}
				last = each.line
				copies[each.line]++
			}
		}
	}
	return copies
}

// checkCommitted holds at any moment: the topics have a start of the input that
// parts no source record, and each rejected line of it is a dead letter on disk. It
// returns how many lines that is.
func (j *simulatedJob) checkCommitted() (end int) {
	if j.followsFiles {
		return j.folder.checkCommitted()
	}
	s, copies := j.world, j.copies()
	for i, n := range copies {
		if n > 0 {
			end = i + 1
		}
	}
	if s.recreated {
		return end
	}
	for i, l := range j.lines {
		inside := i < end || j.commit.GroupsRecords && end > 0 && l.origin == j.lines[end-1].origin || j.commit.AllOrNothing() && end > 0
		switch {
		case !inside:
		case l.bad && (!j.stop.KeepsGoing() || !j.deadLetters[i]):
			s.violate("the job has passed the bad line %d, which is no dead letter", i)
		case !l.bad && copies[i] != 1:
			s.violate("line %d has %d copies, and lines up to %d are committed", i, copies[i], end-1)
		}
	}
	return end
}

// checkComplete is the promise of exit 0.
func (j *simulatedJob) checkComplete() {
	for i, n := range j.copies() {
		if j.followsFiles && n == 0 && j.folder.writer.Dropped(i) {
			continue
		}
		if bad := j.lines[i].bad; bad && !j.deadLetters[i] || !bad && n != 1 {
			j.world.violate("the job has succeeded, and line %d has %d copies", i, n)
		}
	}
}

// checkAfterLateRequests sees that nothing of the earlier runs arrives afterwards.
func (j *simulatedJob) checkAfterLateRequests() {
	s := j.world
	ended := s.now
	j.passTime(nil, s.now+10*time.Minute)
	s.fence()
	if !slices.ContainsFunc(j.data, func(t *modelTopic) bool { return t.recreatedAt != never && t.recreatedAt >= ended }) {
		j.checkComplete()
	}
}
