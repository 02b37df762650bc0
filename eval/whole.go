package eval

import (
	"context"
	"errors"
	"fmt"

	"github.com/covlab/covlab/internal/linalg"
	"github.com/covlab/covlab/internal/vec"
	"github.com/covlab/covlab/likelihood"
	"github.com/covlab/covlab/result"
)

const exactMetric, vecchiaMetric = "loglik_exact", "loglik_vecchia"

func init() {
	register := func(name, meaning string, newScorer func() Scorer, values ...string) {
		metric := likelihoodMetric(name, meaning)
		metric.Total = true
		RegisterProtocol(Protocol{
			Name: name, Title: "The whole period", NewScorer: newScorer, Metrics: []result.Metric{metric}, Values: values,
		})
	}
	register(exactMetric, "exact log density of the whole scored period", func() Scorer { return new(exactDensity) }, "least_shift", "best_shift")
	register(vecchiaMetric, "log density of the whole scored period, by Vecchia's approximation", func() Scorer { return new(vecchiaDensity) },
		"vecchia_error", "vecchia_neighbours")
}

// blankUnlessDensity leaves the score blank for a matrix that has no density.
func blankUnlessDensity(density likelihood.Density, err error) (likelihood.Density, error) {
	switch {
	case errors.Is(err, linalg.ErrNotDefinite), errors.Is(err, likelihood.ErrInaccurate):
		return density, Unable(err.Error() + "; a larger nugget may help")
	case errors.Is(err, linalg.ErrNotFinite):
		return density, Unable(err.Error())
	case err == nil && !vec.Finite(density.LogDensity()):
		return density, Unable(errNotFinite.Error())
	}
	return density, err
}

type exactDensity struct {
	EigenFloor float64 `toml:"eval.eigen_floor"`
}

func (e *exactDensity) solver(s Subject) (likelihood.Solver, error) {
	solver, err := likelihood.Policy{EigenFloor: e.EigenFloor}.Exact(s.Fitted.Model, s.Data.Test)
	if err != nil {
		return nil, fmt.Errorf("%s has no exact method for these %d test values: %w; ask for %s, an approximation, in eval.metrics",
			exactMetric, s.Data.Test.Len(), err, vecchiaMetric)
	}
	return solver, nil
}

func (e *exactDensity) Check(s Subject) error {
	_, err := e.solver(s)
	return err
}

// choosesShiftOnTraining reports whether the kernel needs a shift, and has held-out data that must not choose it.
func choosesShiftOnTraining(s Subject) bool {
	return !s.Fitted.Model.Traits.Definite && s.Data.Test != s.Data.Train
}

func (e *exactDensity) Score(ctx context.Context, s Subject) (findings result.Findings, err error) {
	solver, err := e.solver(s)
	if err != nil {
		return findings, err
	}
	m, chosenOn := s.Fitted.Model, "the scored data"
	if choosesShiftOnTraining(s) {
		trained, err := blankUnlessDensity(likelihood.Policy{EigenFloor: e.EigenFloor}.TrainingShift(ctx, m, m.Residuals(s.Data.Train)))
		if err != nil {
			return findings, err
		}
		solver, chosenOn = likelihood.WithShiftOf(solver, trained, e.EigenFloor), "the training data"
	}
	density, err := blankUnlessDensity(solver.LogDensity(ctx, m.Residuals(s.Data.Test).Value))
	if err != nil {
		return findings, err
	}
	score := result.Score{Value: density.LogDensity()}
	if !m.Traits.Definite {
		findings.Values = map[string]float64{"least_shift": density.Least, "best_shift": density.Shift}
	}
	if density.Shift > 0 {
		score.Floor = e.EigenFloor
		findings.Notes = []string{exactMetric + " of a kernel that is not a covariance is taken at best_shift: " +
			"one number, added to the whole diagonal and chosen on " + chosenOn + "."}
	}
	findings.Scores = map[string]result.Score{exactMetric: score}
	return findings, nil
}

type vecchiaDensity struct {
	Neighbours int `toml:"eval.neighbours"`
}

func (*vecchiaDensity) Check(Subject) error { return nil }

func (v *vecchiaDensity) Score(ctx context.Context, s Subject) (result.Findings, error) {
	m, policy := s.Fitted.Model, likelihood.Policy{Neighbours: v.Neighbours, Choice: s.Fitted.Solver.Choice}
	density, err := blankUnlessDensity(policy.LogDensity(ctx, m, m.Residuals(s.Data.Test)))
	if errors.Is(err, likelihood.ErrNoCovariance) {
		err = Unable("the kernel is not a covariance, so it has no conditional densities; " + exactMetric + " shifts its whole matrix to make one")
	}
	findings := result.Findings{Scores: map[string]result.Score{vecchiaMetric: {Value: density.LogDensity()}}}
	switch {
	case density.Error > 0:
		findings.Values = map[string]float64{"vecchia_error": density.Error, "vecchia_neighbours": float64(density.Neighbours)}
		findings.Notes = []string{vecchiaMetric + " is an approximation, refined by doubling the neighbours. It may be off by vecchia_error, so a smaller difference ranks nothing."}
		if !density.Settled() {
			findings.Notes = append(findings.Notes, vecchiaMetric+" had not settled at the limit of the solver's work.")
		}
	case density.Neighbours > 0:
		findings.Notes = []string{fmt.Sprintf("%s is an approximation: each value is conditioned on at most %d near ones, and the error is not checked.", vecchiaMetric, density.Neighbours)}
	}
	return findings, err
}
