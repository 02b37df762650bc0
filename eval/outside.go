package eval

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/store"
	"github.com/covlab/covlab/result"
)

// Splits is what another program must know to make predictions that can be scored.
// Observations are listed by their numbers in Set.All.
type Splits struct {
	Train, Test        []int
	Forecasts, LeftOut []int   // the targets of each protocol; nil where the data do not allow it
	Fold               []int32 // of each site, from 0; -1 for a site with no target

	// The steps, from a target's own, whose values its prediction may use.
	ForecastSteps, LeftOutSteps [2]int
}

// SplitsOf returns the splits that forecasts and cross-validation use.
func SplitsOf(set *data.Set, s Settings) Splits {
	splits := Splits{
		Train: numbersOf(set, set.Train), Test: numbersOf(set, set.Test),
		ForecastSteps: [2]int{-s.ForecastLags, -1}, LeftOutSteps: [2]int{-cvReach, cvReach},
	}
	if targets, err := forecastTargets(set, s); err == nil {
		splits.Forecasts = numbersOf(set, targets)
	}
	f, err := newFolds(set, s)
	if splits.Fold = f.of; err == nil {
		splits.LeftOut = numbersOf(set, f.targets)
	}
	return splits
}

// numbersOf returns the numbers in set.All of a period of station data, or of some rows of plain regression.
func numbersOf(set *data.Set, part *data.Observations) []int {
	numbers := make([]int, part.Len())
	first, _ := set.All.Span(part.From, part.To)
	for i, site := range part.Site {
		if numbers[i] = first + i; !part.Timed {
			numbers[i] = int(site)
		}
	}
	return numbers
}

// Outside is a model that covlab knows only by its predictions.
type Outside struct {
	Digest string // covers the numbers that were read

	answers map[string]answer // by protocol
}

type answer struct {
	exam       exam
	prediction Prediction
}

// ReadOutside reads the predictions of forecasts' targets and of cross-validation's, on the prepared scale.
// Either path may be empty. Each file must hold every target once, and nothing else.
func ReadOutside(set *data.Set, s Settings, predictions, cvPredictions string) (*Outside, error) {
	o := &Outside{answers: map[string]answer{}}
	var numbers [2][2][]float64
	for k, file := range []struct {
		key, path string
		exam      func(*data.Set, Settings) (exam, error)
	}{{"predictions", predictions, forecastExam}, {"cv_predictions", cvPredictions, cvExam}} {
		if file.path == "" {
			continue
		}
		e, err := file.exam(set, s)
		if err != nil {
			return nil, err
		}
		p, err := readAnswers(set, e, file.path)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file.key, err)
		}
		o.answers[e.protocol], numbers[k] = answer{e, p}, [2][]float64{p.Mean, p.SD}
	}
	o.Digest = string(store.KeyOf(numbers))
	return o, nil
}

func readAnswers(set *data.Set, e exam, path string) (Prediction, error) {
	rows, err := set.ReadPredictions(path)
	if err != nil {
		return Prediction{}, err
	}
	advice := fmt.Sprintf("the file must hold just the rows of %s_targets.csv, which `covlab export` writes for these settings", e.protocol)
	wanted := numbersOf(set, e.targets)
	withSD := slices.ContainsFunc(rows, func(row data.Prediction) bool { return !math.IsNaN(row.SD) })
	p, answered := Prediction{Mean: make([]float64, len(wanted)), NoSD: "the file of predictions gives no sd"}, make([]bool, len(wanted))
	if withSD {
		p.SD, p.NoSD = make([]float64, len(wanted)), ""
	}
	for _, row := range rows {
		i, isTarget := slices.BinarySearch(wanted, row.Index)
		fault := ""
		switch {
		case !isTarget:
			fault = "is not a target; " + advice
		case math.IsNaN(row.Mean):
			fault = "has no mean"
		case withSD && math.IsNaN(row.SD):
			fault = "has no sd; give one in every row, or in none"
		}
		if fault != "" {
			return p, fmt.Errorf("%s line %d: %s %s", path, row.Line, labelOf(set, row.Index), fault)
		}
		if p.Mean[i], answered[i] = row.Mean, true; withSD {
			p.SD[i] = row.SD
		}
	}
	if i := slices.Index(answered, false); i >= 0 {
		return p, fmt.Errorf("%s lacks %d of the %d targets, the first being %s; %s", path, len(wanted)-len(rows), len(wanted), labelOf(set, wanted[i]), advice)
	}
	if inOwnUnits(set, wanted, p.Mean) {
		return p, fmt.Errorf("%s: the means are far closer to the data in their own units than to the prepared values; give mean and sd on the scale of the exported column \"prepared\"", path)
	}
	return p, nil
}

// inOwnUnits reports whether means were plainly made for the values as they were before preparation:
// they predict those with under half the error, and the prepared ones far worse than zero does.
func inOwnUnits(set *data.Set, targets []int, means []float64) bool {
	var prepared, original, zero float64
	for k, i := range targets {
		prepared += math.Abs(set.All.Value[i] - means[k])
		original += math.Abs(set.Original(i) - means[k])
		zero += math.Abs(set.All.Value[i])
	}
	return 2*original < prepared && prepared > 2*zero
}

func labelOf(set *data.Set, i int) string {
	words := set.Label(i)
	for k, name := range set.LabelNames() {
		words[k] = fmt.Sprintf("%s %q", name, words[k])
	}
	return strings.Join(words, " at ")
}

// Score stands in for a protocol's own.
func (o *Outside) Score(_ context.Context, p Protocol) (result.Findings, error) {
	if a, ok := o.answers[p.Name]; ok {
		f := a.exam.mark(a.prediction)
		f.Notes = append(f.Notes, "Predictions made elsewhere are scored as given: covlab cannot check what data they saw.")
		return f, nil
	}
	reason := "predictions made elsewhere have no kernel to score"
	switch p.Name {
	case forecastProtocol:
		reason = "the model has no predictions file"
	case cvProtocol:
		reason = "the model has no cv_predictions file"
	}
	return blankFindings(p.Metrics, reason), nil
}
