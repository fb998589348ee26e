//go:build kafka

package e2e

import (
	"bytes"
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
)

// parquetExport loads what DuckDB has written in the last statement of write.py there.
func parquetExport(t *testing.T, to schemaTopic) {
	const folder, rows, kills = "../../input/parquet/testdata/export", 1200, 3
	job := &crashingJob{
		to: to.topic, random: rand.New(rand.NewPCG(1, 0)), rate: 400,
		args: []string{folder, "--key-field", "id", "--value-format", "avro", "--registry", to.registry.URL, "--resume", to.name},
	}
	for range kills {
		job.crash(t, func() {}) // after a commit
	}
	if sent := len(to.topic.load(t, "", job.args...)); sent == 0 || sent == rows {
		t.Errorf("the last run sent %d of %d rows, so the kills proved nothing", sent, rows)
	}
	to.wantVersions(t, 1)

	// The folders' order is that of their names, of which the null's is first.
	got := slices.Collect(strings.Lines(to.deserialize(t, rows, "string", "avro")))
	for n, line := range got {
		if want := exportedRow((n + 800) % rows); line != want {
			t.Fatalf("record %d is\n%swant\n%s", n, line, want)
		}
	}
	offsets := to.kcat(t, "", "-C", "-e", "-q", "-f", `%o\n`, "-X", "isolation.level=read_committed", "-X", "fetch.wait.max.ms=10")
	if committed := bytes.Count(offsets, []byte("\n")); committed != rows || len(got) != rows {
		t.Errorf("%d records are committed and %d were read, want %d", committed, len(got), rows)
	}
}

func exportedRow(i int) string {
	amount, _ := new(big.Rat).SetString("1000000000000000.0001")
	amount.Mul(amount, big.NewRat(int64(i-600), 1))
	created := time.Unix(1_700_000_000+int64(i), 1000).UTC().Format("2006-01-02 15:04:05.000000-07:00")
	note, customer := "None", "None"
	if i%3 > 0 {
		note = fmt.Sprintf("'é%d'", i)
	}
	if i%5 > 0 {
		customer = fmt.Sprintf("{vip: %s, since: date(2024-02-29)}", []string{"True", "False"}[i%2])
	}
	return fmt.Sprintf("'%d' => {id: %[1]d, amount: Decimal(%s), created: datetime(%s), note: %s, items: [%s], customer: %s, scores: {n: %.1f}, region: %s}\n",
		i, amount.FloatString(4), created, note, []string{"", "0", "0, 1"}[i%3], customer, float64(i)/2, []string{"'eu/west'", "'us'", "None"}[i/400])
}
