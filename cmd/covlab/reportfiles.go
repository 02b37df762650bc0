package main

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"

	"github.com/spf13/cobra"

	"github.com/covlab/covlab/experiments"
	"github.com/covlab/covlab/internal/store"
	"github.com/covlab/covlab/report"
	"github.com/covlab/covlab/result"
)

// reportFiles holds the patterns of the files that make up each format of report.
var reportFiles = map[string][]string{
	"md":   {"report.md", "figures/*.svg"},
	"html": {"report.html"},
	"tex":  {"report.tex", "figures/*.pdf", "tables/*.tex"},
}

// reportClaim claims the files of the reports in the formats.
func reportClaim(formats, inputs []string) store.Claim {
	claim := store.Claim{Inputs: inputs}
	var patterns []string
	for _, format := range formats {
		claim.Names = append(claim.Names, "report."+format)
		patterns = append(patterns, reportFiles[format]...)
	}
	claim.Covers = func(name string) bool {
		return slices.ContainsFunc(patterns, func(pattern string) bool {
			matched, _ := path.Match(pattern, name) // the patterns are well formed
			return matched
		})
	}
	return claim
}

// checkReports refuses a folder in which the reports could lose a file.
// Their figures and tables follow from the results, so it looks at every file there with a name that one can have.
func checkReports(dir string, formats []string, e *experiments.Experiment) error {
	claim, subjects := reportClaim(formats, e.Inputs()), subjectsOf(e)
	present, _ := fs.Glob(os.DirFS(dir), "*/*") // the pattern is well formed
	for _, name := range present {
		if claim.Covers(name) && report.CouldWrite(name, subjects) {
			claim.Names = append(claim.Names, name)
		}
	}
	return store.At(dir).Check(claim)
}

// subjectsOf lists what an experiment's figures and tables can be named after.
func subjectsOf(e *experiments.Experiment) []string {
	var names []string
	var swept []result.Setting
	for _, setup := range e.Setups {
		names, swept = append(append(names, setup.Dataset()), setup.Eval.Metrics...), append(swept, setup.Swept...)
	}
	for _, v := range e.Variants {
		names, swept = append(names, v.Name), append(swept, v.Swept...)
	}
	for _, s := range swept {
		names = append(names, s.Key)
	}
	for _, claim := range e.Study.Claims {
		names = append(names, claim.ID)
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// writeReports writes the reports in the formats, and removes the figures and tables that they no longer have.
// The results are asked for while no other process can replace them.
func writeReports(cmd *cobra.Command, dir string, formats, inputs []string, results func() (*result.Results, error)) error {
	if len(formats) == 0 {
		return nil
	}
	folder := store.At(dir)
	folder.Warn = warner(cmd)
	return folder.Publish(reportClaim(formats, inputs), func(batch *store.Batch) error {
		r, err := results()
		if err != nil {
			return err
		}
		return report.Files(r, formats, batch.Write)
	})
}

// stillIn returns results for writeReports, unless another process has since put others in their folder.
func stillIn(dir string, r *result.Results) func() (*result.Results, error) {
	return func() (*result.Results, error) {
		if !store.At(dir).Holds(result.FileName, r.Write) {
			return nil, fmt.Errorf("another covlab has just replaced the results in %s, so these get no report", dir)
		}
		return r, nil
	}
}
