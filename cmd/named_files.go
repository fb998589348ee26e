package cmd

import (
	"path/filepath"
	"slices"

	"kfeed/internal/input"
	"kfeed/internal/report"
	"kfeed/internal/serde/schema"
)

// namedFiles lists the files that no output may write into. The job may be one
// that was refused.
func (f *produceFlags) namedFiles(job *draft, args []string) []string {
	files := slices.Concat(input.SourceNames(job.Paths), job.Config.Files(),
		f.schemas.key.files(job.Schemas.Key.Source, f.schemas.protoPaths),
		f.schemas.value.files(job.Schemas.Value.Source, f.schemas.protoPaths))
	// With the topic forgotten, the first file stands in its place. An output may
	// still be named after its topic, run after run.
	if len(args) > len(job.Paths) && report.HoldsOtherData(args[0]) {
		files = append(files, args[0])
	}
	// The imports of a schema that could not be loaded are not known.
	if (f.schemas.key.file != "" || f.schemas.value.file != "") && filepath.Ext(f.results.summary) == ".proto" {
		files = append(files, f.results.summary)
	}
	return files
}

// files lists a schema's file, and each place where one of its imports may be.
func (f *selectionFlags) files(source *schema.Source, importDirs []string) []string {
	if f.file == "" {
		return nil
	}
	files := []string{f.file}
	if source != nil {
		for _, dir := range append([]string{filepath.Dir(f.file)}, importDirs...) {
			for _, imported := range source.References {
				files = append(files, filepath.Join(dir, imported.Name))
			}
		}
	}
	return files
}
