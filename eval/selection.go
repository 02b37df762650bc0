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
// Two inputs have maps instead.
func inputsOf(o *data.Observations) [][]float64 {
	axes := o.Points().Axes
	switch {
	case !o.Timed && len(axes) != 2:
		return axes[:min(len(axes), mostInputs)]
	case o.Timed && o.SiteCount() == 1:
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
	p := result.Predictions{Inputs: packInputs(inputs), Mean: result.NewFineLayer(means)}
	if len(inputs) == 1 {
		p.Low, p.High = result.NewFineLayer(lows), result.NewFineLayer(highs)
	}
	return p
}

// packInputs is coarser for several inputs, whose panels are narrow.
func packInputs(inputs [][]float64) (layers []result.Layer) {
	if len(inputs) == 1 {
		return []result.Layer{result.NewFineLayer(inputs[0])}
	}
	for _, input := range inputs {
		layers = append(layers, result.NewLayer(input))
	}
	return layers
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
	if p.Inputs != nil {
		all := set.All.Select(Selection(set.All.Len(), max(mostData/len(p.Inputs), mostPredictions)))
		p.DataInputs, p.DataValue = packInputs(inputsOf(all)), result.NewFineLayer(set.Originals(all))
	}
	return p
}
