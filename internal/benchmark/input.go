//go:build unix

package main

import (
	"bufio"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
)

const distinctKeys = 100_000

// writeInput writes lines of KEY<tab>JSON that compress as real events do, and
// returns the file's size. The same seed gives the same file.
func writeInput(path string, lines int, seed uint64) (size int64, err error) {
	file, err := os.Create(path)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()

	statuses := []string{"created", "paid", "packed", "shipped", "returned"}
	random := rand.New(rand.NewPCG(seed, 0))
	out := bufio.NewWriter(file)
	for i := range lines {
		user := random.IntN(distinctKeys)
		n, err := fmt.Fprintf(out, "user-%05d\t"+`{"id":%d,"user":"user-%05d","sku":"%06X","total":%d.%02d,"status":"%s","time":%d}`+"\n",
			user, 10_000_000+i, user, random.IntN(1<<24), random.IntN(1000), random.IntN(100),
			statuses[random.IntN(len(statuses))], 1_700_000_000_000+int64(i)*7)
		if err != nil {
			return 0, err
		}
		size += int64(n)
	}
	if err := out.Flush(); err != nil {
		return 0, err
	}
	// Writing it back to disk must not compete with the first runs.
	return size, file.Sync()
}
