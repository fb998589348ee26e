package produce

import (
	"context"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"kfeed/internal/cluster"
	"kfeed/internal/problem"
	"kfeed/internal/produce/wire"
	"kfeed/internal/record"
)

// A Producer drives the machine with a real clock and real connections. It has
// no loop of its own: whichever goroutine brings an event also acts on it, and
// a timer acts while input is idle.
//
// Append, Flush and EndTransaction are for one goroutine at a time; the rest are for any.
type Producer struct {
	client      *cluster.Client
	started     time.Time
	compressors chan *wire.Compressor
	finished    batchList
	// counts has each topic's partitions, for stages that must not wait for mu.
	counts atomic.Pointer[map[string]int32]
	// ctx ends with Close, and takes every request with it.
	ctx  context.Context
	stop context.CancelFunc

	mu      sync.Mutex
	changed sync.Cond
	machine *machine
	timer   *time.Timer
	timerAt instant
	cancels map[*request]context.CancelFunc
	// queued is closed when the last request to a broker has its place on the wire.
	queued map[int32]chan struct{}
}

// Start returns a producer that sends through client.
func Start(config Config, client *cluster.Client, listener Listener) (*Producer, error) {
	if config.Codec == wire.None {
		config.Compressors = 0
	}
	p := &Producer{
		client:      client,
		started:     time.Now(),
		compressors: make(chan *wire.Compressor, config.Compressors),
		timerAt:     never,
		cancels:     map[*request]context.CancelFunc{},
		queued:      map[int32]chan struct{}{},
	}
	for range config.Compressors {
		c, err := wire.NewCompressor(config.Codec, config.CompressionLevel)
		if err != nil {
			return nil, err
		}
		p.compressors <- c
	}
	p.changed.L = &p.mu
	p.ctx, p.stop = context.WithCancel(context.Background())
	p.machine = newMachine(config, p, listener, rand.New(rand.NewPCG(rand.Uint64(), rand.Uint64())))
	p.timer = time.AfterFunc(never, func() { p.handle(func(*machine) { p.timerAt = never }) })
	if config.Acks == AcksNone {
		client.OnDisconnect(func() { go p.handle((*machine).refreshMetadata) })
	}
	p.handle(func(*machine) {})
	return p, nil
}

// AddTopic lets records name a topic. It is called once for each.
func (p *Producer) AddTopic(layout cluster.Topic) {
	p.handle(func(m *machine) {
		m.addTopic(layout)
		p.publishCounts()
	})
}

func (p *Producer) publishCounts() {
	counts := make(map[string]int32, len(p.machine.topics))
	for name, t := range p.machine.topics {
		counts[name] = t.count
	}
	p.counts.Store(&counts)
}

// Configure tells the producer a topic's own settings. Batches stay small until
// it knows them, or has found their limit by trying.
func (p *Producer) Configure(topic string, config cluster.TopicConfig) {
	p.handle(func(m *machine) { m.learnedConfig(topic, config) })
}

// Partitions returns how many partitions an added topic has now.
func (p *Producer) Partitions(topic string) int32 {
	return (*p.counts.Load())[topic]
}

// Append copies the live records of chunk into batches, waiting for memory if
// it must. They need a timestamp, and a size that wire.MaxSize keeps within
// MaxRequestSize and BufferMemory.
func (p *Producer) Append(chunk *record.Chunk) {
	p.await(func(m *machine) { m.offer(chunk) }, func(m *machine) bool { return m.intake.chunk == nil })
}

// Hurry ends the lingering of the batches that are open now.
func (p *Producer) Hurry() { p.handle(func(m *machine) { m.hurry() }) }

// Flush returns when every appended record is settled. The delivery timeout
// bounds the wait, and Abandon cuts it short.
func (p *Producer) Flush() { p.await(func(m *machine) { m.hurry() }, (*machine).idle) }

// Finish is the run's last Flush. It also checks that no topic which took records
// has been deleted since, which the listener hears of as Lost.
func (p *Producer) Finish() {
	var wasIdle bool
	p.await(func(m *machine) { wasIdle = m.idle(); m.hurry() }, (*machine).idle)
	p.await(func(m *machine) { m.confirmTopics(wasIdle) }, (*machine).topicsConfirmed)
}

// ReadAhead returns how many bytes of records the cluster takes in a few seconds,
// as far as is known. A larger Append may take longer.
func (p *Producer) ReadAhead() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.machine.readAhead.limit(time.Since(p.started))
}

// Abandon promptly settles all records, now and to come: as unknown if an
// attempt may have been written, and otherwise as failed with cause.
func (p *Producer) Abandon(cause *problem.Error) {
	p.handle(func(m *machine) { m.abandonWithoutAbort(cause) })
}

// Abort refuses all further records, and has the open transaction aborted unless
// its commit has been sent.
func (p *Producer) Abort(cause *problem.Error) { p.handle(func(m *machine) { m.stopSending(cause) }) }

// EndTransaction settles what was appended and commits it, with the offsets if
// there are any; or else it sees the abort through. Only a commit allows another.
func (p *Producer) EndTransaction(offsets *cluster.GroupOffsets) (decision Decision) {
	p.await(func(m *machine) { m.endTransaction(offsets) }, func(m *machine) (ended bool) {
		decision, ended = m.takeDecision()
		return ended
	})
	return decision
}

// Stall returns what the producer waits for, if it has waited unusually long.
func (p *Producer) Stall() (Stall, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.machine.now = time.Since(p.started)
	return p.machine.stall()
}

// Retries returns how many times a batch was sent again.
func (p *Producer) Retries() int64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.machine.retries
}

// BufferUsed returns how many bytes of buffer.memory the batches take.
func (p *Producer) BufferUsed() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.machine.pool.used
}

// Close ends background work. It follows Flush, and the listener hears no more.
func (p *Producer) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stop()
	p.timer.Stop()
}

func (p *Producer) handle(event func(*machine)) {
	p.await(event, func(*machine) bool { return true })
}

// await delivers an event to the machine, and returns once done holds.
func (p *Producer) await(event func(*machine), done func(*machine) bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ctx.Err() != nil {
		return
	}
	m := p.machine
	m.now = time.Since(p.started)
	event(m)
	// A timer that is early does no harm, so it is only ever brought forward.
	if wake := m.advance(); wake < p.timerAt {
		p.timerAt = wake
		p.timer.Reset(wake - m.now)
	}
	if m.intake.chunk == nil {
		p.changed.Broadcast()
	}
	for !done(m) {
		p.changed.Wait()
	}
}

func (p *Producer) compress(b *batch) {
	go func() {
		c := <-p.compressors
		c.Compress(&b.Batch)
		p.compressors <- c
		if p.finished.add(b) {
			p.handle(func(m *machine) {
				for _, b := range p.finished.take() {
					m.compressed(b)
				}
			})
		}
	}()
}

// A batchList gathers compressed batches while the machine is busy. An event
// costs a pass over all partitions, too much for each of thousands of batches.
type batchList struct {
	mu      sync.Mutex
	batches []*batch
}

func (l *batchList) add(b *batch) (first bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.batches = append(l.batches, b)
	return len(l.batches) == 1
}

func (l *batchList) take() (batches []*batch) {
	l.mu.Lock()
	defer l.mu.Unlock()
	batches, l.batches = l.batches, nil
	return batches
}

func (p *Producer) fetchMetadata(topics []string) {
	go func() {
		layouts, err := p.client.Topics(p.ctx, topics)
		p.handle(func(m *machine) {
			m.learnedMetadata(layouts, err)
			p.publishCounts()
		})
	}()
}

func (p *Producer) fetchProducerID() {
	go func() {
		id, epoch, err := p.client.ProducerID(p.ctx)
		p.handle(func(m *machine) { m.learnedProducerID(wire.Producer{ID: id, Epoch: epoch}, err) })
	}()
}
