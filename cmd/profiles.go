package cmd

import (
	"os"

	"github.com/spf13/cobra"

	"kfeed/internal/config"
	"kfeed/internal/console"
)

func (a *app) newProfilesCommand() *cobra.Command {
	var asJSON bool
	var configPath string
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
			catalog, err := config.LoadCatalog(configPath, os.Environ())
			if err != nil {
				return err
			}
			if asJSON {
				return a.printJSON(profilesJSON(catalog.Profiles()))
			}
			return a.printSheet(a.profilesSheet(catalog.Profiles()))
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print the list as JSON")
	command.Flags().StringVar(&configPath, "config", "", "list the profiles of this YAML `FILE`, not kfeed/config.yaml in your config folder")
	return command
}

func (a *app) profilesSheet(profiles []config.Preset) *sheet {
	s := a.newSheet()
	for _, profile := range profiles {
		s.heading(console.Escape(profile.Name))
		s.paragraph("Purpose", profile.Purpose)
		s.paragraph("Gives up", profile.GivesUp)
		s.paragraph("From", console.Escape(profile.Place))
		s.paragraph("Extends", console.Escape(profile.Extends))
		label := "Sets"
		for _, property := range profile.Sets {
			s.paragraph(label, console.Escape(property.String()))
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
	Origin  string                 `json:"origin,omitempty"`
	Extends string                 `json:"extends,omitempty"`
}

func profilesJSON(profiles []config.Preset) []profileJSON {
	list := make([]profileJSON, len(profiles))
	for i, profile := range profiles {
		list[i] = profileJSON{profile.Name, profile.Purpose, profile.GivesUp, map[config.Name]string{}, profile.Place, profile.Extends}
		for _, property := range profile.Sets {
			list[i].Sets[property.Name] = property.Value
		}
	}
	return list
}
