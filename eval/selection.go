package eval

import (
	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/rng"
	"github.com/covlab/covlab/result"
)

// The most that the figures of predictions are given.
const mostPredictions, mostData, mostInputs = 600, 1500, 6

// Selection returns at most so many of the numbers below n, in rising order: one at random from each of as many equal stretches.
// Even steps could keep meeting one station, or one column of a grid.
func Selection(n, most int) []int {
	chosen, random := make([]int, min(n, most)), rng.New(0, rng.Diagnostics, 0)
	for k := range chosen {
		from, to := k*n/len(chosen), (k+1)*n/len(chosen)
		chosen[k] = from + random.IntN(to-from)
	}
	return chosen
}

// inputsOf returns the axes that values can be drawn against: a plain regression's inputs, or the time of one series.
func inputsOf(o *data.Observations) [][]float64 {
	axes := o.Points().Axes
	switch {
	case !o.Timed:
		return axes[:min(len(axes), mostInputs)]
	case o.SiteCount() == 1:
		return axes[len(axes)-1:]
	}
	return nil
}

// Packed returns predictions at some inputs, for figures. It keeps their intervals if there is one input.
func Packed(inputs [][]float64, estimates []data.Estimate) result.Predictions {
	var means, lows, highs []float64
	for _, e := range estimates {
		means, lows, highs = append(means, e.Mean), append(lows, e.Low), append(highs, e.High)
	}
	p := result.Predictions{Mean: result.NewFineLayer(means)}
	if len(inputs) == 1 {
		p.Inputs, p.Low, p.High = []result.Layer{result.NewFineLayer(inputs[0])}, result.NewFineLayer(lows), result.NewFineLayer(highs)
		return p
	}
	for _, input := range inputs {
		p.Inputs = append(p.Inputs, result.NewLayer(input))
	}
	return p
}

// selectPredictions keeps a selection of the targets' predictions, the same for every model.
func selectPredictions(protocol string, set *data.Set, targets *data.Observations, predicted data.Normals) result.Predictions {
	index := Selection(targets.Len(), mostPredictions)
	chosen, estimates := targets.Select(index), make([]data.Estimate, len(index))
	for k, i := range index {
		estimates[k] = predicted.At(i).Estimate()
	}
	p := Packed(inputsOf(chosen), estimates)
	p.Protocol, p.Targets, p.Observed = protocol, targets.Len(), result.NewFineLayer(set.Originals(chosen))
	if len(p.Inputs) == 1 {
		all := set.All.Select(Selection(set.All.Len(), mostData))
		p.DataInput, p.DataValue = result.NewFineLayer(inputsOf(all)[0]), result.NewFineLayer(set.Originals(all))
	}
	return p
}
