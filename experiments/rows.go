package experiments

import (
	"encoding/csv"
	"io"
	"slices"
	"strconv"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/columns"
	"github.com/covlab/covlab/result"
)

// writeRows writes the listed observations of set.All as CSV: their labels, coordinates and covariates, and then the added columns.
func writeRows(w io.Writer, set *data.Set, rows []int, added columns.List) error {
	all, labels := set.All, set.LabelNames()
	var own columns.List
	for a, axis := range all.Sites {
		own = append(own, columns.Column{Name: all.Axes[a].Name, Cell: func(i int) string { return result.FormatNumber(axis[all.Site[i]]) }})
	}
	for k, covariate := range set.Table.Covariates {
		if !slices.Contains(own.Names(), covariate.Name) {
			own = append(own, columns.Column{Name: covariate.Name, Cell: func(i int) string { return set.CovariateText(k, i) }})
		}
	}
	if all.Timed {
		added = append(columns.List{{Name: "step", Cell: func(i int) string { return strconv.Itoa(int(all.Step[i])) }}}, added...)
	}
	out := csv.NewWriter(w)
	reserved := slices.Concat([]string{"fold", "original", "mean", "sd"}, labels, added.Names())
	result.WriteRow(out, slices.Concat(labels, columns.Avoiding(own.Names(), reserved), added.Names()))
	for _, i := range rows {
		result.WriteRow(out, added.Append(own.Append(set.Label(i), i), i))
	}
	return result.Flush(out)
}
