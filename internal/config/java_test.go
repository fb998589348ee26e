//go:build kafka

package config

import (
	"fmt"
	"net"
	"slices"
	"strings"
	"testing"

	"kfeed/internal/dev/kafkatest"
)

const refused = "refused"

func TestRulesAgreeWithJava(t *testing.T) {
	idempotence := []axis{
		{Acks, []string{"all", "-1", "0", "1", "2"}},
		{Idempotence, []string{"true", "false"}},
		{Retries, []string{"-1", "0", "3"}},
		{MaxInFlight, []string{"0", "1", "5", "6"}},
	}
	timeouts := []axis{
		{Linger, []string{"-1", "0", "1000", "100000", "9223372036854775807"}},
		{RequestTimeout, []string{"0", "1000", "119995", "119996", "2147483647", "2147483648"}},
		{DeliveryTimeout, []string{"-1", "0", "5", "1000", "2000", "30004", "30005", "2147483647"}},
	}
	levels := []axis{
		{gzipLevel, []string{"-2", "-1", "0", "1", "9", "10"}},
		{lz4Level, []string{"0", "1", "17", "18"}},
		{zstdLevel, []string{"-131073", "-131072", "22", "23"}},
	}
	cases := slices.Concat(grid(idempotence), grid(timeouts), grid(levels))

	// The producers connect here and are hung up on. Left unanswered, each
	// would take a whole request timeout to close.
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			connection, err := listener.Accept()
			if err != nil {
				return
			}
			_ = connection.Close()
		}
	}()
	input := strings.NewReader(strings.Join(cases, "\n") + "\n")
	output := kafkatest.RunJava(t, input, "testdata/Verdicts.java", listener.Addr().String())
	verdicts := strings.Split(strings.TrimSpace(string(output)), "\n")
	if len(verdicts) != len(cases) {
		t.Fatalf("Java gave %d verdicts for %d cases", len(verdicts), len(cases))
	}

	tally := map[string]int{}
	for i, pairs := range cases {
		var args []string
		for pair := range strings.FieldsSeq(pairs) {
			args = append(args, "-X", pair)
		}
		c, err := loadArgs(t, nil, args)
		ours := refused
		if err == nil {
			ours = fmt.Sprintf("idempotent=%t delivery=%d", c.Idempotence, c.DeliveryTimeout.Milliseconds())
		}
		switch java := verdicts[i]; {
		case ours == java && err != nil:
			tally["both refuse"]++
		case ours == java:
			tally["both accept"]++
		case java == refused && c.Explicit(DeliveryTimeout) && c.DeliveryTimeout == 0:
			tally["gentler: no delivery limit"]++
		case java == refused && c.Explicit(DeliveryTimeout) && !c.Explicit(RequestTimeout) &&
			c.RequestTimeout > 0 && c.Linger+c.RequestTimeout == c.DeliveryTimeout:
			tally["gentler: request timeout shrinks"]++
		default:
			t.Errorf("%s: Java says %s, we say %s (%v)", pairs, java, ours, err)
		}
	}
	t.Log(len(cases), "cases:", tally)
	if len(tally) != 4 {
		t.Errorf("the grid misses one of the four outcomes: %v", tally)
	}
}

type axis struct {
	name   Name
	values []string
}

// grid returns every combination as name=value pairs, with each setting also
// left to its default.
func grid(axes []axis) []string {
	cases := []string{""}
	for _, a := range axes {
		for _, pairs := range slices.Clone(cases) {
			for _, value := range a.values {
				cases = append(cases, pairs+" "+Property{a.name, value}.String())
			}
		}
	}
	return cases
}
