package record

// A Reading says how a source's text becomes records. The dead letter of input
// that gave no record keeps it, so that the mended text is read in the same way.
// Its JSON is part of that file's format.
type Reading struct {
	Row *RowLayout `json:"row,omitempty"`
	// Envelope says that the text describes a record, and is not its value.
	Envelope     bool   `json:"envelope,omitempty"`
	KeySeparator string `json:"key_separator,omitempty"`
	// PathFields are the folders, with slashes, whose name=value pairs the value gains.
	PathFields string `json:"path_fields,omitempty"`
	// Flags name the other options that would have given the record its parts.
	Flags []string `json:"flags,omitempty"`
}

// A RowLayout is all that it takes to read one row of a CSV or TSV file.
type RowLayout struct {
	Columns []string `json:"columns"`
	// Separator is empty if the file has shown none.
	Separator string `json:"separator,omitempty"`
	// Types are items such as "qty=int".
	Types    []string `json:"types,omitempty"`
	NullCell *string  `json:"null_cell,omitempty"`
	// MoreNullCells are those after the first.
	MoreNullCells []string `json:"more_null_cells,omitempty"`
	NoQuotes      bool     `json:"no_quotes,omitempty"`
	// Spaced says that a space belongs to each separator.
	Spaced bool `json:"spaced,omitempty"`
	// NullUnquoted says that a quoted cell is never null.
	NullUnquoted bool `json:"null_unquoted,omitempty"`
	// DecimalMark is "," or "." if digits may be grouped.
	DecimalMark string `json:"decimal_mark,omitempty"`
	// Times are items such as "day=%d.%m.%Y", and Timezone gives their offsets.
	Times    []string `json:"times,omitempty"`
	Timezone string   `json:"timezone,omitempty"`
}

// Marks are those of a value that was made from such a row.
func (l *RowLayout) Marks() CellMarks {
	marks := ValueCells
	if l.NullCell != nil {
		marks |= NullsMarked
	}
	switch l.DecimalMark {
	case ",":
		marks |= DecimalComma
	case ".":
		marks |= DecimalPoint
	}
	return marks
}
