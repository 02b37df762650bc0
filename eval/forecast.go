package eval

import (
	"fmt"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/settings"
)

// Forecasts is the name of the protocol that scores the test set.
const Forecasts = "forecast"

func init() {
	RegisterProtocol(Protocol{
		Name: Forecasts, Title: "Forecasts",
		NewSplitter: func() Splitter { return new(forecasts) },
	})
}

// forecasts predicts each test observation from the steps before it, or the test rows of a plain regression from its training rows.
type forecasts struct {
	Lags     int     `toml:"eval.forecast_lags"`
	Horizon  Horizon `toml:"eval.horizon"`
	LeaveOut string  `toml:"eval.leave_out"`
}

// Horizon is the number of steps that a forecast looks ahead, or WholePeriod.
type Horizon int

// WholePeriod predicts all the test period from the training period.
const WholePeriod Horizon = -1

// UnmarshalTOML reads a positive number, or "all".
func (h *Horizon) UnmarshalTOML(raw any) error {
	const most = 20_000_000
	steps := int(WholePeriod)
	if raw != "all" && (settings.Assign(&steps, raw) != nil || steps < 1 || steps > most) {
		return fmt.Errorf(`must be a number of steps from 1 to %d, or "all", not %v`, most, raw)
	}
	*h = Horizon(steps)
	return nil
}

// Setting returns the form that UnmarshalTOML reads.
func (h Horizon) Setting() any {
	if h == WholePeriod {
		return "all"
	}
	return int64(h)
}

func (f *forecasts) Split(set *data.Set) (Design, error) {
	test := set.Test
	if !test.Timed {
		d := Design{
			Title: "Test rows", Of: "the test rows", References: rowReferences(set), Blocks: testRowBlocks(set, f.LeaveOut),
			Method: "The model is fitted to the training rows, and predicts the test rows from them.",
		}
		if set.Train == test {
			d.Title, d.Of = "Training rows", "the training rows"
			d.References, d.Method = d.References[:1], "The model is fitted to all the rows, and predicts the same rows."
		}
		return single(Task{Train: set.Train, Given: set.Train, Targets: test}, d), nil
	}
	if f.Horizon == WholePeriod {
		return single(Task{Train: set.Train, Given: set.Train, Targets: test}, Design{
			Of: "forecasts of the whole test period", References: []Reference{climatology},
			Method: "The model is fitted to the training period, and predicts the whole test period from it.",
		}), nil
	}
	// A target's window must lie in the test period.
	window := &data.Window{First: 1 - int(f.Horizon) - f.Lags, Last: -int(f.Horizon)}
	targets, of := test.Period(min(test.From-window.First, test.To), test.To), "one-step forecasts"
	if targets.Len() == 0 {
		return Design{}, fmt.Errorf("the test period has no observation to forecast after its first %d steps: lower eval.forecast_lags or eval.horizon, or lengthen the period", -window.First)
	}
	if f.Horizon > 1 {
		of = fmt.Sprintf("forecasts %d steps ahead", f.Horizon)
	}
	return single(Task{Train: set.Train, Given: test, Targets: targets, Window: window}, Design{
		Of: of, References: []Reference{climatology, persistence},
		Method: fmt.Sprintf("The model is fitted once, to the training period. Each value of the test period is predicted from the values at time lags %d to %d before it.", -window.Last, -window.First),
	}), nil
}

// single completes a design that has one task.
func single(t Task, d Design) Design {
	d.Tasks, d.Task, d.Targets = 1, func(int) Task { return t }, t.Targets
	return d
}
