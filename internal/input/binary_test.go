package input

import (
	"encoding/binary"
	"strings"
	"testing"
)

func TestWhole(t *testing.T) {
	runCases(t, Whole, map[string]framingCase{
		"empty":        {want: "1 "},
		"as it is":     {input: bomUTF8 + "a\r\n", want: "1 " + bomUTF8 + "a\r\n"},
		"at the limit": {"abc", Options{MaxRecordSize: 3}, "1 abc"},
		"past it":      {"abcde", Options{MaxRecordSize: 3}, "1! " + tooLarge(5, 3)},
	})
}

func TestFramed(t *testing.T) {
	runCases(t, Framed, map[string]framingCase{
		"nothing":       {},
		"null or empty": {input: "\xff\xff\xff\xff\x00\x00\x00\x00\x00\x00\x00\x01a", want: "1 (null)\n2 \n3 a"},
		"oversize":      {"\x00\x00\x00\x02ab\x00\x00\x00\x01c", Options{MaxRecordSize: 1}, "1! " + tooLarge(2, 1) + "\n2 c"},
		"cut length":    {input: "\x00\x00\x00\x01a\x00", want: "1 a\nstdin:2: the input ends inside the record's length…"},
		"cut record":    {input: "\x00\x00\x00\x03a", want: "stdin:1: the input ends after 1 of the record's 3 bytes…"},
		"negative":      {input: "\xff\xff\xff\xfe", want: "stdin:1: -2 cannot be the length…"},
		"text":          {input: "hello", want: "stdin:1: 1751477356 cannot be the length…"},
	})
}

func FuzzFramed(f *testing.F) {
	f.Add("\xff\xff\xff\xff\x00\x00\x00\x00\x00\x00\x00\x03abc")
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = frameEveryWay(t, text, Options{Format: Framed, MaxRecordSize: 2})
		records, err := frameEveryWay(t, text, Options{Format: Framed, MaxRecordSize: len(text)})
		var again []byte
		for _, r := range records {
			length := int32(len(r.Value))
			if r.Value == nil {
				length = nullLength
			}
			again = append(binary.BigEndian.AppendUint32(again, uint32(length)), r.Value...)
		}
		if !strings.HasPrefix(text, string(again)) || (err == nil) != (len(again) == len(text)) {
			t.Fatalf("%q became %q, %v", text, again, err)
		}
	})
}
