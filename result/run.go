// Package result holds the record of an experiment's runs, and the means and paired differences of their scores,
// with intervals. Package stats builds rankings and effects on those, and package claims gives verdicts.
// Records hold only finite numbers.
package result

import "github.com/covlab/covlab/internal/shelf"

// Status says how a run ended.
type Status string

// A run that diverged is a finding. A run that failed could not be finished.
const (
	OK       Status = "ok"
	Diverged Status = "diverged"
	Failed   Status = "failed"
)

// Run is one model, at one choice of swept settings and one seed, fitted and scored.
type Run struct {
	Model  string    `json:"model"`
	Kernel string    `json:"kernel"`         // empty for predictions made elsewhere
	Seed   *int64    `json:"seed,omitempty"` // nil when the model draws nothing at random
	Split  Split     `json:"split,omitzero"` // where the data have several
	Swept  []Setting `json:"swept,omitempty"`
	Data   string    `json:"data"` // the Digest of its entry in Results.Data
	Status Status    `json:"status"`
	Reason string    `json:"reason,omitempty"` // why it diverged or failed

	Objective string    `json:"objective,omitempty"` // what training minimised: mse, loglik (negated, by point) or wls
	Steps     int       `json:"steps,omitempty"`     // of training, as planned
	Curve     []float64 `json:"curve,omitempty"`     // SGD and Adam: mean loss in each of min(100, Steps) equal stretches; cut short by divergence

	// Portable says that the fit has the same bits on every CPU.
	Portable bool `json:"portable,omitempty"`

	Parameters map[string]float64 `json:"parameters,omitempty"` // the named ones, held or fitted

	// StandardErrors are those of the parameters that an exact likelihood determined.
	StandardErrors map[string]float64 `json:"standard_errors,omitempty"`

	// Undetermined names the fitted parameters that the data do not determine. Rounding can move them far.
	Undetermined []string `json:"undetermined,omitempty"`

	// Time differs between equal runs, so it is stored in the provenance. It is nil where that is lost.
	Time *Time `json:"-"`

	Findings
	KernelProfile *KernelProfile `json:"kernel_profile,omitempty"` // only for the first run of each model and set of tags
	Details       *Details       `json:"details,omitempty"`        // likewise

	// These are zero unless a Shelf has taken the Scores and the Bulk. The Time is apart, since it may come later.
	shelved, shelvedTime shelf.Record
}

// Time is the seconds that a run's steps took, whenever they were computed.
type Time struct {
	Fit       float64            `json:"fit_seconds"`
	Protocols map[string]float64 `json:"protocol_seconds,omitempty"` // by name
}

// Setting is the value that a swept key has in a run, as TOML writes it but without quotes.
// A model's keys are bare (hidden); the others are dotted (sampling.window).
type Setting struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

// Findings is what scoring learns about a fitted model.
type Findings struct {
	Scores map[string]Score `json:"scores,omitempty"` // by metric

	// Values are plain numbers: shifted, train_loss, drift_east and the others in docs/results.md.
	Values map[string]float64 `json:"values,omitempty"`

	// Blank says why a metric that was asked for has no score.
	Blank map[string]string `json:"blank,omitempty"`

	// Tags are the labels that diagnostics attach, by name.
	Tags map[string]string `json:"tags,omitempty"`

	// Improper marks a kernel so far from a covariance that even a fitted shift leaves its likelihood meaningless.
	Improper bool `json:"improper,omitempty"`

	Calibration []Coverages   `json:"calibration,omitempty"`
	Maps        []FieldMaps   `json:"maps,omitempty"`        // only for the first run of each model on each data set
	Predictions []Predictions `json:"predictions,omitempty"` // likewise
	Notes       []string      `json:"notes,omitempty"`       // sentences that a reader of the scores must see
}

// Score is one metric of one run.
type Score struct {
	Value float64 `json:"value"`
	SE    float64 `json:"se"` // over subsample draws, or else over Blocks; 0 for a total, and where they are too few

	// Basis is a digest of the data and settings behind the score. Scores are
	// ranked and paired only when theirs are equal.
	Basis string `json:"basis"`

	// Blocks divide the scored items by BlockUnit, in the same way for every score with this Basis.
	// Value is the sum of their sums over the sum of their counts. A total has none.
	Blocks    Tally  `json:"blocks,omitzero"`
	BlockUnit string `json:"unit,omitempty"` // calendar blocks, subsample draws, rows

	// Subdivision is the number of neighbouring Blocks that make one calendar block of the least length; 0 means 1.
	// The finer blocks serve to measure the memory of the scores.
	Subdivision int `json:"subdivision,omitempty"`

	// StationBlocks divides the same items by left-out station, in the order of Stations.
	StationBlocks Tally `json:"station_blocks,omitzero"`

	// Apart, if set, says why the score is neither ranked nor paired with others.
	Apart string `json:"apart,omitempty"`

	// Batches divide subsamples into 20 stretches in the order drawn, so they are independent given the data.
	Batches Tally `json:"batches,omitzero"`

	Failed    []Failure `json:"failed,omitempty"`
	Floor     float64   `json:"floor,omitempty"`      // eigen_floor, when a shift entered the score
	ByStation []float64 `json:"by_station,omitempty"` // in the order of Stations
	Stations  []string  `json:"stations,omitempty"`
}

// The values of Score.BlockUnit that readers treat in their own way.
const (
	CalendarBlocks = "calendar blocks" // in order of time, so that neighbours may be correlated
	Draws          = "subsample draws" // from fixed data, so that they say nothing about other data
)

// Tally holds a sum and a count for each part of the scored items.
type Tally struct {
	Sums   []float64 `json:"sums"`
	Counts []int     `json:"counts"`
}

// Failure lists the subsamples that could not be scored for one reason.
type Failure struct {
	Reason     string `json:"reason"`
	Subsamples []int  `json:"subsamples"`
	Blocks     []int  `json:"blocks"` // of each subsample
}

// Coverages is a calibration curve: the share of values inside central intervals of each nominal level.
type Coverages struct {
	Protocol string    `json:"protocol"` // forecast or cv
	Nominal  []float64 `json:"nominal"`
	Observed []float64 `json:"observed"`
}

// KernelProfile holds a kernel's values for figures, as k(lag)/k(0) from the middle of the sites.
type KernelProfile struct {
	Profiles []Profile `json:"profiles"`       // one for each axis, time included
	Maps     []LagMap  `json:"maps,omitempty"` // of the symmetrised kernel at time lags 0 and +1; station data only
}

// Profile follows the kernel along one axis.
type Profile struct {
	Lags   []float64 `json:"lags"`
	Values []float64 `json:"values"`
}

// LagMap is the kernel over a grid of spatial lags.
type LagMap struct {
	TimeLag int       `json:"time_lag"`
	Lags    []float64 `json:"lags"`   // along both east and north
	Values  []float64 `json:"values"` // Values[north*len(Lags)+east]
}
