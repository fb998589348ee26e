package cmd

import (
	"encoding/json"
	"strings"

	"kfeed/internal/config"
	"kfeed/internal/problem"
)

// A validation is the output of validate --json. Settings that are not valid
// have no values and guarantee nothing.
type validation struct {
	Valid      bool                        `json:"valid"`
	Errors     []problemJSON               `json:"errors"`
	Warnings   []problemJSON               `json:"warnings"`
	Settings   map[config.Name]settingJSON `json:"settings,omitempty"`
	Guarantees map[string]guaranteeJSON    `json:"guarantees,omitempty"`
	Notes      []string                    `json:"notes,omitempty"`
}

type problemJSON struct {
	Message string `json:"message"`
	Hint    string `json:"hint"`
}

type settingJSON struct {
	Value    any    `json:"value"`
	Source   string `json:"source"`
	Origin   string `json:"origin"`
	Adjusted string `json:"adjusted,omitempty"`
}

type guaranteeJSON struct {
	Holds   bool   `json:"holds"`
	Summary string `json:"summary"`
	Detail  string `json:"detail"`
}

func newValidation(cfg *config.Config, errs, warnings []*problem.Error) validation {
	v := validation{Valid: len(errs) == 0, Errors: problemsJSON(errs), Warnings: problemsJSON(warnings)}
	if !v.Valid {
		return v
	}
	v.Settings = map[config.Name]settingJSON{}
	for _, each := range cfg.Values() {
		v.Settings[each.Name] = settingJSON{each.Plain, each.Origin.Source.String(), each.Origin.Place, each.Origin.Adjusted}
	}
	guarantees := cfg.Guarantees()
	v.Guarantees = map[string]guaranteeJSON{
		"no_loss":       guaranteeJSON(guarantees.Loss),
		"no_duplicates": guaranteeJSON(guarantees.Duplicates),
		"order":         guaranteeJSON(guarantees.Order),
	}
	v.Notes = cfg.Notes()
	return v
}

func problemsJSON(problems []*problem.Error) []problemJSON {
	list := make([]problemJSON, len(problems))
	for i, p := range problems {
		list[i] = problemJSON{p.Message, p.Hint}
	}
	return list
}

// printJSON writes a command's --json result.
func (a *app) printJSON(result any) error {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(result); err != nil {
		return stdoutProblem(err)
	}
	return stdoutProblem(a.print(text.String()))
}

func stdoutProblem(err error) error {
	if err == nil {
		return nil
	}
	return problem.New(problem.Output, "cannot write to standard output: %w", err)
}
