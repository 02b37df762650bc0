package eval

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/parallel"
	"github.com/covlab/covlab/internal/vec"
	"github.com/covlab/covlab/internal/work"
	"github.com/covlab/covlab/likelihood"
	"github.com/covlab/covlab/result"
)

// predictive is the scorer of every protocol that makes tasks.
type predictive struct {
	Neighbours int    `toml:"eval.neighbours"`
	Scale      string `toml:"eval.scale"`
	Average    string `toml:"eval.average"`

	protocol Protocol
	splitter Splitter
}

func (p *predictive) Check(s Subject) error {
	_, err := p.splitter.Split(s.Data)
	return err
}

func (p *predictive) glossary(set *data.Set) (result.Glossary, error) {
	design, err := p.splitter.Split(set)
	if err != nil {
		return result.Glossary{}, err
	}
	protocol := p.protocol.Protocol
	protocol.Title, protocol.Method = cmp.Or(design.Title, protocol.Title), design.Method
	for _, r := range design.References {
		protocol.References = append(protocol.References, r.Reference)
	}
	g := result.Glossary{Protocols: []result.Protocol{protocol}}
	for _, metric := range metrics.All() {
		m := metric.Metric
		m.Name, m.Meaning, m.Protocol, m.PerStation = p.protocol.Prefix+m.Name, m.Meaning+" of "+design.Of, protocol.Name, set.All.Timed && p.Average == "stations"
		if m.Unit.Power > 0 || metric.Density {
			m.Unit.Scale = p.Scale
		}
		g.Metrics = append(g.Metrics, m)
		for _, r := range design.References {
			reference := m
			reference.Name, reference.Reference, reference.Of = m.Name+"_"+r.Name, r.Name, m.Name
			g.Metrics = append(g.Metrics, reference)
		}
	}
	return g, nil
}

func (p *predictive) Score(ctx context.Context, s Subject) (result.Findings, error) {
	design, err := p.splitter.Split(s.Data)
	if err != nil {
		return result.Findings{}, err
	}
	predictions, err := p.predict(ctx, s, design)
	if err != nil {
		return result.Findings{}, fmt.Errorf("%s: %w", design.Of, err)
	}
	if s.Keep != nil {
		s.Keep(predictions[0])
	}
	return p.score(s.Data, design, predictions)
}

// predict returns the model's prediction of all the design's targets, and then each reference's.
func (p *predictive) predict(ctx context.Context, s Subject, design Design) ([]data.Prediction, error) {
	solver := likelihood.DefaultPolicy()
	solver.Neighbours = p.Neighbours
	predictor := s.Outside
	if predictor == nil {
		predictor = kernelPredictor{s.Fitted, s.Settings, solver}
	}
	byTask, rows := make([][]data.Prediction, design.Tasks), make([][]int, design.Tasks)
	each := p.taskCost(s, design.Task(0))
	do := func(k int) error {
		ctx, meter := work.Begin(ctx, each.Seconds)
		defer meter.End()
		fold, err := design.fold(k, p.protocol.Name, s.Data)
		if err != nil {
			return err
		}
		rows[k] = design.Targets.IndexOf(fold.Targets)
		byTask[k], err = fold.predict(ctx, predictor, design.References)
		return err
	}
	if err := parallel.ForLarge(ctx, design.Tasks, int64(each.Bytes), do); err != nil {
		return nil, err
	}
	all := make([]data.Prediction, 1+len(design.References))
	for who := range all {
		for k, predictions := range byTask {
			all[who].Merge(predictions[who], rows[k], design.Targets.Len())
		}
	}
	return all, nil
}

// predict returns the model's prediction, and then each reference's.
func (f Fold) predict(ctx context.Context, model Predictor, references []Reference) ([]data.Prediction, error) {
	own, err := model.Predict(ctx, f)
	if err != nil {
		return nil, err
	}
	predictions := []data.Prediction{own}
	for _, r := range references {
		normals := r.Predict(f)
		if !r.OwnUnits {
			normals, err = f.Data.All.Pipeline.Invert(f.At, normals)
		}
		if err != nil {
			return nil, err
		}
		predictions = append(predictions, data.Prediction{Normals: normals})
	}
	return predictions, nil
}

// observed returns the targets' values on the scale of the scores.
func (p *predictive) observed(set *data.Set, targets *data.Observations) []float64 {
	if p.Scale == "prepared" {
		return targets.Value
	}
	values := set.Originals(targets)
	if p.Scale == "transformed" {
		for i, y := range values {
			values[i] = targets.Pipeline.Transform.Of(y)
		}
	}
	return values
}

// onScale returns their predictions on that scale.
func (p *predictive) onScale(targets *data.Observations, n data.Normals) (data.Normals, error) {
	switch p.Scale {
	case "transformed":
		return n.On(targets.Pipeline.Transform), nil
	case "prepared":
		return targets.Pipeline.Standardise(targets, n.On(targets.Pipeline.Transform))
	}
	return n, nil
}

// score scores the model's prediction, and the references' beside it.
func (p *predictive) score(set *data.Set, design Design, predictions []data.Prediction) (result.Findings, error) {
	own := predictions[0]
	f := result.Findings{Scores: map[string]result.Score{}, Blank: map[string]string{}, Notes: slices.Concat(design.Notes, own.Notes)}
	f.Maps = fieldMaps(p.protocol.Name, set, design.Targets, own.Normals)
	f.Predictions = []result.Predictions{selectPredictions(p.protocol.Name, set, design.Targets, own.Normals)}
	g, observed := newGrouping(set, design, p.Average == "stations"), p.observed(set, design.Targets)
	for who, prediction := range predictions {
		normals, err := p.onScale(design.Targets, prediction.Normals)
		if err != nil {
			return f, err
		}
		for _, metric := range metrics.All() {
			name, reason := p.protocol.Prefix+metric.Name, prediction.NoSD
			if who > 0 {
				name += "_" + design.References[who-1].Name
			}
			if !metric.NeedsSD || normals.SD != nil {
				score := g.score(metric, observed, normals)
				score.Apart = prediction.Apart
				if vec.Finite(score.Value) && vec.Finite(score.SE) {
					f.Scores[name] = score
					continue
				}
				reason = "the score is infinite: an sd is zero, or an error is too large"
			}
			if who == 0 {
				f.Blank[name] = reason
			}
		}
		if who == 0 && normals.SD != nil {
			f.Calibration = []result.Coverages{g.calibration(p.protocol.Name, observed, normals)}
		}
	}
	return f, nil
}
