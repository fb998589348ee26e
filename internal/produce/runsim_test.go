package produce

import (
	"container/heap"
	"flag"
	"iter"
	"math/rand/v2"
	"testing"
	"time"

	"kfeed/internal/commit"
	"kfeed/internal/produce/wire"
	"kfeed/internal/record"
	"kfeed/internal/stop"
)

// The simulation of a whole run is in this package because it shares the sender's
// model of the brokers, the coordinator and the network.

var runSeeds = flag.Uint64("run-seeds", 2000, "how many jobs to simulate, from -seed on; with 1, the job is traced")

// TestWholeRuns runs a job again and again until it exits with 0, through faults,
// signals and crashes. The topics must then equal the input, which for some is files.
func TestWholeRuns(t *testing.T) {
	compressor, err := wire.NewCompressor(wire.Snappy, 0)
	if err != nil {
		t.Fatal(err)
	}
	seen, endings := coverage{codes: map[int16]int{}}, map[ending]int{}
	endingsOverFiles := map[ending]int{}
	for seed := *firstSeed; seed < *firstSeed+*runSeeds; seed++ {
		j := newSimulatedJob(seed, compressor, &seen)
		if j.endings = endings; j.folder != nil {
			j.endings = endingsOverFiles
		}
		if *runSeeds == 1 {
			j.world.log = t.Logf
		}
		if j.runUntilDone(); j.world.violation != nil {
			t.Fatalf("broken promise %v\n%+v\n%+v\nreplay it: go test ./internal/produce -run WholeRuns -run-seeds 1 -seed %d", j.world.violation, j.script, j.world.scenario, seed)
		}
	}
	t.Logf("%d jobs; their runs ended so: %v, and over files so: %v", *runSeeds, endings, endingsOverFiles)
	for _, each := range []ending{succeeded, crashed, signalled, failed, inDoubt, refused} {
		if endings[each] == 0 && *runSeeds >= 2000 {
			t.Errorf("no run %s", each)
		}
		if endingsOverFiles[each] == 0 && *runSeeds >= 2000 && each != refused {
			t.Errorf("no run over files %s", each)
		}
	}
}

// An ending is how one run of a job came out.
type ending string

const (
	succeeded ending = "succeeded"
	crashed   ending = "crashed"
	signalled ending = "was signalled"
	failed    ending = "failed"
	inDoubt   ending = "was in doubt"
	refused   ending = "was refused"
)

// A script is the command line of a job, and the luck of its runs.
type script struct {
	commit       commit.Policy
	stop         stop.Policy
	closeTimeout time.Duration
	// troubledRuns is how many runs may meet a crash, a signal or a blocked output.
	troubledRuns int
	// idles says that the input may pause for longer than a transaction may be open.
	idles bool
	// followsFiles says that the input is files that change, each with its own position.
	followsFiles bool
}

// A line is a record of the job's input.
type line struct {
	place
	size int
	// bad lines are rejected. origin is the source record of a consumer group's job.
	bad    bool
	origin int64
}

// A simulatedJob is what outlasts a run: the input, the cluster and the dead letters.
type simulatedJob struct {
	script
	world   *simulation
	random  *rand.Rand
	endings map[ending]int

	lines []line
	// folder holds the lines if the job followsFiles.
	folder *modelFolder
	// sent says what each of the world's records is: a line's index, or a position.
	sent []payload
	// deadLetters marks the lines that are on disk.
	deadLetters map[int]bool
	data        []*modelTopic
	positions   *modelTopic
}

type payload struct {
	line     int
	position *storedPosition
}

const maxRuns = 300

func newSimulatedJob(seed uint64, compressor *wire.Compressor, seen *coverage) *simulatedJob {
	s := newWorld(seed, compressor, seen)
	j := &simulatedJob{world: s, random: s.random, deadLetters: map[int]bool{}}
	j.drawScript()
	for range s.topicCount + 1 {
		s.createTopic()
	}
	j.data, j.positions = s.topics[:s.topicCount], s.topics[s.topicCount]
	if j.drawLines(); j.followsFiles {
		j.folder = j.newFolder()
	}
	for n := s.random.IntN(6); n > 0 && s.climate != slow; n-- {
		s.after(s.pause(2*time.Second), s.disturb)
	}
	for range s.recreations {
		s.after(s.pause(2*time.Second), func() { s.recreate(oneOf(s.random, j.data...)) })
	}
	return j
}

func (j *simulatedJob) drawScript() {
	s, random := j.world, j.random
	// Faults pass, and no record is one that the brokers would always refuse.
	s.Acks, s.Idempotent, s.MaxBlock, s.poisonRate, s.maxMessageBytes = AcksAll, true, Forever, 0, 1<<20
	s.Retries, s.DeliveryTimeout, s.calmAfter = max(s.Retries, 1), max(s.DeliveryTimeout, 3*time.Second), min(s.calmAfter, 5*time.Second)
	s.Transactor = s.newTransactor(random)
	s.coordinator = modelCoordinator{identity: wire.Producer{ID: s.Transactor.ProducerID}, previous: wire.NoProducer}

	j.script = script{
		commit:       oneOf(random, commit.Policy{}, commit.Policy{EveryRecords: 1 + random.Int64N(30)}, commit.Policy{Every: 50 * time.Millisecond}, commit.Policy{Every: time.Second}),
		closeTimeout: oneOf(random, 50*time.Millisecond, 30*time.Second), troubledRuns: random.IntN(5), idles: random.IntN(4) == 0,
	}
	if s.climate == slow {
		j.commit = oneOf(random, commit.Policy{Every: time.Second}, commit.Policy{EveryRecords: 1000})
		s.records /= 2
	}
	j.commit.Timeout, j.commit.GroupsRecords = s.Transactor.Timeout, random.IntN(4) == 0
	if j.commit.AllOrNothing() {
		j.idles = false
	} else if random.IntN(2) == 0 {
		j.stop.MaxErrors = stop.Unlimited
	}
	j.followsFiles = s.climate != slow && !j.commit.GroupsRecords && random.IntN(3) == 0
	// A group's offsets know no topic IDs. An old broker takes a late batch for a new
	// topic into whatever transaction is open. Archived files could not be sent again.
	if s.KeepGoing = j.stop.KeepsGoing(); j.commit.GroupsRecords || s.oldBroker || j.followsFiles {
		s.recreations = 0
	}
}

func (j *simulatedJob) drawLines() {
	s, random := j.world, j.random
	badRate, origin := oneOf(random, 0, 0, 0.02), int64(0)
	for range s.records {
		l := line{place: place{oneOf(random, j.data...).name, random.Int32N(int32(s.partitions))}, size: minValue + random.IntN(40), bad: random.Float64() < badRate}
		if s.climate == slow {
			l.size, l.bad = slowValue, false
		}
		origin += random.Int64N(2)
		l.origin = origin
		j.lines = append(j.lines, l)
	}
}

func (j *simulatedJob) runUntilDone() {
	s := j.world
	for run := 0; s.violation == nil; run++ {
		if run == maxRuns {
			s.violate("the job is not done after %d runs", run)
			return
		}
		end := j.runOnce(run < j.troubledRuns)
		s.Trace("run %d %s", run, end)
		if j.endings[end]++; end == succeeded {
			j.checkAfterLateRequests()
			return
		}
		if s.climate == slow {
			// The model has one connection to each broker, which the last run's requests still fill.
			s.fence()
			j.passTime(nil, s.now+2*time.Minute)
		}
		j.passTime(nil, s.now+s.pause(200*time.Millisecond))
	}
}

// runOnce starts a process, and returns when it has exited or crashed.
func (j *simulatedJob) runOnce(troubled bool) ending {
	s := j.world
	p, ok := j.startProcess()
	if !ok {
		j.restart()
		return refused
	}
	crashAt := never
	if troubled {
		crashAt = p.scheduleTrouble()
	}
	resume, kill := iter.Pull(p.main)
	defer kill()
	defer p.disconnect()
	for until, running := resume(); running; until, running = resume() {
		if !j.passTime(until, crashAt) {
			j.checkCommitted()
			return crashed
		}
	}
	end := j.judge(p)
	if s.violation == nil && end == succeeded && p.mayHaveMissedARecreation() {
		return failed // the next run finds out
	}
	return end
}

// passTime runs the world until a condition holds, and then returns true, or else
// until the deadline. With no condition, there is no process either.
func (j *simulatedJob) passTime(until func() bool, deadline instant) bool {
	s := j.world
	for steps := 0; s.violation == nil; steps++ {
		wake := never
		if until != nil {
			s.machine.now = s.now
			if wake = s.machine.advance(); until() {
				return true
			}
		}
		next := never
		if len(s.agenda.events) > 0 {
			next = s.agenda.events[0].at
		}
		switch {
		case steps == maxSteps, until != nil && min(wake, next, deadline) >= never:
			s.violate("the run does not end")
		case deadline <= min(wake, next):
			s.now = max(s.now, min(deadline, never-time.Hour))
			return false
		case wake < next:
			s.now = wake
		default:
			s.now, s.machine.now = next, next
			heap.Pop(&s.agenda).(event).happen()
		}
	}
	return false
}

// restart is what the user does for a topic that was created anew: start from zero,
// with every topic empty.
func (j *simulatedJob) restart() {
	j.passTime(nil, j.world.now+time.Minute)
	for _, t := range j.world.topics {
		j.world.recreate(t)
	}
}

// visible returns what a read_committed consumer sees of a partition.
func (j *simulatedJob) visible(l *modelLog) (payloads []payload) {
	end := len(l.ordinals)
	if len(l.undecided) > 0 {
		end = l.undecided[0]
	}
	for _, ordinal := range l.ordinals[:end] {
		if ordinal != hidden {
			payloads = append(payloads, j.sent[ordinal])
		}
	}
	return payloads
}

// enter gives a record the number by which the model's logs know it.
func (j *simulatedJob) enter(what payload) record.Ordinal {
	j.sent, j.world.inputs = append(j.sent, what), append(j.world.inputs, simRecord{})
	return record.Ordinal(len(j.sent) - 1)
}
