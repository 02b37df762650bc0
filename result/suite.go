package result

import (
	"maps"
	"slices"
	"strings"
)

// DatasetKey is the swept key that names a run's data set in a suite.
const DatasetKey = "dataset"

// Dataset is one data set of a suite. It describes its own metrics, since their meanings and units may differ from another's.
type Dataset struct {
	Name     string   `json:"name"`
	Metrics  []string `json:"metrics"`
	Glossary Glossary `json:"glossary"`
}

// Only returns the results on one data set of a suite, as if they were an experiment of their own, with no study.
func (r *Results) Only(d Dataset) *Results {
	only := &Results{
		Name: d.Name, Command: r.Command, Experiment: r.Experiment, Metrics: d.Metrics, Baseline: r.Baseline, Glossary: d.Glossary, Kernels: r.Kernels,
		Swept: slices.DeleteFunc(slices.Clone(r.Swept), func(key string) bool { return key == DatasetKey }),
	}
	used := map[string]bool{}
	for _, run := range r.Runs {
		if name, _ := Lookup(run.Swept, DatasetKey); name == d.Name {
			run.Swept, used[run.Data] = Without(run.Swept, DatasetKey), true
			only.Runs = append(only.Runs, run)
		}
	}
	only.Data = slices.DeleteFunc(slices.Clone(r.Data), func(d Data) bool { return !used[d.Digest] })
	return only
}

// Quoted is a row of a publication's table of data sets by models, for a model that is not run.
type Quoted struct {
	Model     string             `toml:"model" json:"model"`
	Metric    string             `toml:"metric" json:"metric"`
	Published map[string]Literal `toml:"published" json:"published"` // by data set
}

// WithoutDataset returns the study without what it says of one data set, and without the findings that use that.
func (s Study) WithoutDataset(name string) Study {
	var gone []string
	isAbout := func(q Quantity) bool {
		about := q.Where[DatasetKey].Matches(name)
		if about {
			gone = append(gone, q.ID)
		}
		return about
	}
	s.Claims = slices.DeleteFunc(slices.Clone(s.Claims), func(c Claim) bool { return isAbout(c.Quantity) })
	s.Quantities = slices.DeleteFunc(slices.Clone(s.Quantities), isAbout)
	s.Findings = slices.DeleteFunc(slices.Clone(s.Findings), func(f Finding) bool {
		return slices.ContainsFunc(gone, func(id string) bool {
			return f.When[id]+f.Unless[id] != "" || strings.Contains(f.Text, "{"+id+"}") || strings.Contains(f.Text, "{"+id+".")
		})
	})
	s.Quoted = slices.Clone(s.Quoted)
	for i := range s.Quoted {
		s.Quoted[i].Published = maps.Clone(s.Quoted[i].Published)
		delete(s.Quoted[i].Published, name)
	}
	return s
}
