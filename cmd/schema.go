package cmd

import "github.com/spf13/cobra"

func (a *app) newSchemaCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "schema COMMAND",
		Short: "Infer a schema from files, or show a topic's",
		Args:  cobra.NoArgs,
		RunE:  func(command *cobra.Command, _ []string) error { return a.printHelp(command) },
	}
	command.AddCommand(a.newSchemaInferCommand(), a.newSchemaShowCommand())
	return command
}
