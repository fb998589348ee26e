// Command kfeed is a Kafka producer that accounts for every record it reads.
package main

import (
	"os"

	"kfeed/cmd"
)

func main() {
	os.Exit(cmd.Main())
}
