package expression

import (
	"fmt"
	"strings"
	"testing"

	"kfeed/internal/problem"
	"kfeed/internal/record"
)

const order = `{"id":9007199254740993,"wide":18446744073709551617,"total":150.5,"n":"9","m":"10","tags":["a",2],"who":{"vip":true},"none":null}`

func chunkOf(content record.Content, value string) *record.Chunk {
	headers := []record.Header{{Key: []byte("h"), Value: []byte("1")}, {Key: []byte("h"), Value: []byte("2")}, {Key: []byte("null")}}
	return &record.Chunk{Content: content, Records: []record.Record{{Value: []byte(value), Headers: headers, Line: 7}}}
}

func evaluator(t testing.TB, source string, purpose Purpose) *Evaluator {
	t.Helper()
	program, err := Compile(source, purpose, false)
	if err != nil {
		t.Fatal(err)
	}
	return program.NewEvaluator()
}

func outcome[T bool | int32](result T, err *problem.Error) string {
	if err != nil {
		return "error: " + err.Message + "; " + err.Hint
	}
	return fmt.Sprint("is ", result, ".")
}

func TestFilter(t *testing.T) {
	for source, want := range map[string]string{
		`json.total > 100 && json.who.vip`:                  "is true",
		`100 < json.total < 150`:                            "is false",
		`json.id == 9007199254740993`:                       "is true",
		`json.id == 9007199254740992`:                       "is false",
		`json.id > 9007199254740992.0`:                      "is true",
		`json.id in [9007199254740992.0]`:                   "is false",
		`json.wide > 18446744073709551616.0`:                "is true",
		`string(json.wide) == "18446744073709551617"`:       "is true",
		`json.wide + 1 > 0`:                                 "error",
		`key == nil && (key ?? "x") == "x"`:                 "is true",
		`key startsWith "a"`:                                "is false",
		`headers.h == "2" && "null" in headers`:             "is true",
		`headers.null == nil && line in 1..100000000`:       "is true",
		`2 in json.tags && "b" not in json.tags`:            "is true",
		`any(json.tags, # != nil) && len(json) == 8`:        "is true",
		`$env["json"].total > 1`:                            "is true",
		`json.missing == "x"`:                               "is false",
		`(json.missing ?? 0) > 1`:                           "is false",
		`json.n > json.m`:                                   "is true",
		`date("2024-01-02") > date("2024-01-01")`:           "is true",
		`json.missing > 1`:                                  "cannot compare nil (null or missing) with 1, at column 14",
		`json.n == 9`:                                       `cannot compare the text "9" with 9`,
		`json.n in [9, 10]`:                                 "cannot compare",
		`json.none`:                                         "not true or false",
		`len(map(1..3000, map(1..3000, #))) > 0`:            "memory budget",
		`len(reduce(1..40, #acc + #acc, "abcdefghij")) > 0`: "memory budget",
	} {
		if got := outcome(evaluator(t, source, Filter).Matches(chunkOf(record.JSON, order), 0)); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", source, got, want)
		}
	}
}

func TestCellsAreNeverMistakenForNumbers(t *testing.T) {
	for _, source := range []string{`json.n > 1`, `json.n == 9`, `json.n != 9`, `json.n in [9]`, `json.n < json.m`, `json.n > "10"`, `json.n == true`, `json.n * 2 > 1`} {
		if got := outcome(evaluator(t, source, Filter).Matches(chunkOf(record.Cells, order), 0)); !strings.Contains(got, "--types") {
			t.Errorf("%s: got %s", source, got)
		}
	}
}

func TestAMisspeltColumnFails(t *testing.T) {
	for source, want := range map[string]string{
		`json.Total != "x"`:            `names the column "Total", which the row lacks; did you mean "total"?`,
		`json["postcode"] == "x"`:      `the columns include ["id" "m"`,
		`json?.Total != "x"`:           "is true",
		`json.none == nil`:             "is true",
		`"x" in json && json.x == "1"`: "is false",
	} {
		if got := outcome(evaluator(t, source, Filter).Matches(chunkOf(record.Cells, order), 0)); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", source, got, want)
		}
	}
}

func TestJSONIsParsedOnlyIfUsed(t *testing.T) {
	for _, value := range []string{"", "plain", `{"a":1} x`, `{"b":[1,}`, `{"a":1`, strings.Repeat("[", 20_000)} {
		chunk := chunkOf(record.Text, value)
		if got := outcome(evaluator(t, `value != "json"`, Filter).Matches(chunk, 0)); got != "is true." {
			t.Errorf("%.20s: got %s", value, got)
		}
		if got := outcome(evaluator(t, `json.a == 1`, Filter).Matches(chunk, 0)); !strings.Contains(got, "not JSON") {
			t.Errorf("%.20s: got %s", value, got)
		}
	}
}

func TestPartition(t *testing.T) {
	for source, want := range map[string]string{
		`json.id % partitions`: "is 9.", `partitions / 2`: "is 6.", `json.who.vip ? 0 : 1`: "is 0.",
		`partitions`: "0 to 11", `-1`: "0 to 11", `4294967296`: "0 to 11", `json.wide`: "0 to 11",
		`json.total`: "not a whole number", `json.n`: "not a whole number", `json.none`: "not a whole number", `0 / 0`: "not a whole number",
	} {
		if got := outcome(evaluator(t, source, Partition).Partition(chunkOf(record.JSON, order), 0, 12)); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", source, got, want)
		}
	}
}

func TestCompileRefuses(t *testing.T) {
	for source, want := range map[string]string{
		``: "unexpected token", `true && totl > 1`: "unknown name totl, at column 9", `key > 1`: "mismatched types",
		`partitions > 1`: "unknown name", `$cells`: "unknown name", `line + 1`: "not true or false", "true &&\n)": "line 2, column 1",
		strings.Repeat(" ", maxLength+1): "the limit is", strings.Repeat("1+", maxNodes/2+1) + "1 > 0": "nodes",
	} {
		if _, err := Compile(source, Filter, false); err == nil || !strings.Contains(err.Error(), want) || problem.From(err).Kind != problem.Usage {
			t.Errorf("%.30s: got %v, want %s", source, err, want)
		}
	}
}

func BenchmarkFilter(b *testing.B) {
	for _, source := range []string{`line > 1`, `json.total > 100`} {
		b.Run(source, func(b *testing.B) {
			e, chunk := evaluator(b, source, Filter), chunkOf(record.JSON, order)
			for b.Loop() {
				_, _ = e.Matches(chunk, 0)
			}
		})
	}
}
