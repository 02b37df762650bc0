package result

// Details is what figures and tables show of one fitted model, beyond its scores.
type Details struct {
	Parameters []Parameter   `json:"parameters,omitempty"` // the named ones of the kernel, and the nugget, in the model's order
	Trend      []Coefficient `json:"trend,omitempty"`
	Variograms []Variogram   `json:"variograms,omitempty"`
	Fit        *Predictions  `json:"fit,omitempty"` // of a plain regression on one input, over all its range
}

// Parameter describes an entry of Run.Parameters.
type Parameter struct {
	Name     string `json:"name"`
	Unit     string `json:"unit,omitempty"`
	Variance bool   `json:"variance,omitempty"` // its unit is that of the prepared values, squared
	Held     bool   `json:"held,omitempty"`
}

// Coefficient is one term of a trend, on the transformed scale. A constant is the trend at the means of the other terms.
type Coefficient struct {
	Part  string  `json:"part"`           // of the model: mean, station levels, within stations
	Term  string  `json:"term,omitempty"` // an input or a covariate; empty for the constant
	Value float64 `json:"value"`
	SE    float64 `json:"se,omitempty"` // 0 where it is not known
}

// OfAnomalies is the Part of a mean that is fitted after the stations have lost their levels. It is on the prepared scale.
const OfAnomalies = "mean of anomalies"

// Variogram is the sample semivariogram of the prepared training values less any trend, with the model's own.
type Variogram struct {
	Along   Along `json:"along"`
	Bearing int   `json:"bearing,omitempty"` // of OneDirection, in degrees clockwise from north
	TimeLag int   `json:"time_lag,omitempty"`

	Lags   []float64 `json:"lags"` // the mean of each bin's pairs
	Sample []float64 `json:"sample"`
	Pairs  []int     `json:"pairs"`

	Model Series `json:"model,omitzero"` // from the middle of the sites, with the nugget
}

// Along says which pairs of observations a variogram takes.
type Along string

// The lags of a variogram are distances, except InTime, where they are steps at one station.
const (
	AllDirections Along = "all directions"
	OneDirection  Along = "one direction"
	InTime        Along = "time"
)

// Predictions holds some of a protocol's predictions, in the data's own units. Each layer has a value for each point.
type Predictions struct {
	Protocol string `json:"protocol,omitempty"`
	Targets  int    `json:"targets,omitempty"` // of which these are a selection

	Inputs   []Layer `json:"inputs,omitempty"` // the first few of a plain regression, or the time step of one series
	Observed Layer   `json:"observed,omitzero"`
	Mean     Layer   `json:"mean"`

	// With one input there are also 95% intervals.
	Low  Layer `json:"low,omitzero"`
	High Layer `json:"high,omitzero"`

	// With any inputs there is also a selection of all the data.
	DataInputs []Layer `json:"data_inputs,omitempty"`
	DataValue  Layer   `json:"data_value,omitzero"`
}
