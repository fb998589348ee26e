package verify

import "kfeed/internal/record"

// A comparison holds both sides' records, as hashes.
type comparison struct {
	options  Options
	disk     *disk
	journals [2]journal
	topics   []*topic
	sources  []string
	// sourceNumbers gives each source's index in sources.
	sourceNumbers map[string]int32
}

func newComparison(d *disk, options Options) *comparison {
	c := &comparison{options: options, disk: d, sourceNumbers: map[string]int32{}}
	for i := range c.journals {
		c.journals[i].entries.disk = d
		c.journals[i].entries.open() // so that a bad TMPDIR shows at any size, and at once
	}
	return c
}

func (c *comparison) source(name string) int32 {
	number, known := c.sourceNumbers[name]
	if !known {
		number = int32(len(c.sources))
		c.sources, c.sourceNumbers[name] = append(c.sources, name), number
	}
	return number
}

func (c *comparison) close() {
	for i := range c.journals {
		c.journals[i].entries.close()
	}
}

// conclude compares the sides, once both are read.
func (c *comparison) conclude() (*Report, error) {
	f := newFindings(c.topics, c.sources)
	var whole, compacted []*topic
	for _, t := range c.topics {
		f.report.Topics = append(f.report.Topics, TopicReport{t.name, t.sides[inTopic].records, t.config.Compacted, t.timed()})
		if t.config.Compacted {
			compacted = append(compacted, t)
		} else if f.report.Expected += t.sides[inInput].records; !t.agrees() {
			whole = append(whole, t)
		}
	}
	if len(compacted) > 0 {
		matchLast(c.load(byKey(c.disk), compacted), !c.options.SourcesHaveNoOrder, f)
	}
	if len(whole) > 0 {
		entries := c.load(byContent(c.disk), whole)
		c.close() // which makes room for the next file
		match(c.disk, entries, f)
	}
	if err := c.disk.err(); err != nil {
		return nil, err
	}
	f.report.Found = f.report.Expected - f.report.Missing
	for _, t := range c.topics {
		f.report.Explanations = append(f.report.Explanations, t.explain(&c.options)...)
	}
	return &f.report, nil
}

// load gives a sorter the entries of some topics, without the times that are not compared.
func (c *comparison) load(into *sorter[entry], topics []*topic) *sorter[entry] {
	wanted := make([]struct{ entries, times bool }, len(c.topics))
	for _, t := range topics {
		wanted[t.number].entries, wanted[t.number].times = true, t.timed()
	}
	for side := range c.journals {
		from := cursor[entry]{list: &c.journals[side].entries}
		for i := range from.list.len() {
			e := *from.at(i)
			if c.disk.ctx.Err() != nil {
				return into
			}
			if !wanted[e.topic].times {
				e.time = record.NoTimestamp
			}
			if wanted[e.topic].entries {
				into.add(e)
			}
		}
	}
	return into
}
