package gp

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/rng"
	"github.com/covlab/covlab/internal/settings"
	"github.com/covlab/covlab/models"
	"github.com/covlab/covlab/models/fit"
)

func init() {
	RegisterFitter("validated", func() Fitter {
		return &validated{Loss: DefaultLoss(), Steps: 200, NetworkSteps: 100, Folds: 4}
	})
}

// defaultFit is the fitter of a kernel that names none: lbfgs, unless one of its parts needs validating.
func defaultFit(keys Keys) string {
	var combination models.Combination
	err := settings.Bind(settings.Only(keys, &combination), &combination) // NewSpec reports any error
	if err == nil && slices.ContainsFunc(combination.Definitions(), func(d models.Definition) bool { return d.Training["fit"] == "validated" }) {
		return "validated"
	}
	return "lbfgs"
}

// validated is the fitter that lets held-out training data decide how much of a kernel's network to keep, since the
// likelihood always favours more. It fits the kernel with its weights at zero, as lbfgs does. Then it cross-validates
// the network under ever weaker priors, and keeps it only if it predicts clearly better.
//
// A fold holds out whole sites: stations, or the rows of a plain regression.
type validated struct {
	lbfgs
	NetworkSteps int `toml:"network_steps" min:"1" max:"100000000" help:"the most iterations of each fit with the network"`
	Folds        int `toml:"validation_folds" min:"2" max:"100" help:"groups of training rows or stations, each held out in turn"`
}

// penaltyFactors are tried on the kernel's penalty in turn, until one predicts clearly worse than the best.
var penaltyFactors = []float64{10, 1, 0.1, 0.01}

const (
	// A gain in the log score is clear if it passes both so many standard errors and a least size.
	clearErrors, leastGain = 2, 0.02

	// networkTolerance is looser than that of lbfgs, since a network's loss creeps down long after its predictions have settled.
	networkTolerance = 1e-6

	minValidationSites, maxValidationSites = 8, 1000
	maxValidationSteps                     = 100 // time steps at which held-out stations are predicted
)

func (*validated) Traits() FitterTraits { return FitterTraits{Random: true} }

func (v *validated) Given(m *models.Model, p Problem) Settings {
	given := v.lbfgs.Given(m, p)
	given.Solver.Neighbours = p.Solver.Neighbours
	return given
}

func (v *validated) Check(m *models.Model, p Problem) error {
	if !m.Traits.Definite || !m.Traits.NewSites || v.Objective != "loglik" {
		return errors.New(`fit = "validated" scores densities at held-out sites, so it needs objective = "loglik" and a definite kernel that takes new sites; use fit = "lbfgs"`)
	}
	return v.lbfgs.Check(m, p)
}

// isWeight reports whether a parameter is one of a network's estimated weights.
func isWeight(p models.Parameter) bool { return p.Name == "" && !p.Held }

// dropNetwork holds a model's weights at zero, so that it fits and restarts as a kernel without them does.
func dropNetwork(m *models.Model) {
	m.Parameters, m.Traits.Random = slices.Clone(m.Parameters), false
	for i, p := range m.Parameters {
		if isWeight(p) {
			m.Parameters[i].Held, m.Values[i] = true, 0
		}
	}
}

func (v *validated) Fit(ctx context.Context, p Problem) (*models.Model, Record, error) {
	network, err := p.Start(0)
	if err != nil {
		return nil, Record{}, err
	}
	without := p
	without.adjustStart = dropNetwork
	plain, record, err := v.lbfgs.Fit(ctx, without)
	if err != nil || !hasNetwork(network) {
		return plain, record, err
	}
	if len(plain.Free()) == 0 {
		record = Record{} // which said that nothing was fitted
	}
	for i, parameter := range network.Parameters {
		if !isWeight(parameter) {
			network.Values[i] = plain.Values[i]
		}
	}
	o := v.objective(p)
	o.Unbatched = false // a network takes too many iterations for the exact likelihood of stations
	note, err := v.chooseNetwork(ctx, o, network, plain)
	if !slices.Equal(network.Values, plain.Values) {
		record.Converged, record.LogLikelihood = nil, nil // which were those of the kernel without its network
	}
	record.Objective, record.Notes = v.Objective, append(record.Notes, note)
	return network, record, err
}

// chooseNetwork moves network from its start to its fit, or to the values of plain, and says which.
func (v *validated) chooseNetwork(ctx context.Context, o Objective, network, plain *models.Model) (note string, err error) {
	folds := v.split(o)
	if folds == nil {
		network.Values = plain.Values
		return fmt.Sprintf("The network was left out, since fewer than %d rows or stations cannot validate it.", minValidationSites), nil
	}
	baseline := v.crossValidate(ctx, folds, plain, 1)
	best := baseline
	for _, factor := range penaltyFactors {
		trial := v.crossValidate(ctx, folds, network, factor)
		if gain, _ := trial.gainOver(best); gain > 0 {
			best = trial
		} else if best.beats(trial) {
			break
		}
	}
	if !best.beats(baseline) {
		network.Values = plain.Values
		return "The network was left out, since it did not predict held-out training data clearly better.", ctx.Err()
	}

	// A network has many local optima, so the last fit continues from one that was validated.
	losses := make([]float64, len(best.models))
	for i, m := range best.models {
		losses[i] = o.value(ctx, m)
	}
	network.Values = best.models[floats.MinIdx(losses)].Values
	err = v.refit(ctx, o, network, best.factor)

	// The posterior takes the weights as known, so its variances fall short by what the held-out errors show.
	network.Scale = max(1, best.scale)
	gain, standardError := best.gainOver(baseline)
	return fmt.Sprintf("The network was kept, under %g times its prior's precision, since it improved the log score of held-out training data "+
		"by %.2g (standard error %.1g). To match their errors, kernel and nugget were multiplied by %.2f.", best.factor, gain, standardError, network.Scale), err
}

// fold is an objective without some sites, and the observations of those to predict.
type fold struct {
	objective Objective
	heldOut   *data.Observations
}

// split deals the sites, or a random selection of many, into folds. It returns nil if they are too few.
func (v *validated) split(o Objective) (folds []fold) {
	train, sites := o.Train, o.Train.ObservedSites()
	if len(sites) < minValidationSites {
		return nil
	}
	count, foldOf := min(v.Folds, len(sites)), map[int32]int{}
	for k, i := range rng.New(o.Seed, rng.Folds, 0).Perm(len(sites))[:min(len(sites), maxValidationSites)] {
		foldOf[sites[i]] = 1 + k%count
	}
	stride := int32(1 + (train.To-train.From-1)/maxValidationSteps)
	o.Batches = max(1, o.Batches/count)
	for number := 1; number <= count; number++ {
		o.Train = train.Filter(func(i int) bool { return foldOf[train.Site[i]] != 0 && foldOf[train.Site[i]] != number })
		heldOut := train.Filter(func(i int) bool {
			return foldOf[train.Site[i]] == number && (train.Step[i]-train.Step[0])%stride == 0
		})
		folds = append(folds, fold{o, heldOut})
	}
	return folds
}

// refit moves a model towards the minimum of the objective, with the kernel's penalty multiplied by a factor.
func (v *validated) refit(ctx context.Context, o Objective, m *models.Model, factor float64) error {
	f, _, err := o.Func(ctx, m)
	if err != nil {
		return err
	}
	x := m.Free()
	byValues, byFree := make([]float64, len(m.Values)), make([]float64, len(x))
	_, err = fit.LBFGS(ctx, x, func(grad, x []float64, batch int) (float64, error) {
		loss, err := f(grad, x, batch)
		if prior, ok := m.Kernel.(models.Penalised); ok && err == nil {
			clear(byValues)
			loss += (factor - 1) * prior.Penalty(m.Split(byValues).Kernel, m.Theta())
			m.FreeGradient(byFree, byValues)
			floats.AddScaled(grad, factor-1, byFree)
		}
		return loss, err
	}, v.NetworkSteps, networkTolerance)
	m.SetFree(x)
	return err
}

// validation is the outcome of cross-validating one factor on the penalty.
type validation struct {
	factor float64
	models []*models.Model // by fold
	scale  float64         // the mean square of the standardised errors, by which the variances fall short
	scores []float64       // by held-out site, the mean of minus the log density after scaling; nil if a fit failed
}

func (v *validated) crossValidate(ctx context.Context, folds []fold, start *models.Model, factor float64) validation {
	result := validation{factor: factor}
	var logVariances, squares []float64
	for _, f := range folds {
		m := start.Clone()
		if err := v.refit(ctx, f.objective, m, factor); err != nil {
			return validation{}
		}
		ownLogVariances, ownSquares, err := f.score(ctx, m)
		if err != nil {
			return validation{}
		}
		result.models, logVariances, squares = append(result.models, m), append(logVariances, ownLogVariances...), append(squares, ownSquares...)
	}
	result.scale = stat.Mean(squares, nil)
	for i, square := range squares {
		result.scores = append(result.scores, (logVariances[i]+math.Log(result.scale)+square/result.scale)/2)
	}
	return result
}

// score returns each held-out site's mean log variance and mean squared standardised error.
// A station sees the others within one time step.
func (f fold) score(ctx context.Context, m *models.Model) (logVariances, squares []float64, err error) {
	given := &Fitted{Model: m, Train: f.objective.Train, Solver: f.objective.Solver}
	var window *data.Window
	if given.Train.Timed {
		window = &data.Window{First: -1, Last: 1}
	}
	posterior, err := given.Given(ctx, given.Train, window)
	if err != nil {
		return nil, nil, err
	}
	means, variances, err := posterior.Predict(ctx, f.heldOut.Points(), Observed)
	if err != nil {
		return nil, nil, err
	}
	type sums struct{ count, logVariance, square float64 }
	bySite := make([]sums, f.heldOut.SiteCount())
	for i, site := range f.heldOut.Site {
		s, miss := bySite[site], f.heldOut.Value[i]-means[i]
		bySite[site] = sums{s.count + 1, s.logVariance + math.Log(variances[i]), s.square + miss*miss/variances[i]}
	}
	for _, s := range bySite {
		if s.count > 0 {
			logVariances, squares = append(logVariances, s.logVariance/s.count), append(squares, s.square/s.count)
		}
	}
	return logVariances, squares, nil
}

// gainOver returns the mean fall in the sites' scores from another validation's, and its standard error. Both are NaN if either failed.
func (v validation) gainOver(other validation) (gain, standardError float64) {
	if v.scores == nil || other.scores == nil {
		return math.NaN(), math.NaN()
	}
	gain, sd := stat.MeanStdDev(floats.SubTo(make([]float64, len(v.scores)), other.scores, v.scores), nil)
	return gain, stat.StdErr(sd, float64(len(v.scores)))
}

// beats reports whether the validation's scores are clearly better than another's.
func (v validation) beats(other validation) bool {
	gain, standardError := v.gainOver(other)
	return gain > max(leastGain, clearErrors*standardError)
}
