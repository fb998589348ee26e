package files

import (
	"path"
	"slices"

	"kfeed/internal/reshape"
	"kfeed/internal/source"
)

// Survey implements source.Surveyor. It looks at the files of every shard, so that all derive one schema.
func (r *Reader) Survey() (survey source.Survey, _ error) {
	names, err := r.set.names(r.system)
	if err != nil {
		return survey, err
	}
	for _, name := range names {
		if err := r.survey(r.set.locate(name)); err != nil {
			return survey, err
		}
		fields, _ := reshape.PathFields(path.Dir(name)) // a bad folder makes bad records
		for _, f := range fields {
			if !slices.Contains(survey.PathFields, f.Name()) {
				survey.PathFields = append(survey.PathFields, f.Name())
			}
		}
	}
	survey.Columns = r.options.Surveyed()
	return survey, nil
}

// survey leaves a file that cannot be opened to its turn.
func (r *Reader) survey(name string) (conflict error) {
	if file, err := r.system.Open(name); err == nil {
		defer file.Close()
		if info, err := file.Stat(); err == nil {
			conflict = r.options.Survey(name, file, info.Size)
		}
	}
	return conflict
}
