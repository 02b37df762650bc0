package result

// Study holds the top-level keys of an experiment file that say what a publication claims.
type Study struct {
	Title string `toml:"title" json:"title,omitempty" help:"heading of the report"`
}
