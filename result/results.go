package result

import "slices"

// Results is all that reports, claims and golden files read about an experiment.
// It holds no times and no absolute paths, so equal experiments give equal records.
type Results struct {
	Name       string            `json:"name"`
	Command    string            `json:"command"`    // repeats the experiment
	Experiment string            `json:"experiment"` // the resolved experiment, as TOML
	Metrics    []string          `json:"metrics"`    // as asked for, in order
	Baseline   string            `json:"baseline"`   // the name of a model
	Swept      []string          `json:"swept"`      // every swept key, in order
	Glossary   Glossary          `json:"glossary"`
	Kernels    map[string]string `json:"kernels,omitempty"`  // the formula of each that was run, by name
	Datasets   []Dataset         `json:"datasets,omitempty"` // of a suite; Metrics and Glossary then cover them all
	Study      Study             `json:"study"`
	Data       []Data            `json:"data"`
	Runs       []Run             `json:"runs,omitempty"` // in plan order
}

// DataOf returns the description of the data that a run was made on.
func (r *Results) DataOf(run *Run) Data {
	i := slices.IndexFunc(r.Data, func(d Data) bool { return d.Digest == run.Data })
	if i < 0 {
		return Data{}
	}
	return r.Data[i]
}
