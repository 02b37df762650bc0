package eval

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/covlab/covlab/data"
)

// Predictions is a model that covlab knows only by files of its predictions. The zero value has none.
type Predictions struct {
	files map[string]predictionFile // by protocol
}

type predictionFile struct {
	targets    *data.Observations
	prediction data.Prediction
}

// Read adds the predictions of a protocol's targets, on the prepared scale. The file must hold every target once, and nothing else.
func (p *Predictions) Read(set *data.Set, protocol string, design Design, path string) error {
	wanted := set.All.IndexOf(design.Targets)
	prediction, err := readPredictions(set, wanted, protocol, path)
	if err != nil {
		return err
	}
	if inOwnUnits(set, wanted, prediction.Mean) {
		return fmt.Errorf("%s: the means are far closer to the data in their own units than to the prepared values; give mean and sd on the scale of the exported column \"prepared\"", path)
	}
	if prediction.Normals, err = set.All.Pipeline.Unstandardise(design.Targets, prediction.Normals); err != nil {
		return err
	}
	if p.files == nil {
		p.files = map[string]predictionFile{}
	}
	p.files[protocol] = predictionFile{design.Targets, prediction}
	return nil
}

// Numbers returns all that was read, by protocol.
func (p *Predictions) Numbers() map[string][2][]float64 {
	numbers := map[string][2][]float64{}
	for protocol, file := range p.files {
		numbers[protocol] = [2][]float64{file.prediction.Mean, file.prediction.SD}
	}
	return numbers
}

// Predict looks the fold's targets up.
func (p *Predictions) Predict(_ context.Context, f Fold) (data.Prediction, error) {
	file, ok := p.files[f.Protocol]
	if !ok {
		protocol, _ := protocols.Lookup(f.Protocol)
		return data.Prediction{}, Unable("the model has no " + protocol.Prefix + "predictions file")
	}
	part, rows := file.prediction, file.targets.IndexOf(f.Targets)
	part.Mean, part.Notes = data.Pick(nil, part.Mean, rows), []string{"Predictions made elsewhere are scored as given: covlab cannot check what data they saw."}
	if part.SD != nil {
		part.SD = data.Pick(nil, part.SD, rows)
	}
	return part, nil
}

// readPredictions returns those of the wanted observations of set.All, in their order.
func readPredictions(set *data.Set, wanted []int, protocol, path string) (data.Prediction, error) {
	rows, err := set.ReadPredictions(path)
	if err != nil {
		return data.Prediction{}, err
	}
	advice := fmt.Sprintf("the file must hold just the rows of %s_targets.csv, which `covlab export` writes for these settings", protocol)
	p, found := data.Prediction{Normals: data.Normals{Mean: make([]float64, len(wanted))}}, make([]bool, len(wanted))
	if slices.ContainsFunc(rows, func(row data.PredictionRow) bool { return !math.IsNaN(row.SD) }) {
		p.SD = make([]float64, len(wanted))
	} else {
		p.NoSD = "the file of predictions gives no sd"
	}
	for _, row := range rows {
		i, isTarget := slices.BinarySearch(wanted, row.Index)
		fault := ""
		switch {
		case !isTarget:
			fault = "is not a target; " + advice
		case math.IsNaN(row.Mean):
			fault = "has no mean"
		case p.SD != nil && math.IsNaN(row.SD):
			fault = "has no sd; give one in every row, or in none"
		}
		if fault != "" {
			return p, fmt.Errorf("%s line %d: %s %s", path, row.Line, labelOf(set, row.Index), fault)
		}
		p.Mean[i], found[i] = row.Mean, true
		if p.SD != nil {
			p.SD[i] = row.SD
		}
	}
	if i := slices.Index(found, false); i >= 0 {
		return p, fmt.Errorf("%s lacks %d of the %d targets, the first being %s; %s", path, len(wanted)-len(rows), len(wanted), labelOf(set, wanted[i]), advice)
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
