package eval

import "github.com/covlab/covlab/likelihood"

// Settings is an experiment's [eval] table.
type Settings struct {
	Metrics          []string `toml:"metrics" help:"what to score"`
	Baseline         string   `toml:"baseline" help:"the model that others are compared with; by default the first"`
	Subsamples       int      `toml:"subsamples" min:"1" max:"20000000" help:"subsamples for mse and loglik"`
	LikelihoodPoints int      `toml:"likelihood_points" min:"1" max:"5000" help:"points in a subsample for loglik"`
	EigenFloor       float64  `toml:"eigen_floor" above:"0" help:"the smallest eigenvalue after a shift"`
	ForecastLags     int      `toml:"forecast_lags" min:"1" max:"100" help:"previous steps that a forecast sees"`
	Folds            int      `toml:"folds" min:"2" max:"1000" help:"folds of plain regression, and the most groups of left-out stations"`
	LeaveOut         string   `toml:"leave_out" oneof:"rows blocks" help:"what the folds of plain regression hold: rows at random, or contiguous blocks"`
	Neighbours       int      `toml:"neighbours" min:"1" max:"1000" help:"points that each point is conditioned on, where the data are too many"`
}

// DefaultSettings returns the [eval] table of an experiment that has none.
func DefaultSettings() Settings {
	solver := likelihood.DefaultPolicy()
	return Settings{
		Metrics: []string{"mse", "loglik"}, Subsamples: 10000, LikelihoodPoints: 100,
		EigenFloor: solver.EigenFloor, ForecastLags: 3, Folds: 20, LeaveOut: "rows", Neighbours: solver.Neighbours,
	}
}

// Solver returns the settings that choose a solver.
func (s Settings) Solver() likelihood.Policy {
	return likelihood.Policy{Neighbours: s.Neighbours, EigenFloor: s.EigenFloor}
}
