package parquet

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"kfeed/internal/dev/suite"
	"kfeed/internal/problem"
)

var damageSamples = strings.Fields(`types nested duckdb int96 series_none series_snappy series_gzip series_brotli
	series_zstd series_lz4 series_plain series_delta series_split`)

// checkAnyFile wants valid JSON, and then the end or an error that says what to do.
func checkAnyFile(t *testing.T, data []byte) (ended error) {
	t.Helper()
	// A few bytes can rightly hold billions of rows.
	const maxRows = 1000
	r, err := NewReader(bytes.NewReader(data), int64(len(data)), testLimit, testLimit)
	if err == nil && !jsontext.Value(r.Shape("a").AvroSchema(nil)).IsValid() {
		t.Fatal("the derived schema is not JSON")
	}
	var json []byte
	for i := 0; err == nil && i < maxRows; i++ {
		var row Row
		if json, row, err = r.Append(json[:0]); err == nil && row == (Row{}) && !jsontext.Value(json).IsValid(jsontext.AllowDuplicateNames(true)) {
			t.Fatalf("row %d is not JSON: %s", i+1, json)
		}
	}
	if err == nil || errors.Is(err, io.EOF) {
		return nil
	}
	if p, ok := errors.AsType[*problem.Error](err); !ok || p.Kind != problem.Input || p.Hint == "" {
		t.Fatalf("the error has no hint, or does not blame the input: %v", err)
	}
	return err
}

func mutate(random *rand.Rand, data []byte) []byte {
	data = slices.Clone(data)
	for range 1 + random.IntN(3) {
		switch rest := data[random.IntN(len(data)):]; random.IntN(3) {
		case 0:
			rest[0] ^= 1 << random.IntN(8)
		case 1:
			rest[0] = byte(random.Uint32())
		default: // a size or a count of a billion
			copy(rest, "\xfe\xff\xff\xff\x07")
		}
	}
	return data
}

func TestDamageGivesAnErrorOrRowsInLittleMemory(t *testing.T) {
	const maxAllocated = 40 << 20
	random, refused := rand.New(rand.NewPCG(1, 0)), 0
	rounds := suite.Pick(200, 20_000)
	for _, name := range damageSamples {
		whole := sample(t, name)
		for round := range rounds {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			if checkAnyFile(t, mutate(random, whole)) != nil {
				refused++
			}
			if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > maxAllocated {
				t.Fatalf("round %d of %s allocated %d bytes", round, name, after.TotalAlloc-before.TotalAlloc)
			}
		}
	}
	if all := rounds * len(damageSamples); refused < all/2 {
		t.Errorf("only %d of %d damaged files were refused", refused, all)
	}
}

func TestNoDamagedPageWithAChecksumGivesARow(t *testing.T) {
	data, want := sample(t, "series_none"), seriesRows()
	data[bytes.Index(data, []byte("word-70"))] = 'W'
	got, err := readRows(data, testLimit, testLimit)
	if err == nil || !strings.Contains(err.Error(), `column "word": the Parquet file is damaged: a page does not match its checksum`) || !slices.Equal(got, want[:200]) {
		t.Errorf("%d rows, and then %v", len(got), err)
	}
}

func TestEveryTruncationIsRefusedBeforeItsFirstRow(t *testing.T) {
	data := sample(t, "nested")
	for size := range data {
		if rows, err := readRows(data[:size], testLimit, testLimit); len(rows) > 0 || err == nil || !strings.Contains(err.Error(), "no footer") {
			t.Fatalf("%d bytes give %d rows, and %v", size, len(rows), err)
		}
	}
}

func TestEncryptedFilesAreNamedSo(t *testing.T) {
	for _, name := range []string{"encrypted_footer", "encrypted_column"} {
		if _, err := readRows(sample(t, name), testLimit, testLimit); !errors.Is(err, errEncrypted) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func FuzzReader(f *testing.F) {
	for _, name := range damageSamples {
		f.Add(sample(f, name))
	}
	f.Fuzz(func(t *testing.T, data []byte) { _ = checkAnyFile(t, data) })
}
