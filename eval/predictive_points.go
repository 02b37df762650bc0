package eval

import (
	"context"
	"fmt"
	"math"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/nearest"
	"github.com/covlab/covlab/internal/parallel"
	"github.com/covlab/covlab/internal/vec"
	"github.com/covlab/covlab/models"
	"github.com/covlab/covlab/models/gp"
)

// densePoints is the most observations that a Predictor conditions on exactly. Their matrix takes 512 MB.
const densePoints = 8000

func newPrediction(n int, withSD bool) Prediction {
	if withSD {
		return Prediction{Mean: make([]float64, n), SD: make([]float64, n)}
	}
	return Prediction{Mean: make([]float64, n), NoSD: gp.ErrNoCovariance.Error()}
}

// Predictor is a model given observations: all of them where that is sound and affordable, and otherwise each point's nearest.
type Predictor struct {
	model      *models.Model
	given      *data.Observations
	neighbours int
	exact      *gp.Posterior
	tree       *nearest.Tree
	reason     string // why the tree is used
}

// NewPredictor conditions a model on observations, with prior mean zero.
func NewPredictor(ctx context.Context, m *models.Model, given *data.Observations, neighbours int) (p *Predictor, err error) {
	p = &Predictor{model: m, given: given, neighbours: neighbours}
	if p.reason = whyNeighbours(m.Traits, given, neighbours); p.reason == "" {
		p.exact, err = gp.Prior{Model: m}.Condition(ctx, given.Points(), given.Value)
	} else {
		p.tree = nearest.New(given.Points().Axes, reach(m, given))
	}
	return p, err
}

// whyNeighbours says why a model is not to be conditioned on all the observations, or returns "".
func whyNeighbours(traits models.Traits, given *data.Observations, neighbours int) string {
	const few = 64 // about as many as a network is trained on
	switch {
	case given.Len() <= max(few, neighbours):
		return ""
	case !traits.Definite:
		return "A kernel that is not a covariance is unstable on many more points than it was trained on"
	case !traits.NewSites:
		return "A kernel that is a table of the data's own covariances is singular on the whole of them"
	case given.Len() > densePoints:
		return fmt.Sprintf("The %d observations are too many for the exact posterior", given.Len())
	}
	return ""
}

// Predict returns the mean and sd at each point, on all cores.
func (pr *Predictor) Predict(ctx context.Context, at data.Points, of gp.Quantity) (Prediction, error) {
	const run = 64
	p := newPrediction(at.Len(), pr.model.Traits.Definite)
	if err := gp.Reaches(pr.model.Traits, at); err != nil {
		return p, err
	}
	if pr.exact != nil {
		mean, variance, err := pr.exact.Predict(ctx, at, of)
		if err == nil {
			p.Mean = mean
			vec.SqrtTo(p.SD, variance)
		}
		return p, err
	}
	p.Notes = []string{fmt.Sprintf("%s, so each prediction uses its %d nearest observations (eval.neighbours).", pr.reason, pr.neighbours)}
	return p, parallel.For(ctx, (at.Len()+run-1)/run, func() func(int) error {
		search, l := pr.tree.Search(), local{model: pr.model, given: pr.given, of: of}
		var place []float64
		return func(r int) error {
			for i := r * run; i < min((r+1)*run, at.Len()); i++ {
				place = placeOf(place, at, i)
				if err := l.predict(p, i, at.Slice(i, i+1), search.Nearest(place, pr.neighbours)); err != nil {
					return err
				}
			}
			return nil
		}
	})
}

// Sample draws the values at all the points jointly. Where the observations are too many,
// it conditions on those that are among the nearest of any of the points.
func (pr *Predictor) Sample(ctx context.Context, at data.Points, of gp.Quantity, count int, seed int64) (_ [][]float64, err error) {
	posterior := pr.exact
	if posterior == nil {
		search, wanted := pr.tree.Search(), make([]bool, pr.given.Len())
		for i := range at.Len() {
			for _, j := range search.Nearest(placeOf(nil, at, i), pr.neighbours) {
				wanted[j] = true
			}
		}
		near := pr.given.Filter(func(j int) bool { return wanted[j] })
		if near.Len() > densePoints {
			return nil, fmt.Errorf("joint samples at these points depend on %d observations, past the limit of %d; ask for fewer points, or lower eval.neighbours", near.Len(), densePoints)
		}
		if posterior, err = (gp.Prior{Model: pr.model}).Condition(ctx, near.Points(), near.Value); err != nil {
			return nil, err
		}
	}
	return posterior.Sample(at, of, count, seed)
}

// placeOf returns the coordinates of point i, reusing dst.
func placeOf(dst []float64, at data.Points, i int) []float64 {
	dst = dst[:0]
	for _, axis := range at.Axes {
		dst = append(dst, axis[i])
	}
	return dst
}

// local is one goroutine's working memory for predicting single points, each from a few of the observations.
type local struct {
	model   *models.Model
	given   *data.Observations
	of      gp.Quantity
	inputs  data.Points
	scratch models.Scratch
}

// predict sets entry i of p to the prediction at one point from the listed observations.
func (l *local) predict(p Prediction, i int, point data.Points, from []int) error {
	l.scratch.Reset()
	l.given.Gather(&l.inputs, from)
	kriging, err := gp.NewKriging(l.model, l.inputs, point, l.of, &l.scratch)
	if err != nil {
		return err
	}
	if p.SD != nil {
		p.SD[i] = math.Sqrt(kriging.Variance[0])
	}
	return kriging.Mean(p.Mean[i:i+1], l.given.Values(l.scratch.Floats(len(from)), from))
}

// predictRows predicts observations at the points from the given ones.
func predictRows(ctx context.Context, m *models.Model, given *data.Observations, at data.Points, s Settings) (Prediction, error) {
	predictor, err := NewPredictor(ctx, m, given, s.Neighbours)
	if err != nil {
		return Prediction{}, err
	}
	return predictor.Predict(ctx, at, gp.Observed)
}
