package gp

import (
	"context"
	"fmt"

	"github.com/covlab/covlab/models"
	"github.com/covlab/covlab/models/fit"
)

func init() {
	RegisterFitter("sgd", func() Fitter {
		return &descent{descend: fit.SGD, Loss: DefaultLoss(), Steps: 10000, LearningRate: 0.1, StepLimit: 0.01, StepLimitBy: "element", Batches: 1}
	})
	RegisterFitter("adam", func() Fitter {
		return &descent{descend: fit.Adam, Loss: DefaultLoss(), Steps: 2000, LearningRate: 0.02, RateDecay: 1, StepLimitBy: "element", Batches: 1}
	})
}

// descent is a fitter that takes a step on fresh subsamples, again and again.
type descent struct {
	descend func(context.Context, []float64, fit.Objective, fit.Schedule) (fit.Trace, error)

	Steps        int     `toml:"steps" min:"1" max:"100000000" help:"steps of the descent"`
	LearningRate float64 `toml:"learning_rate" above:"0" help:"size of a step, for a gradient of 1"`
	RateDecay    float64 `toml:"rate_decay" min:"0" max:"1" help:"share of the learning rate lost, linearly, by the last step"`
	StepLimit    float64 `toml:"step_limit" min:"0" help:"the largest step; 0 for no limit"`
	StepLimitBy  string  `toml:"step_limit_by" oneof:"element norm" help:"clip each parameter's step, or shrink the whole step"`
	Batches      int     `toml:"batches" min:"1" max:"100000" help:"training subsamples averaged in each step"`
	Loss
}

func (*descent) Traits() FitterTraits { return FitterTraits{Random: true, Portable: true} }

func (d *descent) objective(p Problem) Objective {
	return Objective{Problem: p, Loss: d.Loss, Batches: d.Batches, Stochastic: true}
}

func (d *descent) Given(m *models.Model, p Problem) Settings { return d.objective(p).given(m) }

func (d *descent) Check(m *models.Model, p Problem) error { return d.objective(p).check(m) }

func (d *descent) Fit(ctx context.Context, p Problem) (*models.Model, Record, error) {
	o := d.objective(p)
	schedule := fit.Schedule{Steps: d.Steps, Rate: d.LearningRate, Decay: d.RateDecay, Limit: d.StepLimit, LimitByNorm: d.StepLimitBy == "norm"}
	return o.Minimise(ctx, func(m *models.Model, _ int) (Record, error) {
		f, notes, err := o.Func(ctx, m)
		if err != nil {
			return Record{}, err
		}
		x := m.Free()
		trace, err := d.descend(ctx, x, f, schedule)
		m.SetFree(x)
		if trace.Skipped > 0 && err == nil {
			notes = append(notes, fmt.Sprintf("Training skipped %d steps whose matrix was singular.", trace.Skipped))
		}
		return Record{Steps: d.Steps, Curve: trace.Curve, Notes: notes}, err
	})
}
