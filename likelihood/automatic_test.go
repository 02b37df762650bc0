package likelihood

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/approx"
	"github.com/covlab/covlab/internal/fixture"
	"github.com/covlab/covlab/internal/linalg"
	"github.com/covlab/covlab/internal/parallel"
	"github.com/covlab/covlab/internal/rng"
	"github.com/covlab/covlab/internal/vec"
	"github.com/covlab/covlab/models"
)

// simulate replaces white noise by a draw from the model.
func simulate(m *models.Model, obs *data.Observations) {
	k := mat.NewDense(obs.Len(), obs.Len(), nil)
	m.Covariance(k, obs.Points())
	root, values := fixture.Must(linalg.NewCholesky(k, new(Scratch))).U, make([]float64, obs.Len())
	for i, z := range obs.Value {
		vec.Axpy(values[i:], z, root.RawRowView(i)[i:])
	}
	obs.Value = values
}

// hardCases are kernels that a few neighbours serve badly, with the axes of their data. Zero axes stand for stations.
var hardCases = []struct {
	axes   int
	kernel string
}{
	{2, `kernel = "exponential", variance = 1, length_scale = 0.3`},
	{2, `kernel = "exponential", variance = 1, length_scale = [1, 0.05], angle = 30`},
	{2, `kernel = "squared-exponential", variance = 1, length_scale = 0.15`},
	{2, `kernel = "rational-quadratic", variance = 1, length_scale = 0.05, alpha = 0.2`},
	{2, `kernel = "sum", parts = [{ kernel = "exponential", variance = 1, length_scale = 0.02 }, { kernel = "matern", variance = 1, length_scale = 0.5 }]`},
	{1, `kernel = "sum", parts = [{ kernel = "periodic", variance = 1, period = 0.3, length_scale = 0.3 }, { kernel = "exponential", variance = 0.3, length_scale = 0.01 }]`},
	{5, `kernel = "matern", variance = 1, length_scale = 0.5`},
	{0, `kernel = "exponential", variance = 1, length_scale = [0.3, 0.3, 5], velocity = [0.2, 0.05]`},
	{0, `kernel = "sum", parts = [{ kernel = "exponential", variance = 1, length_scale = [1, 1, 1] }, { kernel = "exponential", variance = 1, length_scale = [0.01, 0.01, 50] }]`},
}

// hardProblem draws a case's values, and holds out a gap and some scattered points; or a station and a stretch of another.
func hardProblem(seed int64) (m *models.Model, obs *data.Observations, at data.Points) {
	c, random := hardCases[int(seed)%len(hardCases)], rng.New(seed, rng.Split, 0)
	all := fixture.WhiteNoise(seed, 2, 15, 100)
	if c.axes > 0 {
		all = fixture.WhiteNoise(seed, c.axes, 1500, 0)
	}
	m = fixture.Model(all, c.kernel, math.Pow(10, -3*random.Float64()), 0)
	simulate(m, all)
	held := make([]bool, all.Len())
	for i, site := range all.Site {
		squares := 0.0
		for _, axis := range all.Sites {
			squares += (axis[site] - 0.5) * (axis[site] - 0.5)
		}
		held[i] = math.Sqrt(squares) < 0.05*float64(c.axes) || random.Float64() < 0.03
		if all.Timed {
			held[i] = site == 0 || site == 1 && all.Step[i]/30 == 1
		}
	}
	return m, all.Filter(func(i int) bool { return !held[i] }), all.Filter(func(i int) bool { return held[i] }).Points()
}

// approximateOnly returns the automatic solver without its exact last resort, which small data would soon reach.
func approximateOnly(m *models.Model, obs *data.Observations) *automatic {
	a := newAutomatic(m, obs, DefaultPolicy())
	a.exact = nil
	return a
}

// distance returns the root mean square difference of two sets of means, in sds of an observation.
func distance(m *models.Model, got, want Kriged) float64 {
	squares := 0.0
	for i, variance := range want.Variance {
		difference := got.Means[0][i] - want.Means[0][i]
		squares += difference * difference / (variance + m.Noise())
	}
	return math.Sqrt(squares / float64(len(want.Variance)))
}

func TestMeansAreWithinTheReportedErrorOfTheDenseOnes(t *testing.T) {
	for seed := range int64(3 * len(hardCases)) {
		m, obs, at := hardProblem(seed)
		columns := [][]float64{obs.Value}
		want := fixture.Must(NewDense(m, obs.Points(), 0).Predict(t.Context(), at, columns))

		// As a hundredth of a large job, the targets get no neighbours beyond those that the check asks for.
		s := newSettling(m, obs, approximateOnly(m, obs).index(), at, columns, newKriged(m, at.Len(), 1))
		fixture.Must(0, s.run(t.Context(), 30, 0.01))
		s.kriged.setError("", s.squares)
		for _, got := range []Kriged{s.kriged, fixture.Must(approximateOnly(m, obs).Predict(t.Context(), at, columns))} {
			if d := distance(m, got, want); !(d <= got.Error+1e-6 && got.Error <= Tolerance) {
				t.Errorf("seed %d: the means are %.3g sd from the exact ones, and the reported error is %.3g", seed, d, got.Error)
			}
			for i, variance := range want.Variance {
				if !(got.Variance[i] >= variance-1e-9) {
					t.Fatalf("seed %d: fewer observations give the variance %v, and all of them %v", seed, got.Variance[i], variance)
				}
			}
		}
	}
}

func TestPredictionsThatDoNotSettleSaySo(t *testing.T) {
	obs := fixture.WhiteNoise(1, 8, 2000, 0)
	m, at := fixture.Model(obs, `kernel = "squared-exponential", variance = 1, length_scale = 1.5`, 1e-4, 0), fixture.WhiteNoise(2, 8, 20, 0).Points()
	simulate(m, obs)
	columns := [][]float64{obs.Value}
	s := newSettling(m, obs, approximateOnly(m, obs).index(), at, columns, newKriged(m, at.Len(), 1))
	fixture.Must(0, s.run(t.Context(), 30, 1e-6))
	s.kriged.setError("Too many", s.squares)
	want := fixture.Must(NewDense(m, obs.Points(), 0).Predict(t.Context(), at, columns))
	if d := distance(m, s.kriged, want); !(Tolerance < d && d < s.kriged.Error) || !strings.Contains(s.kriged.Notes[0], "not settled") {
		t.Errorf("the means are %v sd off, the error is %v, and the notes are %q", d, s.kriged.Error, s.kriged.Notes)
	}
	if got := fixture.Must(newAutomatic(m, obs, DefaultPolicy()).Predict(t.Context(), at, columns)); !sameKriging(got, want) || got.Notes != nil {
		t.Errorf("where the exact posterior is the cheaper, got %v, want %v", got, want)
	}
}

func TestTheLogDensityIsWithinItsReportedError(t *testing.T) {
	for seed := range int64(len(hardCases)) {
		m, obs, _ := hardProblem(seed)
		want := fixture.Must(NewDense(m, obs.Points(), 0).LogDensity(t.Context(), obs.Value)).LogDensity()
		got := fixture.Must(approximateOnly(m, obs).LogDensity(t.Context(), obs.Value))
		if !approx.Abs(got.LogDensity(), want, got.Error+1e-6) || !got.Settled() {
			t.Errorf("seed %d: got %v within %v, want %v", seed, got.LogDensity(), got.Error, want)
		}
	}
}

func TestATrendIsNearTheExactOne(t *testing.T) {
	for seed := range int64(len(hardCases) + 1) {
		obs := fixture.WithGaps(fixture.Advected(seed, 12, 100, [2]float64{}), 0.1)
		m := fixture.Model(obs, `kernel = "exponential", variance = 1, length_scale = [0.6, 0.6, 3]`, 0.1, 0)
		if int(seed) < len(hardCases) {
			m, obs, _ = hardProblem(seed)
		}
		basis := [][]float64{slices.Repeat([]float64{1}, obs.Len()), obs.Points().Axes[0]}
		vec.Axpy(obs.Value, 50, basis[1])
		exact := fixture.Must(NewDense(m, obs.Points(), 0).Solve(t.Context(), append(basis, obs.Value)))
		got, want := fixture.Must(Regress(t.Context(), approximateOnly(m, obs), obs.Value, basis)), fixture.Must(linalg.NewRegression(exact))
		off := mat.NewVecDense(2, nil)
		vec.SubTo(off.RawVector().Data, got.Coefficients, want.Coefficients)
		if errs := math.Sqrt(mat.Inner(off, exact.Slice(0, 2, 0, 2), off)); !(errs < 0.5) {
			t.Errorf("seed %d: the coefficients %v are %.2g standard errors from %v", seed, got.Coefficients, errs, want.Coefficients)
		}
	}
}

func TestTheAutomaticSolverIgnoresTheWorkerCount(t *testing.T) {
	obs, at := fixture.WhiteNoise(1, 2, 3000, 0), fixture.WhiteNoise(2, 2, 1100, 0).Points()
	m, columns := fixture.Model(obs, `kernel = "exponential"`, 0.1, 0), [][]float64{obs.Value}
	results := func(jobs int) []float64 {
		ctx, a := parallel.WithJobs(t.Context(), jobs), approximateOnly(m, obs)
		kriged := fixture.Must(a.Predict(ctx, at, columns))
		return slices.Concat(kriged.Means[0], kriged.Variance, []float64{kriged.Error, fixture.Must(a.Solve(ctx, columns)).At(0, 0)})
	}
	if !slices.Equal(results(1), results(5)) {
		t.Error("one worker and five give different bits")
	}
}

func TestNeighboursFollowRotationAndDrift(t *testing.T) {
	for kernel, obs := range map[string]*data.Observations{
		`kernel = "exponential", variance = 1, length_scale = [1, 0.05], angle = 40`:                 fixture.WhiteNoise(1, 2, 300, 0),
		`kernel = "exponential", variance = 1, length_scale = [0.1, 0.1, 9], velocity = [0.2, -0.1]`: fixture.WhiteNoise(1, 2, 30, 10),
	} {
		m, targets := fixture.Model(obs, kernel, 0.1, 0), obs.Filter(func(i int) bool { return i%50 == 7 })
		correlations := m.Matrix(targets.Points(), obs.Points())
		want := plainKriging(m, obs, targets, func(i, j int) bool {
			return correlations.At(i, j) >= slices.Sorted(slices.Values(correlations.RawRowView(i)))[obs.Len()-5]
		})
		solver := Policy{Neighbours: 30, Choice: Choice{Neighbours, 5}}.Predicting(m, obs)
		if got := fixture.Must(solver.Predict(t.Context(), targets.Points(), [][]float64{obs.Value})); !sameKriging(got, want) {
			t.Errorf("%s: got %v, want %v", kernel, got, want)
		}
	}
}

// The errors of kriging with the weights W have the covariance K(z, z) - W K(x, z) - K(z, x) W' + W A W'.
func TestTheErrorCovarianceOfTilesIsExact(t *testing.T) {
	obs, at := fixture.WhiteNoise(1, 2, 300, 0), fixture.WhiteNoise(2, 2, 150, 0).Points()
	m := fixture.Model(obs, `kernel = "matern", variance = 2, length_scale = 0.3`, 0.2, 0)
	tiles := []tile{{targets: upTo(150)[:80], given: upTo(200)}, {targets: upTo(150)[80:149], given: upTo(300)[120:]}, {targets: []int{149}, given: []int{7, 299}}}
	a, weights := wholeMatrix(m, obs), mat.NewDense(at.Len(), obs.Len(), nil)
	for _, tile := range tiles {
		var own mat.SymDense
		var solved mat.Dense
		own.SubsetSym(a, tile.given)
		fixture.Must(0, solved.Solve(&own, m.Matrix(obs.Select(tile.given).Points(), at)))
		for _, i := range tile.targets {
			for k, j := range tile.given {
				weights.Set(i, j, solved.At(k, i))
			}
		}
	}
	var want, explained mat.Dense
	want.Product(weights, a, weights.T())
	explained.Mul(weights, m.Matrix(obs.Points(), at))
	want.Apply(func(i, j int, x float64) float64 { return x - explained.At(i, j) - explained.At(j, i) }, &want)
	want.Add(&want, m.Matrix(at, at))
	variance := make([]float64, at.Len())
	for i := range variance {
		variance[i] = want.At(i, i)
	}
	got := fixture.Must(errorCovariance(t.Context(), m, obs, tiles, at, variance))
	for i := range variance {
		if !approx.Slices(got.RawRowView(i)[i:], want.RawRowView(i)[i:], 1e-8) {
			t.Fatalf("row %d is %v, want %v", i, got.RawRowView(i)[i:], want.RawRowView(i)[i:])
		}
	}
}

// In one dimension the exponential kernel is Markov, so errors with observations between them are independent.
func TestJointPredictionsMayRestOnAnyNumberOfObservations(t *testing.T) {
	obs, at := fixture.WhiteNoise(1, 1, 15000, 0), data.Points{Axes: [][]float64{{0.5, 0.5 + 1e-9}}}
	for i := range 400 {
		at.Axes[0] = append(at.Axes[0], float64(i)/400+1e-3)
	}
	m, columns := fixture.Model(obs, `kernel = "exponential", variance = 1, length_scale = 0.01`, 1e-6, 0), [][]float64{obs.Value}
	solver := Policy{Neighbours: 30, Choice: Choice{Solver: Neighbours}}.Predicting(m, obs)
	joint, covariance, err := solver.Joint(t.Context(), at, columns)
	fixture.Must(0, err)
	correlation := func(i, j int) float64 {
		return covariance.At(i, j) / math.Sqrt(covariance.At(i, i)*covariance.At(j, j))
	}
	if !sameKriging(joint, fixture.Must(solver.Predict(t.Context(), at, columns))) || !(correlation(0, 1) > 0.99) || !approx.Abs(correlation(7, 8), 0, 1e-6) {
		t.Errorf("the correlations are %v and %v, want 1 and 0, or the means differ from those of Predict", correlation(0, 1), correlation(7, 8))
	}
}

func TestAveragingReplicatesLosesNothing(t *testing.T) {
	obs := fixture.WhiteNoise(1, 3, 60, 0)
	for _, axis := range obs.Sites {
		for i := 20; i < len(axis); i++ {
			axis[i] = axis[i*i%13]
		}
	}
	m, at := fixture.Model(obs, `kernel = "matern"`, 0.3, 0), data.Points{Axes: [][]float64{{0.2, 0.7}, {0.5, 0.4}, {1, 0.5}}}
	m.Scale = 1.5
	want := everything(NewDense(m, obs.Points(), 0), m, obs, at)
	for _, mostDense := range []int{0, 20} {
		solver := DefaultPolicy().large(m, obs, mostDense)
		if got := everything(solver, m, obs, at); len(solver.(*replicated).counts) != 20 || !approx.Slices(got, want, 1e-8) {
			t.Errorf("got %v, want %v", got, want)
		}
		wantDensity(t, solver, obs.Value, gonumDensity(m, obs), 1e-10)
	}
}

func TestManyReplicatesAreAllUsed(t *testing.T) {
	obs := fixture.WhiteNoise(1, 1, 3*maxConditioned, 0)
	for i := range obs.Sites[0] {
		obs.Sites[0][i] = float64(i % 2)
	}
	m, zeros := fixture.Model(obs, `kernel = "exponential", variance = 1, length_scale = 0.01`, 1, 0), obs.Filter(func(i int) bool { return i%2 == 0 })
	got := fixture.Must(DefaultPolicy().Predicting(m, obs).Predict(t.Context(), data.Points{Axes: [][]float64{{0}}}, [][]float64{obs.Value}))
	n := float64(zeros.Len())
	if want := (Kriged{Means: [][]float64{{vec.Sum(zeros.Value) / (n + 1)}}, Variance: []float64{1 / (n + 1)}}); !sameKriging(got, want) || got.Notes != nil {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestADenseSolverPastItsLimitIsRefused(t *testing.T) {
	obs := fixture.WhiteNoise(1, 1, maxAskedDense+1, 0)
	m, policy := fixture.Model(obs, `kernel = "exponential"`, 0.1, 0), Policy{Neighbours: 30, Choice: Choice{Solver: Dense}}
	_, predicting := policy.Predicting(m, obs).Solve(t.Context(), [][]float64{obs.Value})
	_, scoring := policy.LogDensity(t.Context(), m, obs)
	for _, err := range []error{predicting, scoring} {
		if err == nil || !strings.Contains(err.Error(), "at most 30000") {
			t.Errorf("got %v", err)
		}
	}
}

// BenchmarkScattered predicts a tenth as many targets as there are points.
func BenchmarkScattered(b *testing.B) {
	for _, n := range []int{100_000, 1_000_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			obs, at := fixture.WhiteNoise(1, 2, n, 0), fixture.WhiteNoise(2, 2, n/10, 0).Points()
			vec.ScaleTo(obs.Value, 0.3, obs.Value)
			m := fixture.Model(obs, fmt.Sprintf(`kernel = "exponential", variance = 1, length_scale = %v`, 30/math.Sqrt(float64(n))), 0.1, 0)
			for b.Loop() {
				b.ReportMetric(fixture.Must(DefaultPolicy().Predicting(m, obs).Predict(context.Background(), at, [][]float64{obs.Value})).Error, "sd")
			}
		})
	}
}

func TestModelFilesOfVersion1KeepTheirNeighbours(t *testing.T) {
	obs := fixture.WhiteNoise(1, 2, 30, maxConditioned/30+1)
	m := fixture.Model(obs, `kernel = "exponential", variance = 1, length_scale = [0.1, 0.1, 9], velocity = [0.2, -0.1]`, 0.1, 0)
	still := fixture.Model(obs, `kernel = "exponential", variance = 1, length_scale = [0.1, 0.1, 9]`, 0.1, 0)
	targets := obs.Filter(func(i int) bool { return i%2000 == 777 })
	correlations, least := still.Matrix(targets.Points(), obs.Points()), make([]float64, targets.Len())
	for i := range least {
		least[i] = slices.Sorted(slices.Values(correlations.RawRowView(i)))[obs.Len()-5]
	}
	want := plainKriging(m, obs, targets, func(i, j int) bool { return correlations.At(i, j) >= least[i] })
	solver := Policy{Neighbours: 5}.AsVersion1().Predicting(m, obs)
	if got := fixture.Must(solver.Predict(t.Context(), targets.Points(), [][]float64{obs.Value})); !sameKriging(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
