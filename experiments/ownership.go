package experiments

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/paths"
	"github.com/covlab/covlab/internal/store"
	"github.com/covlab/covlab/result"
)

// What Execute writes in a results folder. A new output needs its name or its folder here, and
// a Write in execution.write. If its name is known before the work, add it in Plan.claim too.
var (
	outputFiles   = []string{"results.csv", "claims.csv", "parameters.csv", result.FileName, provenanceFile}
	outputFolders = []string{"models/"}
)

// extraPrefixes begin the names of the files that are written only when asked for, and which Execute removes when the results change.
var extraPrefixes = []string{"report.", "figures/", "tables/", predictionsFolder}

func isExtra(name string) bool { return hasAnyPrefix(name, extraPrefixes) }

func isOutput(name string) bool {
	return slices.Contains(outputFiles, name) || hasAnyPrefix(name, outputFolders) || isExtra(name)
}

func hasAnyPrefix(name string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// Check refuses a results folder in which Execute would replace or remove an input, a file that covlab did not write,
// one that has been edited, or another experiment's results. It changes nothing.
func (p *Plan) Check(o Options) error { return store.At(o.Out).Check(p.claim(o)) }

func (p *Plan) claim(o Options) store.Claim {
	byRun := slices.Concat(append(p.predictionFileNames(o), p.modelFileNames())...)
	byRun = slices.DeleteFunc(byRun, func(name string) bool { return name == "" })
	return store.Claim{
		Names: slices.Concat(outputFiles, byRun), Covers: isOutput, Inputs: p.Experiment.Inputs(),
		Kind: "results", Owner: p.Experiment.owner(), TakeOver: o.Replace,
	}
}

// modelFileNames returns the name of each run's model file, or nothing for a run that has no model.
func (p *Plan) modelFileNames() []string {
	names, taken := make([]string, len(p.jobs)), map[string]bool{}
	for i := range p.jobs {
		if run := p.run(i); !run.Variant.IsOutside() {
			names[i] = modelFileName(run, taken)
			taken[names[i]] = true
		}
	}
	return names
}

func (e *Experiment) owner() store.Owner {
	owner := store.Owner{Name: e.Name, Text: store.KeyOf(e.file.Text)}
	if !e.file.Study {
		owner.File = filepath.Join(e.Dir, filepath.Base(e.file.Path))
	}
	return owner
}

// Inputs lists the files that the experiment reads, its own among them. No output may replace one.
func (e *Experiment) Inputs() []string {
	files := []string{e.owner().File}
	for _, setup := range e.Setups {
		files = append(files, sourceFiles(setup.Source, e.Dir)...)
	}
	for _, v := range e.Variants {
		files = append(files, paths.Join(e.Dir, v.Outside.Predictions), paths.Join(e.Dir, v.Outside.CVPredictions))
		if v.Program != nil {
			for _, name := range v.Program.Files(e.Dir) {
				files = append(files, paths.Join(e.Dir, name))
			}
		}
	}
	slices.Sort(files)
	return slices.DeleteFunc(slices.Compact(files), func(file string) bool { return file == "" })
}

// sourceFiles lists the files that a source reads from dir.
func sourceFiles(source data.Source, dir string) []string {
	files, _ := source.Paths(dir) // reading the data reports a pattern that matches nothing
	return files
}
