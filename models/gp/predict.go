package gp

import (
	"context"
	"errors"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/linalg"
	"github.com/covlab/covlab/internal/vec"
)

// Predict returns the prediction of an observation at each point, in the data's own units, given the training data.
// A row of at holds a point's coordinates, as the observations' constructor took them.
func (f *Fitted) Predict(ctx context.Context, at [][]float64) ([]data.Estimate, error) {
	posterior, err := f.Given(ctx, f.Train, nil)
	if err != nil {
		return nil, err
	}
	points, err := f.Train.Locate(at)
	if err != nil {
		return nil, err
	}
	prediction, err := posterior.Prediction(ctx, points, Observed)
	return prediction.Estimates(), err
}

// Given conditions the model on observations that were prepared with its training data. With a window, each
// target sees only the steps in the window about its own, and the mean is that of the training data.
func (f *Fitted) Given(ctx context.Context, given *data.Observations, window *data.Window) (*Posterior, error) {
	if f.Model == nil || f.Train == nil {
		return nil, errors.New("there is no model; make one with Fit")
	}
	if given == nil || given.Pipeline != f.Train.Pipeline {
		return nil, errors.New("the observations were not prepared with those that the model was fitted to")
	}
	prior := Prior{Model: f.Model}
	condition := func() (*Posterior, error) {
		posterior, err := prior.condition(ctx, f.Solver.Predicting(f.Model, given), given.Points(), given.Value)
		posterior.pipeline = given.Pipeline
		return posterior, err
	}
	switch {
	case window == nil && given == f.Train:
		return f.posterior.Get(condition)
	case window == nil:
		return condition()
	case !given.Timed || window.First > window.Last:
		return nil, errors.New("a window needs station data, and a first step no later than its last")
	}
	var trend linalg.Regression
	if estimatesMean(f.Model) {
		trained, err := f.Given(ctx, f.Train, nil)
		if err != nil {
			return nil, err
		}
		trend = trained.trend
	}
	posterior := prior.withTrend(trend, f.Solver.Rolling(f.Model, given, *window), given.Points(), given.Value)
	posterior.pipeline = given.Pipeline
	return posterior, nil
}

// Prediction returns the distribution at each point with the preparation undone, and sentences that a reader must see.
func (p *Posterior) Prediction(ctx context.Context, at data.Points, of Quantity) (data.Prediction, error) {
	mean, kriged, err := p.predict(ctx, at, of)
	if err != nil {
		return data.Prediction{}, err
	}
	prediction := data.Prediction{Mean: mean, SD: kriged.Variance, Notes: kriged.Notes}
	vec.SqrtTo(prediction.SD, prediction.SD)
	if prediction.SD == nil {
		prediction.NoSD = ErrNoCovariance.Error()
	}
	if p.pipeline != nil {
		prediction.Normals, err = p.pipeline.Invert(at, prediction.Normals)
	}
	return prediction, err
}

// Draws is Sample, in the data's own units.
func (p *Posterior) Draws(ctx context.Context, at data.Points, of Quantity, count int, seed int64) ([][]float64, error) {
	mean, covariance, err := p.joint(ctx, at, of)
	if err != nil {
		return nil, err
	}
	draws, err := draw(mean, covariance, count, seed)
	if err == nil && p.pipeline != nil {
		err = p.pipeline.InvertDraws(at, draws, seed)
	}
	return draws, err
}
