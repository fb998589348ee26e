package source

// A Unit is what a Reader's Progress counts.
type Unit uint8

// The units.
const (
	Bytes Unit = iota
	Records
)

func (u Unit) String() string { return [...]string{Bytes: "bytes", Records: "records"}[u] }

// Measured is a Reader that names the unit of its Progress. Any other counts bytes.
type Measured interface {
	ProgressUnit() Unit
}

// UnitOf returns what r's Progress counts.
func UnitOf(r Reader) Unit {
	if measured, ok := r.(Measured); ok {
		return measured.ProgressUnit()
	}
	return Bytes
}
