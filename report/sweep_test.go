package report

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/covlab/covlab/result"
)

// awkward is a model's name that is markup in every format.
const awkward = "=<script>a|b_%</script>"

// sweep makes up the results of widths x 4 nuggets x 3 limits x seeds runs of one model, beside a baseline.
// Only the width matters, and one run diverges.
func sweep(widths, seeds int) *result.Results {
	random := rand.New(rand.NewPCG(1, 2))
	r := &result.Results{
		Name: "widths", Command: "covlab run widths.toml", Experiment: "name = \"``` \\\\end{document} 風\"\n[sampling]\nwindow = 30\n",
		Metrics: []string{"mse", "loglik", "rmse"}, Baseline: "fixed", Swept: []string{"hidden", "nugget", "step_limit"},
		Data: []result.Data{stations()}, Glossary: result.Version1Glossary(true),
	}
	add := func(run result.Run, level float64) {
		run.Data, run.Status, run.Scores = "d1", result.OK, map[string]result.Score{}
		for _, metric := range r.Metrics {
			score := result.Score{BlockUnit: "calendar blocks"}
			for block := range 40 {
				mean := -float64(r.Glossary.Metric(metric).Direction) * (level + 0.1*math.Sin(float64(block)) + 0.01*random.NormFloat64())
				score.Value += mean / 40
				score.Blocks.Sums, score.Blocks.Counts = append(score.Blocks.Sums, 250*mean), append(score.Blocks.Counts, 250)
			}
			if metric == "rmse" {
				score.Stations, score.ByStation = []string{awkward, "Łódź"}, []float64{level, 2 * level}
				run.Scores["rmse_climatology"] = result.Score{Value: 1.234}
			}
			run.Scores[metric] = score
		}
		run.Calibration = []result.Coverages{{Protocol: "forecast", Nominal: []float64{0.5, 0.95}, Observed: []float64{0.45, 0.96}}}
		if len(r.Runs) < 2 {
			lags := []float64{-1, 0, 1}
			p, values := result.Profile{Lags: lags, Values: []float64{0.5, 1, 0.5}}, []float64{0, 1, 0, 1, 2, 3, 0, 1, 0}
			run.KernelProfile = &result.KernelProfile{Profiles: []result.Profile{p, p, p}, Maps: []result.LagMap{{Lags: lags, Values: values}, {TimeLag: 1, Lags: lags, Values: values}}}
		}
		r.Runs = append(r.Runs, run)
	}
	add(result.Run{Model: "fixed", Parameters: map[string]float64{"nugget": 0.05}}, 0.7)
	for i := range widths * 12 * seeds {
		width := 1 + i/(12*seeds)
		run := result.Run{Model: awkward, Seed: new(int64(i % seeds)), Objective: "mse", Steps: 1000, Swept: []result.Setting{
			{Key: "hidden", Value: strconv.Itoa(5 * width)}, {Key: "nugget", Value: "0." + strconv.Itoa(1+i/(3*seeds)%4)}, {Key: "step_limit", Value: strconv.Itoa(1 + i/seeds%3)},
		}}
		run.Tags = map[string]string{"basin": "peaked"}
		run.Values = map[string]float64{"drift_east": 2, "drift_north": random.NormFloat64(), "drift_bearing": float64(350 + 20*(i%2)), "asymmetry": random.Float64()}
		for step := range 100 {
			run.Curve = append(run.Curve, 0.5+random.Float64()/float64(1+step))
		}
		add(run, 0.5+0.1/float64(width))
	}
	last := &r.Runs[len(r.Runs)-1]
	last.Status, last.Reason, last.Findings = result.Diverged, "the loss is not finite", result.Findings{}
	return r
}

func stations() result.Data {
	line := result.Series{Label: "day", X: []float64{0, 1, 2}, Y: []float64{1, 0.5, 0.2}}
	return result.Data{
		Digest: "d1", Source: "obs.csv", Timed: true, Facts: []result.Fact{{Name: "Stations", Text: "2"}},
		Axes:     []result.Axis{{Name: "east", Unit: "km"}, {Name: "north", Unit: "km"}, {Name: "time", Unit: "day"}},
		Stations: []result.Station{{Name: awkward, East: 1}, {Name: "Łódź", Misfit: -0.2, Outlier: true}},
		Pairs:    []result.Pair{{To: 1, Correlation: 0.8}, {To: 1, TimeLag: 1, Correlation: 0.4}},
		Coverage: line, Season: line, Seasonal: line, Autocorrelation: line,
	}
}

func render(t testing.TB, r *result.Results, formats ...string) map[string]string {
	files, subjects := map[string]string{}, slices.Concat(r.Metrics, r.Swept)
	for _, run := range r.Runs {
		dataset, _ := result.Lookup(run.Swept, result.DatasetKey)
		subjects = append(subjects, run.Model, dataset)
	}
	for _, claim := range r.Study.Claims {
		subjects = append(subjects, claim.ID)
	}
	err := Files(r, formats, func(name string, content []byte) error {
		if _, twice := files[name]; twice {
			t.Errorf("%s was written twice", name)
		}
		if strings.Contains(name, "/") && !CouldWrite(name, subjects) {
			t.Errorf("%s is missing from names.go", name)
		}
		files[name] = string(content)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func BenchmarkFiles(b *testing.B) {
	for _, size := range []struct {
		name          string
		widths, seeds int
	}{{"240 runs", 4, 5}, {"10000 runs by seed", 4, 209}, {"10000 runs by setting", 834, 1}} {
		r := sweep(size.widths, size.seeds)
		b.Run(size.name, func(b *testing.B) {
			for b.Loop() {
				b.ReportMetric(float64(len(render(b, r, "md", "html")["report.html"]))/1e6, "HTML-MB")
			}
		})
	}
}
