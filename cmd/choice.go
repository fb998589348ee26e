package cmd

import (
	"fmt"
	"slices"
	"strings"
)

// A choice is a flag that takes one of a few names, in any letter case. The
// names are listed in the order of their constants.
type choice[T ~uint8] struct {
	value *T
	names []string
}

// A chooser is a choice of any type.
type chooser interface{ choices() []string }

func newChoice[T ~uint8](value *T, names ...string) *choice[T] {
	return &choice[T]{value: value, names: names}
}

func (c *choice[T]) String() string { return c.names[*c.value] }
func (c *choice[T]) Type() string   { return "string" }

func (c *choice[T]) choices() []string { return c.names }

func (c *choice[T]) Set(text string) error {
	i := slices.Index(c.names, strings.ToLower(text))
	if i < 0 {
		return fmt.Errorf("choose one of %s", strings.Join(c.names, ", "))
	}
	*c.value = T(i)
	return nil
}
