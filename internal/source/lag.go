package source

// A Lag is how much of a source is still to be read. The zero value is not known.
type Lag struct {
	Known  bool
	Amount int64
	Unit   Unit
}

// A Unit is what a Lag counts.
type Unit uint8

// The units.
const (
	Bytes Unit = iota
	Records
)

func (u Unit) String() string { return [...]string{Bytes: "bytes", Records: "records"}[u] }

// Lagging is a Reader whose lag does not follow from its Progress, as when its input
// grows while nothing is read.
type Lagging interface {
	// Lag may be called from any goroutine, if the Environment had WantsLag. It may be slow.
	Lag() Lag
}

// LagOf returns the lag of any Reader.
func LagOf(r Reader) Lag {
	if lagging, ok := r.(Lagging); ok {
		return lagging.Lag()
	}
	if r.Kind() != Stored {
		return Lag{}
	}
	return BytesLeft(r.Progress())
}

// BytesLeft is the lag of an input that has an end. A file can outgrow its total.
func BytesLeft(consumed, total int64) Lag { return Lag{Known: true, Amount: max(total-consumed, 0)} }
