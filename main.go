// Command kfeed is a Kafka producer that accounts for every record it reads.
package main

import (
	"os"

	"kfeed/cmd"
	_ "kfeed/internal/collector/early" // paces the garbage collector
)

func main() {
	os.Exit(cmd.Main())
}
