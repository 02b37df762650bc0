package report

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/covlab/covlab/report/doc"
	"github.com/covlab/covlab/result"
)

// parameters has a row for each parameter of each group, or of a whole model if its groups do not differ.
func (b *builder) parameters() []doc.Block {
	const mostOfModel = 24
	t := doc.Table{
		Name: "parameters", Caption: "The named parameters. Where seeds or splits differ, a value is their median, with its range.",
		Header: b.header("Parameter", "Value", "Standard error", "Unit"),
	}
	var withError, withoutError bool
	for _, groups := range byModel(b.groups) {
		described := withDetails(groups)
		rowsOf := func(g *result.Group) [][]doc.Cell { return b.parameterRows(g, described) }
		groups = slices.DeleteFunc(groups, func(g *result.Group) bool { return g.Count(result.OK) == 0 })
		if len(groups) > 1 && len(result.Partition(groups, func(g *result.Group) string { return fmt.Sprint(rowsOf(g)) })) == 1 {
			groups = []*result.Group{{Model: groups[0].Model, Runs: groups[0].Runs}}
		}
		for _, g := range groups {
			rows := rowsOf(g)
			if len(rows) > mostOfModel {
				t.Notes = append(t.Notes, fmt.Sprintf("The %d parameters of %s are in parameters.csv.", len(rows), g.Model))
				continue
			}
			for _, cells := range rows {
				se := cells[2]
				withError, withoutError = withError || se.Numeric, withoutError || se.Text == ""
				addRow(&t, b.row(g, cells...))
			}
		}
	}
	t.Notes = remarks(t.Notes)
	if withError {
		t.Notes = append(t.Notes, "A standard error comes from the observed information, and is a median over any seeds and splits.")
	}
	if withoutError {
		t.Notes = append(t.Notes, "Only a fit that converged on the exact likelihood, with no network, has standard errors.")
	}
	if b.detailed() == nil {
		t.Notes = append(t.Notes, "Lengths are in the units of the data's axes, and variances are of the prepared values.")
	} else if b.Kernels["product"] != "" {
		t.Notes = append(t.Notes, "The variances of a product's parts have their unit only when multiplied together.")
	}
	return finish(t)
}

// withDetails returns the run that has the details of a model's groups, or nil.
func withDetails(groups []*result.Group) *result.Run {
	for _, g := range groups {
		if i := slices.IndexFunc(g.Runs, func(r *result.Run) bool { return r.Details != nil }); i >= 0 {
			return g.Runs[i]
		}
	}
	return nil
}

// parameterRows lists a group's parameters in the model's order, without those that are swept,
// those of the trend's own table, and those in space where there is a single series.
func (b *builder) parameterRows(g *result.Group, described *result.Run) (rows [][]doc.Cell) {
	run := g.Runs[slices.IndexFunc(g.Runs, func(r *result.Run) bool { return r.Status == result.OK })]
	var list []result.Parameter
	values := run.Bulk().Parameters
	lacks := func(p result.Parameter) bool { _, has := values[p.Name]; return !has }
	if described != nil && len(described.Bulk().Parameters) == len(values) && !slices.ContainsFunc(described.Details.Parameters, lacks) {
		list = described.Details.Parameters
	} else {
		for _, name := range slices.Sorted(maps.Keys(values)) {
			list = append(list, result.Parameter{Name: name})
		}
	}
	d := b.DataOf(run)
	for _, p := range list {
		inSpace := strings.HasSuffix(p.Name, "_east") || strings.HasSuffix(p.Name, "_north")
		if _, swept := result.Lookup(run.Swept, p.Name); swept || inSpace && isSeries(d) {
			continue
		}
		if described != nil && !slices.Equal(d.Axes, b.DataOf(described).Axes) {
			p.Unit = ""
		}
		p.Unit = parameterUnit(d, p)
		value, se := valueSpread(g.Runs, p.Name), parameterError(g.Runs, p.Name)
		if p.Held && se.Text == "" && values[p.Name] == described.Bulk().Parameters[p.Name] {
			se = text("held")
			if !strings.Contains(value.Text, " ") { // one value, which a reader will check against its source
				value.Text = strconv.FormatFloat(value.Value, 'g', 6, 64)
			}
		}
		if se.Numeric && len(g.Runs) == 1 {
			value.Text = rounded(value.Value, finest(se.Value))
		}
		rows = append(rows, []doc.Cell{text(p.Name), value, se, text(p.Unit)})
	}
	return rows
}

// parameterError gives a parameter's median standard error, or marks it if any run leaves it undetermined.
func parameterError(runs []*result.Run, name string) doc.Cell {
	var errs []float64
	for _, r := range runs {
		bulk := r.Bulk()
		if slices.Contains(bulk.Undetermined, name) {
			return text("not determined by the data")
		}
		if se, ok := bulk.StandardErrors[name]; ok {
			errs = append(errs, se)
		}
	}
	if errs == nil {
		return doc.Cell{}
	}
	return errorCell(median(slices.Sorted(slices.Values(errs))))
}

// errorCell is a standard error, to two digits.
func errorCell(se float64) doc.Cell { return numeric(rounded(se, finest(se)), se) }

// trend lists the coefficients of each model's mean, and of the covariates that the preparation takes out. Models with the same ones share rows.
func (b *builder) trend() []doc.Block {
	t := doc.Table{Name: "trend", Caption: "The trend's coefficients, in each model's first run.", Header: []string{"Model", "Part", "Term", "Coefficient", "Standard error", "Unit"}}
	meanings := map[string]string{
		"station levels":   "Station levels are regressed on the covariates by generalised least squares, over the stations.",
		"within stations":  "Slopes within stations are by ordinary least squares. They have no standard errors, since those would ignore the correlation of the values.",
		"mean":             "Any standard errors of a mean are those of generalised least squares, with the covariance taken as known.",
		result.OfAnomalies: "A mean of anomalies is fitted after the stations have lost their levels.",
	}
	var notes []string
	runs := slices.DeleteFunc(b.detailed(), func(r *result.Run) bool { return r.Details.Trend == nil })
	for _, alike := range result.Partition(runs, func(r *result.Run) string { return fmt.Sprint(r.Data, r.Details.Trend) }) {
		var names []string
		for _, r := range alike {
			if slices.ContainsFunc(runs, func(other *result.Run) bool { return other.Model == r.Model && !slices.Contains(alike, other) }) {
				names = append(names, r.Label())
			} else {
				names = append(names, r.Model)
			}
		}
		d := b.DataOf(alike[0])
		for _, c := range alike[0].Details.Trend {
			term, unit := "constant", transformedUnit(d)
			if c.Part == result.OfAnomalies {
				unit = preparedUnit(d)
			}
			if c.Term != "" {
				term, unit = c.Term, unit+" per unit of "+c.Term
			} else if len(alike[0].Details.Trend) > 1 {
				notes = append(notes, "A constant is the trend where the other terms are at their training means.")
			}
			value, se := numeric(rounded(c.Value, 0), c.Value), doc.Cell{}
			if c.SE > 0 {
				value.Text, se = rounded(c.Value, finest(c.SE)), errorCell(c.SE)
			}
			t.Rows, notes = append(t.Rows, append(texts(listed(distinct(names)), c.Part, term), value, se, text(unit))), append(notes, meanings[c.Part])
		}
	}
	t.Notes = []string{prose(notes...)}
	return finish(t)
}
