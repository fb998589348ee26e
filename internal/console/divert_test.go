package console

import (
	"slices"
	"testing"

	"kfeed/internal/problem"
)

func TestDivertedMessagesKeepTheirKinds(t *testing.T) {
	var got []string
	c := NewDiverted(Diversion{
		Error:   func(p *problem.Error) { got = append(got, "E "+p.Message+" "+p.Hint) },
		Warning: func(p *problem.Error) { got = append(got, "W "+p.Message) },
		Note:    func(line string) { got = append(got, "N "+line) },
	})
	c.Error(&problem.Error{Message: "a", Hint: "b"})
	c.Warnf("c")
	c.Notef("error: d")
	c.Debugf("e")
	c.Hintf("f")
	if want := []string{"E a b", "W c", "N error: d", "N e"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
