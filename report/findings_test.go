package report

import (
	"slices"
	"strings"
	"testing"

	"github.com/covlab/covlab/result"
)

// withOneBlock turns each run's blocks of a metric into a single one, and into batches of draws if the unit is the calendar.
func withOneBlock(r *result.Results, metric, unit string) *result.Results {
	for _, run := range r.Runs {
		if score, ok := run.Scores[metric]; ok {
			if unit != "rows" {
				score.Batches = score.Blocks
			}
			score.BlockUnit, score.Blocks = unit, result.Tally{Sums: []float64{score.Value}, Counts: []int{1}}
			run.Scores[metric] = score
		}
	}
	return r
}

func TestShortDataAreNamedByMetric(t *testing.T) {
	requireText(t, terminal(t, withOneBlock(sweep(1, 5), "mse", "calendar blocks")),
		`For mse, the scored period is too short.* shorter sampling\.window`,
		`best mse is [^:]*? That is better than fixed [^:]*? does not cover other data`, `best rmse is [^:]*? clearly better than fixed`)
	rows := terminal(t, withOneBlock(sweep(1, 5), "rmse", "rows"))
	requireText(t, rows, `One test row .* for rmse\.`)
	if strings.Contains(rows, "window") || strings.Contains(rows, "scored period") {
		t.Errorf("a plain regression has no window or period:\n%s", rows)
	}
}

func TestWinsAcrossSettingsReadAsCounts(t *testing.T) {
	r := sweep(1, 2)
	r.Runs, r.Swept = slices.Concat(r.Runs[:3], r.Runs[:3]), []string{"sampling.window"}
	for i := range r.Runs {
		r.Runs[i].Swept = []result.Setting{{Key: "sampling.window", Value: []string{"10", "30"}[i/3]}}
	}
	requireText(t, terminal(t, r), `Of 2 settings .* best mean mse is from \S+ in every one\. The lead is clear in 2 of the 2\.`)
	r.Runs = r.Runs[:4]
	requireText(t, terminal(t, r), `best mean mse is from \S+ in 1 of them and fixed in 1\.`)
}

func TestOneSeedAmongSeveralIsToldApart(t *testing.T) {
	var over resampling
	over.add(result.Estimate{Seeds: 2})
	over.add(result.Estimate{Seeds: 1})
	requireText(t, over.note(), `seeds \(2\)\. Too few seeds: some of these rest on a single one`)
}

func TestScoresOnTrainingDataAreAFinding(t *testing.T) {
	r := sweep(1, 2)
	if strings.Contains(terminal(t, r), "held out") {
		t.Error("split data were called unsplit")
	}
	r.Data[0].Unsplit = true
	requireText(t, terminal(t, r), `- Nothing is held out .* mse, loglik and rmse can flatter`)
}

func TestAnyMetricRanksByItsDirection(t *testing.T) {
	for direction, best := range map[result.Direction]string{result.Higher: "fixed", result.Lower: `=\S+ hidden=5`} {
		r := sweep(1, 2)
		r.Metrics, r.Runs = []string{"hit_rate"}, r.Runs[:3]
		r.Glossary.Metrics = []result.Metric{{Name: "hit_rate", Meaning: "share of hits", Direction: direction}}
		for _, run := range r.Runs {
			run.Scores["hit_rate"] = run.Scores["mse"]
		}
		requireText(t, render(t, r, "md")["report.md"], `The best hit\\?_rate is [^,]*, from `+best, `the share of hits\. \w+ is better`)
	}
}

func TestAWildRunIsNamed(t *testing.T) {
	r := sweep(1, 3)
	r.Metrics, r.Runs = []string{"rmse"}, r.Runs[:4]
	for _, run := range r.Runs[1:] {
		score := run.Scores["rmse"]
		score.Value = []float64{0.8, 0.9, 1279}[*run.Seed]
		run.Scores["rmse"] = score
	}
	requireText(t, terminal(t, r), `is far worse than climatology in 1 of 3 runs \(seed 2\): its rmse is 1279, against 1\.23\.`, `from fixed\. That is clearly better than`, `\(0\.\d+ to \d+\)`)
}

func TestAScoreSetApartIsLabelled(t *testing.T) {
	r := sweep(1, 1)
	r.Metrics, r.Runs = []string{"rmse"}, r.Runs[:2]
	score := r.Runs[1].Scores["rmse"]
	score.Apart = "it was given the station's level"
	r.Runs[1].Scores["rmse"] = score
	requireText(t, terminal(t, r), `The rmse of fixed is`, `\(apart\)`, `not ranked or paired with others: it was given the station's level\.`)
}
