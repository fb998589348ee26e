package cmd

import (
	"strings"

	"github.com/spf13/cobra"

	"kfeed/internal/problem"
	"kfeed/internal/suggest"
)

var shells = []string{"bash", "zsh", "fish", "powershell"}

func (a *app) newCompletionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "completion SHELL",
		Short: "Print the completion script for bash, zsh, fish or powershell",
		Long: `Print a script with which the Tab key completes commands, flags, their values,
profiles, clusters and the chosen cluster's topics. Load it from your shell's
start-up file. Bash needs its bash-completion package, and zsh needs compinit.`,
		Example: `  source <(kfeed completion bash)
  source <(kfeed completion zsh)
  kfeed completion fish | source
  kfeed completion powershell | Out-String | Invoke-Expression`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			return a.printCompletionScript(command.Root(), strings.ToLower(strings.Join(args, "")))
		},
	}
}

func (a *app) printCompletionScript(root *cobra.Command, shell string) error {
	const withDescriptions = true
	switch shell {
	case "bash":
		return stdoutProblem(root.GenBashCompletionV2(a.stdout, withDescriptions))
	case "zsh":
		return stdoutProblem(root.GenZshCompletion(a.stdout))
	case "fish":
		return stdoutProblem(root.GenFishCompletion(a.stdout, withDescriptions))
	case "powershell":
		return stdoutProblem(root.GenPowerShellCompletionWithDesc(a.stdout))
	}
	p := problem.New(problem.Usage, "completion needs one of the shells %s", strings.Join(shells, ", "))
	if near, ok := suggest.Nearest(shell, shells); ok {
		return p.WithHint("did you mean %s?", near)
	}
	return p.WithHint("see 'kfeed completion --help'")
}
