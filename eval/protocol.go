// Package eval holds the losses that models are fitted by and the protocols that score them.
package eval

import (
	"context"
	"slices"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/models"
	"github.com/covlab/covlab/result"
)

// Settings is an experiment's [eval] table.
type Settings struct {
	Metrics          []string `toml:"metrics" help:"what to score"`
	Baseline         string   `toml:"baseline" help:"the model that others are compared with; by default the first"`
	Subsamples       int      `toml:"subsamples" min:"1" max:"20000000" help:"subsamples for mse and loglik"`
	LikelihoodPoints int      `toml:"likelihood_points" min:"1" max:"5000" help:"points in a subsample for loglik"`
	EigenFloor       float64  `toml:"eigen_floor" above:"0" help:"the smallest eigenvalue after a shift"`
	ForecastLags     int      `toml:"forecast_lags" min:"1" max:"100" help:"previous steps that a forecast sees"`
	Folds            int      `toml:"folds" min:"2" max:"1000" help:"folds of plain regression, and the most groups of left-out stations"`
	Neighbours       int      `toml:"neighbours" min:"1" max:"1000" help:"points that each point is conditioned on, where the data are too many"`
}

// DefaultSettings returns the [eval] table of an experiment that has none.
func DefaultSettings() Settings {
	return Settings{
		Metrics: []string{"mse", "loglik"}, Subsamples: 10000, LikelihoodPoints: 100,
		EigenFloor: 1e-4, ForecastLags: 3, Folds: 20, Neighbours: 30,
	}
}

// Task is a fitted model and what it is to be scored on.
type Task struct {
	Data     *data.Set
	Sampling data.Sampling
	Settings Settings
	Model    *models.Model

	// Refit fits the same model, with the same seed, to other observations.
	Refit func(ctx context.Context, train *data.Observations) (*models.Model, error)
}

// Protocol is one way to score a model. It gives all its metrics at once, and they are stored together.
type Protocol struct {
	Name    string
	Metrics []string
	Extras  []string // the other scores and values that it may give, for claims to name

	// Reads lists the dotted keys of the sampling and eval settings that its scores depend on.
	Reads []string

	// Check, if set, refuses a task before any work. The model is at its starting values.
	Check func(t Task) error

	// Score leaves Score.Basis to its caller. A metric that the model cannot give goes in
	// Findings.Blank; an error fails the run.
	Score func(ctx context.Context, t Task) (result.Findings, error)
}

var protocols []Protocol

func register(p Protocol) { protocols = append(protocols, p) }

// ProtocolOf returns the protocol that gives a metric.
func ProtocolOf(metric string) (Protocol, bool) {
	for _, p := range protocols {
		if slices.Contains(p.Metrics, metric) {
			return p, true
		}
	}
	return Protocol{}, false
}

// Metrics lists all that an experiment can ask for.
func Metrics() []string {
	var all []string
	for _, p := range protocols {
		all = append(all, p.Metrics...)
	}
	slices.Sort(all)
	return all
}
