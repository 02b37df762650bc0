package eval

import (
	"fmt"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/result"
)

// Forecasts is the name of the protocol that scores the test set.
const Forecasts = "forecast"

func init() {
	RegisterProtocol(Protocol{
		Protocol:    result.Protocol{Name: Forecasts, Title: "Forecasts"},
		NewSplitter: func() Splitter { return new(forecasts) },
	})
}

// forecasts predicts each test observation from the steps before it, or the test rows of a plain regression from its training rows.
type forecasts struct {
	Lags     int    `toml:"eval.forecast_lags"`
	LeaveOut string `toml:"eval.leave_out"`
}

func (f *forecasts) Split(set *data.Set) (Design, error) {
	test := set.Test
	if !test.Timed {
		return single(Task{Train: set.Train, Given: set.Train, Targets: test}, Design{
			Title: "Test rows", Of: "the test rows", References: []Reference{climatology}, Blocks: testRowBlocks(set, f.LeaveOut),
		}), nil
	}
	// A target's window must lie in the test period.
	targets := test.Period(min(test.From+f.Lags, test.To), test.To)
	if targets.Len() == 0 {
		return Design{}, fmt.Errorf("the test period has no observation to forecast after its first %d steps: lower eval.forecast_lags, or lengthen the period", f.Lags)
	}
	return single(Task{Train: set.Train, Given: test, Targets: targets, Window: &data.Window{First: -f.Lags, Last: -1}}, Design{
		Of: "one-step forecasts", References: []Reference{climatology, persistence},
	}), nil
}

// single completes a design that has one task.
func single(t Task, d Design) Design {
	d.Tasks, d.Task, d.Targets = 1, func(int) Task { return t }, t.Targets
	return d
}
