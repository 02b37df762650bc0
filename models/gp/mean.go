package gp

import (
	"context"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/models"
)

// meanOf returns the model's mean. Where stations have levels, those have taken the constant and the covariates already.
func (s Spec) meanOf(train *data.Observations) models.Mean {
	levels := train.Pipeline.HasLevels()
	if s.Mean == "zero" || s.Mean == "" && (levels || s.Fit == "none" && train.Covariates == nil) {
		return models.Mean{}
	}
	mean, points := models.ConstantMean(), train.Points()
	if s.Mean == "linear" {
		for a, axis := range train.NamedAxes() {
			mean = mean.With(axis.Name, func(p data.Points) []float64 { return p.Axes[a] }, points)
		}
	}
	if !levels {
		for c, covariate := range train.Covariates {
			mean = mean.With(covariate.Name, func(p data.Points) []float64 { return p.Covariates[c].Values }, points)
		}
	}
	return mean
}

// estimateMean replaces the mean's coefficients by their generalised least-squares estimates.
func (f *Fitted) estimateMean(ctx context.Context) error {
	if !estimatesMean(f.Model) {
		return nil
	}
	posterior, err := f.Given(ctx, f.Train, nil)
	if err == nil {
		copy(f.Model.Split(f.Model.Values).Mean, posterior.trend.Coefficients)
	}
	return err
}
