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
	Horizon          Horizon  `toml:"horizon" help:"steps ahead that forecasts look, or \"all\" for the whole test period from the training period"`
	CVSteps          *int     `toml:"cv_steps" min:"0" max:"100" help:"steps either side on which a left-out station sees the others; by default all"`
	Scale            string   `toml:"scale" oneof:"data transformed prepared" help:"that predictions are scored on"`
	Average          string   `toml:"average" oneof:"values stations" help:"pool all targets, or take the mean of the stations' own scores"`
	Folds            int      `toml:"folds" min:"2" max:"1000" help:"folds of plain regression, and the most groups of left-out stations"`
	LeaveOut         string   `toml:"leave_out" oneof:"rows blocks" help:"what the folds of plain regression hold: rows at random, or contiguous blocks"`
	Neighbours       int      `toml:"neighbours" min:"1" max:"1000" help:"points that each point is conditioned on, where the data are too many"`
}

// DefaultSettings returns the [eval] table of an experiment on station data that has none.
func DefaultSettings() Settings {
	solver := likelihood.DefaultPolicy()
	return Settings{
		Metrics: []string{"mse", "loglik"}, Subsamples: 10000, LikelihoodPoints: 100,
		EigenFloor: solver.EigenFloor, ForecastLags: 3, Horizon: 1, Scale: "data", Average: "values",
		Folds: 20, LeaveOut: "rows", Neighbours: solver.Neighbours,
	}
}

// RegressionMetrics are the default metrics of a plain regression, whose subsamples say little of its test error.
func RegressionMetrics() []string { return []string{"rmse", "log_score"} }

// Solver returns the settings that choose a solver.
func (s Settings) Solver() likelihood.Policy {
	return likelihood.Policy{Neighbours: s.Neighbours, EigenFloor: s.EigenFloor}
}
