package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

// A binding is a field that a row can bind.
type binding interface {
	define(*pflag.FlagSet, *row)
	handle() *flag
	// on is like given, but false for a switch that was given as false.
	on() bool
}

// A flag is the handle of a row. One that the command does not take is never given.
type flag struct {
	row     *row
	defined *pflag.Flag
}

func (f *flag) define(*pflag.FlagSet, *row) {} // only settings bind a bare flag
func (f *flag) handle() *flag               { return f }
func (f *flag) given() bool                 { return f.defined != nil && f.defined.Changed }
func (f *flag) on() bool                    { return f.given() }

// String is the name of a flag that was given.
func (f *flag) String() string { return "--" + f.defined.Name }

func (f *flag) text() string {
	if f.defined == nil {
		return ""
	}
	return f.defined.Value.String()
}

// A field is a flag with its value.
type field[T any] struct {
	flag
	value T
}

// A commaList is split at commas. A plain []string takes one item each time it is given.
type commaList []string

// or gives the field its default.
func (f *field[T]) or(value T) *field[T] {
	f.value = value
	return f
}

func (f *field[T]) on() bool {
	if value, isSwitch := any(f.value).(bool); isSwitch {
		return value
	}
	return f.given()
}

// ifGiven returns a copy of the value, or nil.
func (f *field[T]) ifGiven() *T {
	if !f.given() {
		return nil
	}
	return new(f.value)
}

func (f *field[T]) define(set *pflag.FlagSet, r *row) {
	switch to := any(&f.value).(type) {
	case *string:
		set.StringVarP(to, r.name, r.short, *to, r.help)
	case *bool:
		set.BoolVarP(to, r.name, r.short, *to, r.help)
	case *int:
		set.IntVarP(to, r.name, r.short, *to, r.help)
	case *int16:
		set.Int16VarP(to, r.name, r.short, *to, r.help)
	case *int32:
		set.Int32VarP(to, r.name, r.short, *to, r.help)
	case *int64:
		set.Int64VarP(to, r.name, r.short, *to, r.help)
	case *float64:
		set.Float64VarP(to, r.name, r.short, *to, r.help)
	case *[]string:
		set.StringArrayVarP(to, r.name, r.short, *to, r.help)
	case *commaList:
		set.StringSliceVarP((*[]string)(to), r.name, r.short, *to, r.help)
	default:
		set.VarP(to.(pflag.Value), r.name, r.short, r.help)
	}
}

// An enum is a field that takes one of its row's words.
type enum[T ~uint8] struct{ field[T] }

func (e *enum[T]) define(set *pflag.FlagSet, r *row) {
	set.VarP(NewChoice(&e.value, r.words...), r.name, r.short, r.help)
}

// A Choice is a flag's value that is one of a few names, in any letter case.
type Choice interface {
	pflag.Value
	Choices() []string
}

type choice[T ~uint8] struct {
	value *T
	names []string
}

// NewChoice takes the names in the order of their constants.
func NewChoice[T ~uint8](value *T, names ...string) Choice { return &choice[T]{value, names} }

func (c *choice[T]) String() string    { return c.names[*c.value] }
func (c *choice[T]) Type() string      { return "string" }
func (c *choice[T]) Choices() []string { return c.names }

func (c *choice[T]) Set(text string) error {
	i := slices.Index(c.names, strings.ToLower(text))
	if i < 0 {
		return fmt.Errorf("choose one of %s", strings.Join(c.names, ", "))
	}
	*c.value = T(i)
	return nil
}

// A headerFlag adds its texts to a list that it shares with another.
type headerFlag struct {
	flag
	list *[]typedHeader
}

type typedHeader struct {
	from *headerFlag
	text string
}

func (h *headerFlag) addsTo(list *[]typedHeader) *headerFlag {
	h.list = list
	return h
}

func (h *headerFlag) define(set *pflag.FlagSet, r *row) {
	set.FuncP(r.name, r.short, r.help, func(text string) error {
		*h.list = append(*h.list, typedHeader{h, text})
		return nil
	})
}
