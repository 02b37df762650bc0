package gp

import (
	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/work"
	"github.com/covlab/covlab/likelihood"
	"github.com/covlab/covlab/models"
)

// costed is a fitter that can estimate its own work. Any other is taken to be like L-BFGS on the likelihood.
type costed interface {
	cost(start *models.Model, p Problem) work.Cost
}

// FitCost estimates a fit of this model to prepared observations, under settings that Start has accepted.
func (f *Fitted) FitCost(train *data.Observations, s Settings) work.Cost {
	s, _ = s.withDefaults()
	spec, _ := NewSpec(s.Model)
	fitter, ok := spec.Fitter.(costed)
	if !ok {
		fitter = &lbfgs{Loss: DefaultLoss(), Steps: usualEvaluations}
	}
	const secondsByCoordinate = 2e-7 // to split the sites and find their scales, which is all that a held model takes
	cost := work.Cost{Seconds: secondsByCoordinate * float64(train.SiteCount()*len(train.Sites))}
	if len(f.Model.Free()) > 0 {
		cost = cost.Then(fitter.cost(f.Model, Problem{Train: train, Sampling: s.Sampling, Solver: s.Solver, spec: spec}))
	}
	if estimatesMean(f.Model) {
		cost = cost.Then(s.Solver.SolvingCost(f.Model, train))
	}
	return cost
}

// SplitCost is that of the squared error of a subsample, with or without its gradient.
func SplitCost(m *models.Model, obs *data.Observations, points [2]int, gradient bool) work.Cost {
	cost := likelihood.MatrixCost(m, min(points[0]+points[1], obs.Len())*3/4, gradient)
	cost.Bytes = likelihood.MatrixCost(m, min(2*points[1], obs.Len()), gradient).Bytes
	return cost
}

// evaluationCost is that of one value of the objective, with its gradient.
func (o Objective) evaluationCost(m *models.Model) work.Cost {
	switch {
	case o.whole(m):
		return o.Solver.FittingCost(m, o.Train)
	case o.Objective == "mse":
		return SplitCost(m, o.Train, o.Sampling.Points, true).Times(o.Batches)
	}
	return likelihood.MatrixCost(m, min(o.BatchPoints, o.Train.Len()), true).Times(o.Batches)
}

// usualEvaluations is about how many L-BFGS takes to converge on a few parameters.
const usualEvaluations = 15

func (l *lbfgs) cost(m *models.Model, p Problem) work.Cost {
	o, searches := l.objective(p), l.Restarts+1
	if o.explores(m) && p.Solver.Quick(m, p.Train) {
		factors := len(factorsOf(m, 1, nil))
		searches += min(factors, mostSeeds) - 1 // other data are explored on a subset, which costs little
		if factors > fewFactors {
			searches += factors // the jumps from the best optimum
		}
	}
	evaluations := min(3*l.Steps, usualEvaluations+2*len(m.Free()))
	if o.explores(m) && o.approximate(m) {
		sampled := o.onFewConditionals(m).evaluationCost(m).Times(evaluations)
		sampled.Bytes = max(sampled.Bytes, o.onBlocks(likelihood.BlockSize).evaluationCost(m).Bytes) // only the fit shows whether it wants them
		return sampled.Then(o.onAllConditionals().evaluationCost(m).Times(len(m.Free()))).Times(searches)
	}
	return o.evaluationCost(m).Times(evaluations * max(searches, 1))
}

// cost takes it that every factor is tried, and that the network is kept.
func (v *validated) cost(m *models.Model, p Problem) work.Cost {
	plain := m.Clone()
	dropNetwork(plain)
	fits := 1 // the last, beside which the folds of a large plain regression are small
	switch {
	case p.Train.Timed:
		fits += len(penaltyFactors) // the folds share out the batches
	case p.Train.Len() <= maxValidationSites:
		fits += len(penaltyFactors) * v.Folds / 2 // a fold's matrix costs about half as much as the whole
	}
	return v.lbfgs.cost(plain, p).Then(v.objective(p).evaluationCost(m).Times(v.NetworkSteps).Times(fits))
}

func (d *descent) cost(m *models.Model, p Problem) work.Cost {
	return d.objective(p).evaluationCost(m).Times(d.Steps).Times(d.Restarts + 1)
}

func (wls) cost(_ *models.Model, p Problem) work.Cost {
	stations := len(wlsStations(p.Train))
	return work.Cost{Seconds: 0.01 + 2e-5*float64(stations*stations), Bytes: 400 * float64(stations*stations)}
}

func (none) cost(*models.Model, Problem) work.Cost { return work.Cost{} }
