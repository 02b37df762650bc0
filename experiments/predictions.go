package experiments

import (
	"encoding/binary"
	"io"
	"path"
	"strings"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/columns"
	"github.com/covlab/covlab/internal/store"
	"github.com/covlab/covlab/result"
)

const predictionsFolder = "predictions/"

// predictionsRecord is what the store holds of one protocol's predictions, where Options.Predictions asks for them.
type predictionsRecord struct {
	Estimates []byte `json:"estimates"` // a data.Estimate for each target; empty if the model can give none
}

func (r *predictionsRecord) keep(p data.Prediction) {
	r.Estimates, _ = binary.Append(nil, binary.LittleEndian, p.Estimates()) // they are of a fixed size
}

func (j *job) predictionsKey(s scoring) store.Key { return store.KeyOf(j.scoreKey(s), "predictions") }

// keeps reports whether a protocol's predictions are to be written.
func (o Options) keeps(s scoring) bool { return o.Predictions && o.Out != "" && s.NewSplitter != nil }

// predictionFileNames returns, for each run, the name of the file of each scoring; empty for one that is not kept.
func (p *Plan) predictionFileNames(o Options) [][]string {
	if !o.Predictions {
		return nil
	}
	names, taken := make([][]string, len(p.jobs)), map[string]bool{}
	for i := range p.jobs {
		model := modelFileName(p.run(i), taken)
		taken[model], names[i] = true, make([]string, len(p.jobs[i].shared.scorings))
		for k, s := range p.jobs[i].shared.scorings {
			if o.keeps(s) {
				names[i][k] = predictionsFolder + strings.TrimSuffix(path.Base(model), "json") + s.Name + ".csv"
			}
		}
	}
	return names
}

// writePredictions writes a file for each protocol of predictions of each finished run.
func (x *execution) writePredictions(batch *store.Batch) error {
	for i, names := range x.predictionFileNames(x.Options) {
		for k, name := range names {
			if name == "" || x.runs[i].Status != result.OK {
				continue
			}
			if err := x.withData(i, func(j *job) error { return x.writePredictionFile(batch, name, j, j.scorings[k]) }); err != nil {
				return err
			}
		}
	}
	return nil
}

func (x *execution) writePredictionFile(batch *store.Batch, name string, j *job, s scoring) error {
	var record predictionsRecord
	if err := x.folder.Get(j.predictionsKey(s), &record); err != nil || len(record.Estimates) == 0 {
		return err
	}
	design, err := j.Setup.design(s.Name, j.set)
	if err != nil {
		return err
	}
	rows, estimates := j.set.All.IndexOf(design.Targets), make([]data.Estimate, design.Targets.Len())
	if _, err := binary.Decode(record.Estimates, binary.LittleEndian, estimates); err != nil {
		return err
	}
	byRow := make([]data.Estimate, j.set.All.Len())
	for k, i := range rows {
		byRow[i] = estimates[k]
	}
	return batch.Stream(name, func(w io.Writer) error {
		return writeRows(w, j.set, rows, columns.List{
			numberColumn("truth", j.set.Original),
			numberColumn("mean", func(i int) float64 { return byRow[i].Mean }), numberColumn("sd", func(i int) float64 { return byRow[i].SD }),
			numberColumn("low", func(i int) float64 { return byRow[i].Low }), numberColumn("high", func(i int) float64 { return byRow[i].High }),
		})
	})
}
