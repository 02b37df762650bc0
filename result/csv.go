package result

import (
	"encoding/csv"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// WriteCSV writes results.csv: one row a run, at full precision. After the metrics that were asked
// for come shifted, the tags, and the other values and scores that any run has.
func (r *Results) WriteCSV(w io.Writer) (err error) {
	defer CatchShelfError(&err)
	others, tagged := map[string]bool{}, map[string]bool{}
	for i := range r.Runs {
		run := &r.Runs[i]
		for name := range run.Tags {
			tagged[name] = true
		}
		for name := range run.Bulk().Values {
			others[name] = true
		}
		for _, name := range run.scored() {
			others[name] = true
		}
	}
	var extra []string
	if others["shifted"] {
		extra = append(extra, "shifted")
	}
	for _, tag := range r.Glossary.Tags {
		if tagged[tag.Name] {
			extra = append(extra, tag.Name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(others)) {
		if name != "shifted" && !slices.Contains(r.Metrics, name) {
			extra = append(extra, name)
		}
	}
	hasSplits := r.HasSplits()
	header := slices.Concat([]string{"model", "seed", "status"}, r.runColumns())
	for _, metric := range r.Metrics {
		header = append(header, metric, metric+"_se")
	}
	out := csv.NewWriter(w)
	WriteRow(out, append(header, extra...))
	for i := range r.Runs {
		run := r.Runs[i].Whole()
		row := slices.Concat([]string{run.Model, run.SeedText(), string(run.Status)}, r.runCells(run, hasSplits))
		for _, metric := range r.Metrics {
			if score, ok := run.Reading(metric); ok {
				row = append(row, FormatNumber(score.Value), score.seCell())
			} else {
				row = append(row, "", "")
			}
		}
		for _, name := range extra {
			cell := run.Tags[name]
			if score, ok := run.Reading(name); ok {
				cell = FormatNumber(score.Value)
			}
			row = append(row, cell)
		}
		WriteRow(out, row)
	}
	return Flush(out)
}

// seCell is empty where the scored items are too few to give a standard error. A total's is 0.
func (s Score) seCell() string {
	counts := s.Blocks.Counts
	if s.Batches.Counts != nil {
		counts = s.Batches.Counts
	}
	if filled := slices.DeleteFunc(slices.Clone(counts), func(n int) bool { return n == 0 }); s.SE == 0 && counts != nil && len(filled) < 2 {
		return ""
	}
	return FormatNumber(s.SE)
}

// WriteParameters writes parameters.csv: one row for each named parameter of each run.
func (r *Results) WriteParameters(w io.Writer) (err error) {
	defer CatchShelfError(&err)
	out, hasSplits := csv.NewWriter(w), r.HasSplits()
	WriteRow(out, slices.Concat([]string{"model", "seed"}, r.runColumns(), []string{"parameter", "value", "se", "undetermined"}))
	for i := range r.Runs {
		run, bulk := &r.Runs[i], r.Runs[i].Bulk()
		for _, name := range slices.Sorted(maps.Keys(bulk.Parameters)) {
			var se, undetermined string
			if value, ok := bulk.StandardErrors[name]; ok {
				se, undetermined = FormatNumber(value), "0"
			} else if slices.Contains(bulk.Undetermined, name) {
				undetermined = "1"
			}
			WriteRow(out, slices.Concat([]string{run.Model, run.SeedText()}, r.runCells(run, hasSplits), []string{name, FormatNumber(bulk.Parameters[name]), se, undetermined}))
		}
	}
	return Flush(out)
}

// HasSplits reports whether any data set has several splits.
func (r *Results) HasSplits() bool {
	return slices.ContainsFunc(r.Runs, func(run Run) bool { return run.Split.Name != "" })
}

// runColumns names the columns that tell the runs of a model and seed apart: the swept keys, and then any split.
func (r *Results) runColumns() []string {
	if r.HasSplits() {
		return append(slices.Clip(r.Swept), "split")
	}
	return r.Swept
}

func (r *Results) runCells(run *Run, hasSplits bool) []string {
	if hasSplits {
		return append(r.SweptValues(run.Swept), run.Split.Name)
	}
	return r.SweptValues(run.Swept)
}

// SeedText is the seed in decimal, or empty for a run that has none.
func (r *Run) SeedText() string {
	if r.Seed == nil {
		return ""
	}
	return strconv.FormatInt(*r.Seed, 10)
}

// SweptValues returns a value for each of the swept keys, empty where the settings lack it.
func (r *Results) SweptValues(swept []Setting) []string {
	values := make([]string, len(r.Swept))
	for i, key := range r.Swept {
		values[i], _ = Lookup(swept, key)
	}
	return values
}

// safeCell puts an apostrophe before text that a spreadsheet would run as a formula.
func safeCell(text string) string {
	if text == "" || !strings.ContainsRune("=+-@\t\r", rune(text[0])) {
		return text
	}
	if _, isNumber := Literal(text).Number(); isNumber {
		return text
	}
	return "'" + text
}

// WriteRow writes a row, with no cell that a spreadsheet would run. It leaves errors to Flush.
func WriteRow(out *csv.Writer, row []string) {
	for i, cell := range row {
		row[i] = safeCell(cell)
	}
	_ = out.Write(row)
}

// Flush ends a CSV file, and reports the first error in writing it.
func Flush(out *csv.Writer) error {
	out.Flush()
	return out.Error()
}

// FormatNumber writes a number so that it reads back exactly. NaN is left empty.
func FormatNumber(x float64) string {
	if math.IsNaN(x) {
		return ""
	}
	return strconv.FormatFloat(x, 'g', -1, 64)
}
