//go:build unix

package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"iter"
	"math/rand/v2"
	"os"
	"path/filepath"
)

const distinctKeys = 100_000

const orderSchema = `{"type":"record","name":"Order","fields":[
{"name":"id","type":"long"},{"name":"user","type":"string"},{"name":"sku","type":"string"},
{"name":"total","type":"double"},{"name":"status","type":"string"},{"name":"time","type":"long"}]}`

// An order is one record of input, in any format. Its user is its key.
type order struct {
	id, time          int64
	user, sku, status string
	total             float64
}

// orders compress as real events do. The same seed gives the same orders.
func orders(n int, seed uint64) iter.Seq[order] {
	statuses := []string{"created", "paid", "packed", "shipped", "returned"}
	return func(yield func(order) bool) {
		random := rand.New(rand.NewPCG(seed, 0))
		for i := range int64(n) {
			if !yield(order{
				id:     10_000_000 + i,
				time:   1_700_000_000_000 + i*7,
				user:   fmt.Sprintf("user-%05d", random.IntN(distinctKeys)),
				sku:    fmt.Sprintf("%06X", random.IntN(1<<24)),
				status: statuses[random.IntN(len(statuses))],
				total:  float64(random.IntN(100_000)) / 100,
			}) {
				return
			}
		}
	}
}

func (w workload) generate(out io.Writer, f *format, records int) error {
	buffered := bufio.NewWriterSize(out, 64<<10)
	return errors.Join(f.write(buffered, orders(records, w.seed)), buffered.Flush())
}

// open returns a file of that many records, which it writes the first time.
func (w workload) open(f *format, records int) (*os.File, error) {
	path := filepath.Join(w.dir, fmt.Sprint(records, ".", f.name))
	if file, err := os.Open(path); !errors.Is(err, os.ErrNotExist) {
		return file, err
	}
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	// Writing it back to disk must not compete with the runs.
	if err := errors.Join(w.generate(file, f, records), file.Sync(), file.Close()); err != nil {
		return nil, err
	}
	return os.Open(path)
}
