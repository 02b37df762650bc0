package report

import (
	"slices"
	"strings"
	"testing"

	"github.com/covlab/covlab/report/doc"
	"github.com/covlab/covlab/result"
)

// inKnots puts the scores of forecasts in the data's own unit, pooled over stations.
func inKnots(r *result.Results) *result.Results {
	r.Data[0].Value = "speed (knots)"
	for i := range r.Glossary.Metrics {
		if m := &r.Glossary.Metrics[i]; m.Protocol == "forecast" {
			m.Unit.Scale, m.PerStation = "data", false
		}
	}
	return r
}

func TestEveryTableOfScoresHasTheirUnits(t *testing.T) {
	r := inKnots(sweep(1, 2))
	r.Study.Claims = []result.Claim{{ID: "c", Model: "fixed", Metric: "rmse", Published: "1", Accept: []float64{0, 1}}}
	unseen := map[string]string{
		"summary": "rmse in the units of speed (knots)", "runs": "mse on the prepared scale, squared", "claims": "(knots)", "references": "(knots)",
		"metric-rmse": "(knots)", "metric-loglik": "for values on the prepared scale", "effects-rmse": "(knots)", "stations-rmse": "(knots)",
	}
	for _, table := range doc.All[doc.Table](newBuilder(r).document()) {
		if text := table.Caption + strings.Join(table.Notes, " "); !strings.Contains(text, unseen[table.Name]) {
			t.Errorf("%s lacks %q in: %s", table.Name, unseen[table.Name], text)
		}
		delete(unseen, table.Name)
	}
	if len(unseen) > 0 {
		t.Errorf("no tables for %v", unseen)
	}
	requireText(t, newBuilder(r).scales(), "For rmse, the values of all stations are pooled")
	requireText(t, newBuilder(sweep(1, 2)).scales(), "rmse on the prepared scale", "For rmse, each station is scored by itself")
}

func TestScoresInOtherUnitsAreNotCompared(t *testing.T) {
	before, after := sweep(1, 2), inKnots(sweep(1, 2))
	before.Metrics = []string{"rmse"}
	var out strings.Builder
	if err := Compare(&out, before, after); err != nil {
		t.Fatal(err)
	}
	requireText(t, out.String(), `in the units of speed \(knots\)`, "In the first folder, rmse is on the prepared scale", "not comparable")
}

func TestParametersAndClaimsAboutThemHaveUnits(t *testing.T) {
	r := rivals()
	r.Data[0].Value, r.Data[0].Transformed = "Daily mean PM2.5 concentration", "Daily mean PM2.5 concentration"
	r.Runs[0].Parameters["length_scale_along"], r.Runs[0].Parameters["v"] = 2, 123.4
	r.Runs[0].Details = &result.Details{Parameters: []result.Parameter{{Name: "length_scale_along", Unit: "units of along"}, {Name: "nugget", Variance: true}, {Name: "v", Unit: "km per step", Held: true}}}
	r.Study.Claims = []result.Claim{{ID: "c", Model: "fixed", Metric: "length_scale_along", Published: "2", Accept: []float64{1, 3}}}
	requireText(t, string(newBuilder(r).document().Markdown()),
		`\| length_scale_along \| 2 \| \| km \|`, `\| 123\.4 \| held \| km per day \|`, `\| nugget \| 0.05 \| \| \(units of the data\)² \|`, `reproduced\S* \| km \|`)
}

func TestASeriesListsNoParametersInSpace(t *testing.T) {
	for stations, want := range map[int]bool{1: false, 2: true} {
		r := rivals()
		r.Data[0].Stations = r.Data[0].Stations[:stations]
		r.Runs[0].Parameters["length_scale_north"] = 1
		listed := slices.ContainsFunc(column(newBuilder(r).parameters()[0].(doc.Table), "Parameter"), func(c *doc.Cell) bool { return c.Text == "length_scale_north" })
		if listed != want {
			t.Errorf("with %d stations, it is listed: %v", stations, listed)
		}
	}
}
