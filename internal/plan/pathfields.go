package plan

import (
	"kfeed/internal/input"
	"kfeed/internal/record"
)

// addsPathFieldsToParquet is the default. It goes by each file, since a folder may
// have none yet, or others too.
func (f *Flags) addsPathFieldsToParquet(d *draft) bool {
	wholeLineIsKey := f.tombstone.value && !f.keyField.given()
	return !f.pathFields.given() && d.source.hasFolders && !wholeLineIsKey && (d.source.endless || d.mayRead(input.Parquet))
}

func (f *Flags) canAddPathFields(d *draft, self *flag) {
	if !f.pathFields.on() {
		return
	}
	d.refuseFlags(!d.source.hasFolders, "cannot act: the input is not a folder or a pattern", "give the folder above the name=value folders as the only input, or leave it out", self)
	d.refuseFlags(f.tombstone.value && !f.keyField.given(), "cannot act: with --tombstone, the whole line is the key", "name the key's field with --key-field, or leave it out", self)
	for _, format := range d.source.formats {
		if content := format.Content(); content != record.JSON && content != record.Cells && d.source.hasFolders {
			hint := "leave it out"
			if format == input.Lines {
				hint += "; or, if each line is an object, give --format jsonl"
			}
			d.refuseFlags(true, "cannot act on the format "+format.String()+": its values are not read as JSON objects", hint, self)
		}
	}
}
