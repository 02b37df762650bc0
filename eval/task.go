package eval

import (
	"context"
	"errors"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/likelihood"
	"github.com/covlab/covlab/models/fit"
	"github.com/covlab/covlab/models/gp"
	"github.com/covlab/covlab/result"
)

// Splitter is all that a protocol of predictions has to say: which tasks a data set gives.
type Splitter interface {
	// Split is quick, and refuses data that give no tasks.
	Split(set *data.Set) (Design, error)
}

// Design is a protocol's tasks on one data set. Scores, exports and outside predictions all follow it.
type Design struct {
	Tasks   int
	Task    func(k int) Task
	Targets *data.Observations // of all the tasks, each in one
	Blocks  *RowBlocks         // of the targets of a plain regression; by default they are dealt out in turn

	// NewSites says that nothing is known of the targets' stations but their positions and covariates.
	NewSites bool

	Of         string // the targets, to end a metric's meaning: left-out stations
	Title      string // in place of the protocol's, if set
	Method     string // sentences that say how the targets are predicted
	References []Reference
	Notes      []string // sentences that a reader of the scores must see
}

// Task is one problem of prediction. Its observations are parts of a set's All.
type Task struct {
	Train   *data.Observations // may be fitted on
	Given   *data.Observations // may be conditioned on
	Targets *data.Observations
	Window  *data.Window // the steps of Given that each target may see; nil for all
}

// Reference is a prediction that needs no kernel.
type Reference struct {
	result.Reference

	// Predict returns one for each target, on the fold's prepared scale or, with OwnUnits, in the data's own units.
	Predict  func(f Fold) data.Normals
	OwnUnits bool
}

// Fold is a task after the preparation has been fitted to its Train alone. Its observations are parts of Data.All.
type Fold struct {
	Task
	Protocol string
	Data     *data.Set
	At       data.Points // of the targets
	Refitted bool        // Train is not the experiment's own training set
}

// fold prepares task k.
func (d Design) fold(k int, protocol string, set *data.Set) (Fold, error) {
	t := d.Task(k)
	f := Fold{Task: t, Protocol: protocol, Data: set, Refitted: t.Train != set.Train}
	if f.Refitted {
		var err error
		if f.Data, err = set.Refit(t.Train); err != nil {
			return f, err
		}
		f.Train, f.Given, f.Targets = f.Data.Train, f.Data.Train, f.Data.All.Matching(t.Targets)
		if t.Given != t.Train {
			f.Given = f.Data.All.Matching(t.Given)
		}
	}
	f.At = f.Targets.Points()
	if d.NewSites {
		f.At.Site = nil
	}
	return f, nil
}

// Predictor is a model that can be scored on tasks. It must not read the targets' values.
type Predictor interface {
	// Predict returns a prediction for each of the fold's targets. It serves many goroutines at once.
	Predict(ctx context.Context, f Fold) (data.Prediction, error)
}

// kernelPredictor is a kernel's model, which is fitted again for a fold with other training data.
type kernelPredictor struct {
	fitted   *gp.Fitted
	settings gp.Settings
	solver   likelihood.Policy
}

func (k kernelPredictor) Predict(ctx context.Context, f Fold) (data.Prediction, error) {
	fitted := k.fitted
	if err := gp.Reaches(fitted.Model.Traits, f.At); err != nil {
		return data.Prediction{}, Unable(err.Error())
	}
	if f.Refitted {
		var err error
		fitted, err = gp.Fit(ctx, f.Train, k.settings)
		if errors.Is(err, fit.ErrDiverged) {
			return data.Prediction{}, Unable("the model diverged when it was fitted without some of the data")
		} else if err != nil {
			return data.Prediction{}, err
		}
	}
	posterior, err := fitted.WithSolver(k.solver).Given(ctx, f.Given, f.Window)
	if err != nil {
		return data.Prediction{}, err
	}
	return posterior.Prediction(ctx, f.At, gp.Observed)
}
