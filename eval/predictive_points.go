package eval

import (
	"context"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/vec"
	"github.com/covlab/covlab/models"
	"github.com/covlab/covlab/models/gp"
)

func newPrediction(n int, withSD bool) Prediction {
	if withSD {
		return Prediction{Mean: make([]float64, n), SD: make([]float64, n)}
	}
	return Prediction{Mean: make([]float64, n), NoSD: gp.ErrNoCovariance.Error()}
}

// Predict conditions a model on observations and predicts at the points.
func Predict(ctx context.Context, m *models.Model, given *data.Observations, at data.Points, of gp.Quantity, neighbours int) (Prediction, error) {
	posterior, err := gp.Prior{Model: m}.Condition(given.Points(), given.Value)
	if err != nil {
		return Prediction{}, err
	}
	mean, variance, err := posterior.Predict(ctx, at, of)
	p := newPrediction(at.Len(), m.Traits.Definite)
	copy(p.Mean, mean)
	vec.SqrtTo(p.SD, variance)
	return p, err
}

// DensePoints is the most observations that a prediction is conditioned on exactly. Their matrix takes 800 MB.
const DensePoints = 10000
