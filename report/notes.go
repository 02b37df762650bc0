package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/covlab/covlab/report/doc"
	"github.com/covlab/covlab/result"
)

// runNotes gives each note that runs carry once, with the models that it is about.
func (b *builder) runNotes() []doc.Block {
	type noted struct{ note, model string }
	var all []noted
	runs := map[string]int{}
	for i := range b.Runs {
		r := &b.Runs[i]
		runs[r.Model]++
		for _, note := range distinct(r.Bulk().Notes) {
			all = append(all, noted{note, r.Model})
		}
	}
	var notes []string
	for _, alike := range result.Partition(all, func(n noted) string { return n.note }) {
		var models []string
		for _, ofModel := range result.Partition(alike, func(n noted) string { return n.model }) {
			model := ofModel[0].model
			if len(ofModel) < runs[model] {
				model += ", " + ofRuns(len(ofModel), runs[model])
			}
			models = append(models, model)
		}
		if len(alike) == len(b.Runs) || len(models) > mostNotes/2 {
			models = []string{ofRuns(len(alike), len(b.Runs))}
		}
		notes = append(notes, fmt.Sprintf("%s (%s).", strings.TrimSuffix(alike[0].note, "."), strings.Join(models, "; ")))
	}
	if notes == nil {
		return nil
	}
	return []doc.Block{doc.Paragraph("Notes on the fits and scores:"), doc.List(remarks(notes))}
}

// scoreNotes says why scores are blank, and counts the subsamples that failed.
func (b *builder) scoreNotes(metric string) []string {
	var notes []string
	failed := map[string]int{}
	for i := range b.Runs {
		r := &b.Runs[i]
		score, scored := r.Score(metric)
		if !scored && r.Bulk().Blank[metric] != "" {
			notes = append(notes, fmt.Sprintf("%s has no %s: %s", r.Model, metric, sentence(r.Bulk().Blank[metric])))
		}
		for _, f := range score.Failed {
			failed[r.Model+": "+f.Reason] += len(f.Subsamples)
		}
	}
	for _, cause := range slices.Sorted(maps.Keys(failed)) {
		notes = append(notes, fmt.Sprintf("Over all its runs, %s could not be scored for %s", count(failed[cause], "subsample"), sentence(cause)))
	}
	return remarks(notes)
}
