package wire

// SheetColumn says how one column of a lot sheet was read.
type SheetColumn struct {
	Position int      `json:"position" doc:"From 1. In map and ignore, #3 names the third column."`
	Heading  string   `json:"heading"`
	Field    string   `json:"field" doc:"A lot's field, or else extra, ignored or undecided."`
	Total    bool     `json:"total,omitzero" doc:"Its amounts are for the whole quantity."`
	Note     string   `json:"note,omitzero" doc:"Why it was read so, or what it needs."`
	Samples  []string `json:"samples,omitempty" doc:"The start of its first few cells, unless the import was saved."`
}
