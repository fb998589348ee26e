package cmd

import (
	"github.com/spf13/cobra"

	"kfeed/internal/config"
)

func (a *app) newProfilesCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:   "profiles",
		Short: "List the profiles, with what each sets and gives up",
		Long: `List the profiles, with what each sets and gives up. Choose one with --profile or
KFEED_PROFILE; any other setting overrides it.`,
		Example: `  kfeed profiles
  kfeed validate --profile high-throughput`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(*cobra.Command, []string) error {
			if asJSON {
				return a.printJSON(profilesJSON(config.Profiles()))
			}
			return a.printSheet(a.profilesSheet(config.Profiles()))
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print the list as JSON")
	return command
}

func (a *app) profilesSheet(profiles []config.Preset) *sheet {
	s := a.newSheet()
	for _, profile := range profiles {
		s.heading(profile.Name)
		s.paragraph("Purpose", profile.Purpose)
		s.paragraph("Gives up", profile.GivesUp)
		label := "Sets"
		for _, property := range profile.Sets {
			s.paragraph(label, property.String())
			label = ""
		}
	}
	return s
}

type profileJSON struct {
	Name    string                 `json:"name"`
	Purpose string                 `json:"purpose"`
	GivesUp string                 `json:"gives_up"`
	Sets    map[config.Name]string `json:"sets"`
}

func profilesJSON(profiles []config.Preset) []profileJSON {
	list := make([]profileJSON, len(profiles))
	for i, profile := range profiles {
		list[i] = profileJSON{profile.Name, profile.Purpose, profile.GivesUp, map[config.Name]string{}}
		for _, property := range profile.Sets {
			list[i].Sets[property.Name] = property.Value
		}
	}
	return list
}
