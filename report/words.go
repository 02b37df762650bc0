package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/covlab/covlab/report/doc"
	"github.com/covlab/covlab/result"
)

// Reports stay readable, and bounded in time and size, however large the sweep. The CSV files hold everything.
const (
	mostRows    = 100
	mostSeries  = 7 // the colours that a figure has
	mostFigures = 6 // of one kind
	mostNotes   = 8
)

// fewSeeds is the number of seeds below which an interval is called out as rough.
const fewSeeds = 5

func first[T any](items []T, n int) []T { return items[:min(n, len(items))] }

// thinned picks at most n items, evenly, with both ends.
func thinned[T any](items []T, n int) []T {
	if len(items) <= n {
		return items
	}
	picked := make([]T, n)
	for i := range picked {
		picked[i] = items[i*(len(items)-1)/(n-1)]
	}
	return picked
}

// distinct drops empty and repeated texts.
func distinct(all []string) []string {
	var kept []string
	for _, same := range result.Partition(all, func(s string) string { return s }) {
		if same[0] != "" {
			kept = append(kept, same[0])
		}
	}
	return kept
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}

func ofRuns(n, all int) string {
	switch {
	case all == 1:
		return "the only run"
	case n == all:
		return "all " + count(all, "run")
	}
	return fmt.Sprintf("%d of %d runs", n, all)
}

// listed joins names as a sentence does, and cuts a long list short.
func listed(names []string) string {
	if len(names) > mostNotes {
		names = append(slices.Clone(names[:mostNotes-1]), fmt.Sprintf("%d more", len(names)-mostNotes+1))
	}
	if len(names) < 2 {
		return strings.Join(names, "")
	}
	return strings.Join(names[:len(names)-1], ", ") + " and " + names[len(names)-1]
}

func sentence(s string) string { return strings.TrimRight(s, ". ") + "." }

// remarks returns distinct sentences, no more than a reader will take in.
func remarks(all []string) []string {
	all = distinct(all)
	if len(all) > mostNotes {
		return append(all[:mostNotes], fmt.Sprintf("And %d more such notes.", len(all)-mostNotes))
	}
	return all
}

// fileName makes a figure's or a table's name from words that may be a user's.
func fileName(words ...string) string {
	name := strings.Join(strings.FieldsFunc(strings.ToLower(strings.Join(words, " ")), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9')
	}), "-")
	return name[:min(len(name), 60)]
}

// finish bounds a table and drops its empty columns. A table with no rows gives no block.
func finish(t doc.Table) []doc.Block {
	if len(t.Rows) == 0 {
		return nil
	}
	if len(t.Rows) > mostRows {
		t.Notes = append(t.Notes, fmt.Sprintf("These are the first %d of %d rows. The CSV files beside this report have every run and claim.", mostRows, len(t.Rows)))
		t.Rows = t.Rows[:mostRows]
	}
	t.Notes = distinct(t.Notes)
	return []doc.Block{t.Compact()}
}

// resampling collects estimates, to say what their intervals cover.
type resampling struct {
	seeds, parts []int
	units        []string
	dropped      int
}

func (r *resampling) add(e result.Estimate) {
	if e.Seeds > 0 {
		r.seeds = append(r.seeds, e.Seeds)
	}
	if e.Parts > 0 {
		if !strings.Contains(e.Unit, "blocks") && !strings.Contains(e.Unit, "batches") {
			e.Unit = "blocks of " + e.Unit
		}
		r.parts, r.units = append(r.parts, e.Parts), append(r.units, e.Unit)
	}
	r.dropped = max(r.dropped, e.Dropped)
}

func countRange(counts []int) string {
	if low, high := slices.Min(counts), slices.Max(counts); low < high {
		return fmt.Sprintf("%d to %d", low, high)
	}
	return strconv.Itoa(counts[0])
}

func (r *resampling) note() string {
	var over []string
	if several := slices.DeleteFunc(slices.Clone(r.seeds), func(n int) bool { return n < 2 }); len(several) > 0 {
		over = append(over, "seeds ("+countRange(several)+")")
	}
	if r.parts != nil {
		over = append(over, strings.Join(distinct(r.units), " or ")+" ("+countRange(r.parts)+")")
	}
	note := "Nothing could be resampled, so there are no intervals."
	if over != nil {
		note = "Intervals are 95%, and resample " + listed(over) + "."
	}
	switch {
	case slices.Contains(r.seeds, 1):
		note += " Too few seeds: a result from one seed says nothing about other seeds."
	case r.seeds != nil && slices.Min(r.seeds) < fewSeeds:
		note += fmt.Sprintf(" Too few seeds: an interval from fewer than %d is rough.", fewSeeds)
	}
	if r.dropped > 0 {
		note += fmt.Sprintf(" Comparisons leave out up to %s in which the two sides failed on different subsamples.", count(r.dropped, "block"))
	}
	return note
}

var metricMeanings = map[string]string{
	"mse":                 "mean squared prediction error over subsamples",
	"loglik":              "mean log density of a subsample",
	"loglik_concentrated": "mean concentrated log-likelihood of a subsample",
	"loglik_exact":        "exact log density of the whole scored period",
	"loglik_vecchia":      "log density of the whole scored period, by Vecchia's approximation",
	"rmse":                "root mean squared error",
	"mae":                 "mean absolute error",
	"crps":                "continuous ranked probability score",
	"log_score":           "negative log predictive density",
	"coverage95":          "share of values inside the 95% intervals",
}

// scoredOn ends the meaning of a metric of predictions, and is empty for the others.
func scoredOn(metric string) string {
	switch {
	case strings.HasPrefix(metric, "cv_"):
		return " of left-out data"
	case metric == "mse" || strings.HasPrefix(metric, "loglik"):
		return ""
	}
	return " of one-step forecasts"
}

// explain says what a metric is and which way is better.
func explain(metric string) string {
	meaning := metricMeanings[strings.TrimPrefix(metric, "cv_")] + scoredOn(metric)
	better := map[float64]string{1: "Higher is better.", -1: "Lower is better.", 0: "Nearest 0.95 is best."}
	return fmt.Sprintf("%s, the %s. %s", metric, meaning, better[result.Direction(metric)])
}

func withUnit(name, unit string) string {
	if unit == "" {
		return name
	}
	return name + " (" + unit + ")"
}
