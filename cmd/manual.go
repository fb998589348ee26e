package cmd

import (
	"io"

	"github.com/spf13/cobra"
)

// Tree returns kfeed's commands for reading, not for running: the man pages
// are made from them.
func Tree() *cobra.Command {
	a := &app{stdout: io.Discard, stderr: io.Discard}
	return a.newRootCommand()
}
