package eval

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/covlab/covlab/data"
)

// Predictions is a model that covlab knows only by files of its predictions. The zero value has none.
type Predictions struct {
	files map[string]predictionFile // by protocol
}

type predictionFile struct {
	targets    *data.Observations
	prediction data.Prediction
	prepared   bool
}

// Read adds the predictions of a protocol's targets. The file must hold every target once, and nothing else.
// They are in the data's own units or, if they were made for an export of version 1, on the prepared scale.
func (p *Predictions) Read(set *data.Set, protocol string, design Design, path string, prepared bool) error {
	prediction, err := readPredictions(set, design.Targets, protocol, path)
	if err != nil {
		return err
	}
	original := set.Originals(design.Targets)
	switch {
	case prepared && follows(prediction.Mean, original, design.Targets.Value):
		return fmt.Errorf(`%s: the means follow the data in their own units, and not the prepared values; set predictions_scale = "data"`, path)
	case !prepared && follows(prediction.Mean, design.Targets.Value, original):
		return fmt.Errorf(`%s: the means follow the prepared values, and not the data in their own units; `+
			`if they were made for an export of version 1, see CHANGELOG.md for the settings that score them`, path)
	case prepared:
		if prediction.Normals, err = set.All.Pipeline.Unstandardise(design.Targets, prediction.Normals); err != nil {
			return err
		}
		if design.NewSites {
			prediction.Apart = "they were made on the prepared scale, which gives away each left-out station's level"
		}
	}
	if p.files == nil {
		p.files = map[string]predictionFile{}
	}
	p.files[protocol] = predictionFile{design.Targets, prediction, prepared}
	return nil
}

// Numbers returns all that was read, by protocol.
func (p *Predictions) Numbers() map[string][]any {
	numbers := map[string][]any{}
	for protocol, file := range p.files {
		numbers[protocol] = []any{file.prediction.Mean, file.prediction.SD, file.prepared}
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

// readPredictions returns those of the targets, which are a part of set.All, in their order.
func readPredictions(set *data.Set, targets *data.Observations, protocol, path string) (data.Prediction, error) {
	wanted := set.All.IndexOf(targets)
	rows, err := set.ReadPredictions(path)
	if err != nil {
		return data.Prediction{}, err
	}
	advice := fmt.Sprintf("the file must hold just the rows of %s_targets.csv, which `covlab export` writes for these settings", protocol)
	p, found := data.Prediction{Mean: make([]float64, len(wanted))}, make([]bool, len(wanted))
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

// follows reports whether means were plainly made for one version of the values and not for the other:
// they predict the one with under half the error, and the other far worse than its own mean does.
func follows(means, one, other []float64) bool {
	var ofOne, ofOther, ofMean float64
	centre := stat.Mean(other, nil)
	for i, mean := range means {
		ofOne += math.Abs(one[i] - mean)
		ofOther += math.Abs(other[i] - mean)
		ofMean += math.Abs(other[i] - centre)
	}
	return 2*ofOne < ofOther && ofOther > 2*ofMean
}

func labelOf(set *data.Set, i int) string {
	words := set.Label(i)
	for k, name := range set.LabelNames() {
		words[k] = fmt.Sprintf("%s %q", name, words[k])
	}
	return strings.Join(words, " at ")
}
