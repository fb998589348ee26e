package cmd

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"kfeed/internal/config"
)

var booleans = []string{"true", "false"}

// propertyNames has every name that -X takes.
func propertyNames() (names []string) {
	for _, spelling := range config.Spellings() {
		names = append(names, spelling.Name)
	}
	slices.Sort(names)
	return names
}

func findProperty(name string) (config.Spelling, bool) {
	spellings := config.Spellings()
	i := slices.IndexFunc(spellings, func(each config.Spelling) bool { return strings.EqualFold(each.Name, name) })
	if i < 0 {
		return config.Spelling{}, false
	}
	return spellings[i], true
}

// completeProperty offers names up to their equals sign, and then values.
func (a *app) completeProperty(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	var offers []string
	name, typedValue, hasValue := strings.Cut(typed, "=")
	if !hasValue {
		for _, name := range propertyNames() {
			offers = append(offers, name+"=")
		}
		return startingWith(typed, offers), cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
	}
	values, directive := a.propertyCompletion(name)(command, args, typedValue)
	for _, value := range values {
		offers = append(offers, name+"="+value)
	}
	return offers, directive
}

func (a *app) propertyCompletion(name string) cobra.CompletionFunc {
	switch property, _ := findProperty(name); {
	case property.Setting == config.Profile:
		return a.fromCatalog((*config.Catalog).ProfileNames)
	case property.Setting == config.Cluster:
		return a.fromCatalog((*config.Catalog).ClusterNames)
	case property.IsFile:
		return completePath
	default:
		return oneOf(property.Choices...)
	}
}

// completePath lists a folder itself, as not every shell looks for a path after NAME=.
func completePath(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	typedFolder, start := filepath.Split(typed)
	folder := filepath.Clean(typedFolder)
	if rest, inHome := strings.CutPrefix(typedFolder, "~/"); inHome {
		home, _ := os.UserHomeDir()
		folder = filepath.Join(home, rest)
	}
	entries, _ := os.ReadDir(folder) // one that cannot be read offers nothing
	var paths []string
	directive := cobra.ShellCompDirectiveNoFileComp
	for _, entry := range entries {
		name := entry.Name()
		if !strings.HasPrefix(name, start) || start == "" && strings.HasPrefix(name, ".") {
			continue
		}
		// Unlike the entry, Stat follows a link.
		if info, err := os.Stat(filepath.Join(folder, name)); err == nil && info.IsDir() {
			name += "/"
			directive |= cobra.ShellCompDirectiveNoSpace
		}
		paths = append(paths, typedFolder+name)
	}
	return startingWith(typed, paths), directive
}
