package eval

import (
	"context"
	"errors"
	"fmt"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/models/gp"
	"github.com/covlab/covlab/result"
)

const forecastProtocol = "forecast"

func init() {
	register(Protocol{
		Name:    forecastProtocol,
		Metrics: ruleNames(""),
		Extras:  referenceNames("", "climatology", "persistence"),
		Reads:   []string{"eval.forecast_lags", "eval.neighbours"},
		Check: func(t Task) error {
			_, err := forecastTargets(t.Data, t.Settings)
			return err
		},
		Score: scoreForecasts,
	})
}

// forecastTargets returns the test observations whose previous steps all lie in the test period.
// In plain regression these are the test rows.
func forecastTargets(set *data.Set, s Settings) (*data.Observations, error) {
	test := set.Test
	if !test.Timed {
		return test, nil
	}
	targets := test.Period(min(test.From+s.ForecastLags, test.To), test.To)
	if targets.Len() == 0 {
		return nil, fmt.Errorf("the test period has no observation to forecast after its first %d steps: lower eval.forecast_lags, or lengthen the period", s.ForecastLags)
	}
	return targets, nil
}

func forecastExam(set *data.Set, s Settings) (exam, error) {
	targets, err := forecastTargets(set, s)
	if err != nil {
		return exam{}, err
	}
	e := exam{
		protocol: forecastProtocol, targets: targets, window: s.ForecastLags + 1, stations: set.Names,
		references: map[string]Prediction{"climatology": climatology(set.Train, targets)},
	}
	if targets.Timed {
		e.references["persistence"] = persistence(set, targets, s.ForecastLags)
	}
	return e, nil
}

func scoreForecasts(ctx context.Context, t Task) (result.Findings, error) {
	e, err := forecastExam(t.Data, t.Settings)
	if err != nil {
		return result.Findings{}, err
	}
	p, err := forecast(ctx, t, e.targets)
	switch {
	case errors.Is(err, gp.ErrNewSite):
		return blankFindings(ruleNames(""), err.Error()), nil
	case err != nil:
		return result.Findings{}, fmt.Errorf("forecasts: %w", err)
	}
	return e.mark(p), nil
}

func forecast(ctx context.Context, t Task, targets *data.Observations) (p Prediction, err error) {
	if !targets.Timed {
		return predictRows(ctx, t.Model, t.Data.Train, targets.Points(), t.Settings)
	}
	sites := t.Data.Test.ObservedSites()
	w := window{what: "forecasts", first: -t.Settings.ForecastLags, last: -1, inputs: sites, outputs: sites}
	p = newPrediction(targets.Len(), t.Model.Traits.Definite)
	p.Notes, err = newSweep(t.Model, t.Data.Test, targets, w).predict(ctx, p, t.Settings.Neighbours)
	return p, err
}
