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
		own = append(own, siteColumn(all, all.Axes[a].Name, axis))
	}
	own = withCovariates(own, set)
	if all.Timed {
		added = append(columns.List{stepColumn(all)}, added...)
	}
	out := csv.NewWriter(w)
	reserved := slices.Concat([]string{"fold", "original", "mean", "sd"}, labels, added.Names())
	result.WriteRow(out, slices.Concat(labels, columns.Avoiding(own.Names(), reserved), added.Names()))
	for _, i := range rows {
		result.WriteRow(out, added.Append(own.Append(set.Label(i), i), i))
	}
	return result.Flush(out)
}

func numberColumn(name string, value func(i int) float64) columns.Column {
	return columns.Column{Name: name, Cell: func(i int) string { return result.FormatNumber(value(i)) }}
}

// siteColumn gives each observation the value of its site.
func siteColumn(all *data.Observations, name string, bySite []float64) columns.Column {
	return numberColumn(name, func(i int) float64 { return bySite[all.Site[i]] })
}

func stepColumn(all *data.Observations) columns.Column {
	return columns.Column{Name: "step", Cell: func(i int) string { return strconv.Itoa(int(all.Step[i])) }}
}

// withCovariates adds a column for each covariate that is not in the list already, as an input.
func withCovariates(list columns.List, set *data.Set) columns.List {
	for k, covariate := range set.Table.Covariates {
		if !slices.Contains(list.Names(), covariate.Name) {
			list = append(list, columns.Column{Name: covariate.Name, Cell: func(i int) string { return set.CovariateText(k, i) }})
		}
	}
	return list
}
