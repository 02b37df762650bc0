package models

// Stage is one step of a fit by weighted least squares, which holds every other parameter.
type Stage struct {
	Fit     []string // the parameters that it estimates
	Without []string // those that it takes as 0
	Lags    [2]int   // the first and the last time lag
	Auto    bool     // it sees only the autocorrelation, averaged over stations
}

// Staged is a kernel that weighted least squares fits a few parameters at a time.
type Staged interface {
	Stages() []Stage
}
