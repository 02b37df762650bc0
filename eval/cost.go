package eval

import (
	"math"

	"github.com/covlab/covlab/internal/work"
	"github.com/covlab/covlab/likelihood"
	"github.com/covlab/covlab/models/gp"
)

// costed is a scorer that can estimate its own work. Any other is taken to be quick and small.
type costed interface {
	cost(s Subject) work.Cost
}

// Cost estimates Score, for a subject that Check has accepted.
func (s *Scoring) Cost(subject Subject) work.Cost {
	cost := work.Cost{Seconds: 1e-3}
	if scorer, ok := s.scorer.(costed); ok && (subject.Outside == nil || s.NewSplitter != nil) {
		cost = cost.Then(scorer.cost(subject))
	}
	return cost
}

func (e *SquaredError) cost(s Subject) work.Cost {
	return gp.SplitCost(s.Fitted.Model, s.Data.Test, e.Points, false).Times(e.Subsamples)
}

func (d *subsampleDensity) cost(s Subject) work.Cost {
	return likelihood.MatrixCost(s.Fitted.Model, min(d.Points, s.Data.Test.Len()), false).Times(d.Subsamples)
}

func (e *exactDensity) cost(s Subject) work.Cost {
	m, policy := s.Fitted.Model, s.Fitted.Solver
	cost := policy.ExactCost(m, s.Data.Test, false)
	if choosesShiftOnTraining(s) {
		cost = cost.Then(policy.ExactCost(m, policy.ShiftSample(m, s.Data.Train), false))
	}
	return cost
}

func (v *vecchiaDensity) cost(s Subject) work.Cost {
	return likelihood.Policy{Neighbours: v.Neighbours}.NeighbourCost(s.Fitted.Model, s.Data.Test, s.Data.Test.Len(), false)
}

func (p *predictive) cost(s Subject) work.Cost {
	design, _ := p.splitter.Split(s.Data) // Check has reported any error
	return p.taskCost(s, design.Task(0)).Times(design.Tasks)
}

// taskCost is that of preparing a task, fitting the model again if need be, and predicting.
func (p *predictive) taskCost(s Subject, t Task) work.Cost {
	const secondsByValue, bytesByValue = 1e-7, 64
	values := float64(s.Data.All.Len())
	var cost work.Cost
	if s.Fitted != nil {
		solver := s.Fitted.Solver
		solver.Neighbours = p.Neighbours
		cost = solver.PredictingCost(s.Fitted.Model, t.Given, t.Window, t.Targets.Len())
		if t.Train != s.Data.Train {
			cost = cost.Then(s.Fitted.FitCost(t.Train, s.Settings))
		}
	}
	if t.Train != s.Data.Train && t.Train.Timed {
		const secondsByCube, mostStations = 8e-9, 400 // the fields of the stations' levels are fitted again
		cost.Seconds += secondsByCube * math.Pow(float64(min(len(t.Train.ObservedSites()), mostStations)), 3)
	}
	return work.Cost{Seconds: cost.Seconds + secondsByValue*values, Bytes: cost.Bytes + bytesByValue*values}
}
