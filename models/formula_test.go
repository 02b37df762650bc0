package models_test

import (
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/approx"
	"github.com/covlab/covlab/internal/rng"
	"github.com/covlab/covlab/models"
	"github.com/covlab/covlab/models/kerneltest"
)

// pair is two points' sites, and the lag from the first to the second.
type pair struct {
	from, to       int32
	east, north, u float64
}

func wantFormula(t *testing.T, keys string, train *data.Observations, formula func(pair) float64) {
	t.Helper()
	m := mustBuild(t, keys, train)
	p := m.Points(40)
	want := mat.NewDense(p.Len(), p.Len(), nil)
	want.Apply(func(i, j int, _ float64) float64 {
		return formula(pair{p.Site[i], p.Site[j], p.Axes[0][j] - p.Axes[0][i], p.Axes[1][j] - p.Axes[1][i], p.Axes[2][j] - p.Axes[2][i]})
	}, want)
	wantEqual(t, keys, m.Matrix(p, p), want, 1e-12)
}

func TestKernelsMatchTheirFormulas(t *testing.T) {
	const radial, periodic = `, variance = 2, length_scale = [200, 90, 3], velocity = [40, -15]`, `kernel = "periodic", variance = 3, length_scale = 1.5, period = [500, 170, 7]`
	r := func(d pair) float64 {
		return math.Hypot(math.Hypot((d.east-40*d.u)/200, (d.north+15*d.u)/90), d.u/3)
	}
	sin2 := func(x float64) float64 { return math.Pow(math.Sin(math.Pi*x), 2) }
	exponential := func(d pair) float64 { return 2 * math.Exp(-r(d)) }
	waves := func(d pair) float64 { return 3 * math.Exp(-2*(sin2(d.east/500)+sin2(d.north/170)+sin2(d.u/7))/2.25) }
	parts := `, parts = [{ kernel = "exponential"` + radial + ` }, { ` + periodic + ` }]`
	for keys, formula := range map[string]func(pair) float64{
		`kernel = "exponential"` + radial:                     exponential,
		`kernel = "matern", smoothness = 0.5` + radial:        exponential,
		`kernel = "squared-exponential"` + radial:             func(d pair) float64 { return 2 * math.Exp(-r(d)*r(d)) },
		`kernel = "rational-quadratic", alpha = 0.7` + radial: func(d pair) float64 { return 2 * math.Pow(1+r(d)*r(d), -0.7) },
		`kernel = "matern"` + radial: func(d pair) float64 {
			return 2 * (1 + math.Sqrt(3)*r(d)) * math.Exp(-math.Sqrt(3)*r(d))
		},
		`kernel = "matern", smoothness = 2.5` + radial: func(d pair) float64 {
			return 2 * (1 + math.Sqrt(5)*r(d) + 5*r(d)*r(d)/3) * math.Exp(-math.Sqrt(5)*r(d))
		},
		periodic:                     waves,
		`kernel = "sum"` + parts:     func(d pair) float64 { return exponential(d) + waves(d) },
		`kernel = "product"` + parts: func(d pair) float64 { return exponential(d) * waves(d) },
	} {
		wantFormula(t, keys, kerneltest.Stations(7, 40), formula)
	}
}

// seriesOf returns each site's values by step, and the variance within sites, pooled.
func seriesOf(o *data.Observations) (series map[int32]map[int]float64, values map[int32][]float64, pooled float64) {
	series, values = map[int32]map[int]float64{}, map[int32][]float64{}
	for i, site := range o.Site {
		if series[site] == nil {
			series[site] = map[int]float64{}
		}
		series[site][int(o.Step[i])], values[site] = o.Value[i], append(values[site], o.Value[i])
	}
	for _, x := range values {
		pooled += stat.PopVariance(x, nil) * float64(len(x)) / float64(o.Len())
	}
	return series, values, pooled
}

func TestGneitingMatchesItsFormula(t *testing.T) {
	train := kerneltest.Stations(7, 40)
	_, values, pooled := seriesOf(train)
	sd := func(site int32) float64 {
		if values[site] == nil {
			return math.Sqrt(pooled)
		}
		return stat.StdDev(values[site], nil)
	}
	wantFormula(t, `kernel = "gneiting", nu = 0.1, c = 0.004, a = 0.9, alpha = 0.8, beta = 0.6, lambda = 0.3, v = 80`, train, func(d pair) float64 {
		h, psi := math.Hypot(d.east, d.north), 1+0.9*math.Pow(math.Abs(d.u), 1.6)
		symmetric := 0.9 * math.Exp(-0.004*h/math.Pow(psi, 0.3)) / psi
		if h == 0 {
			symmetric += 0.1 / psi
		}
		return sd(d.from) * sd(d.to) * (0.7*symmetric + 0.3*max(0, 1-math.Abs(d.east-80*d.u)/160))
	})
}

func TestEmpiricalMatchesItsFormula(t *testing.T) {
	// The points' lags run past the end of the shorter period.
	for _, train := range []*data.Observations{kerneltest.Stations(11, 40), kerneltest.Stations(4, 40).Period(10, 16)} {
		series, values, pooled := seriesOf(train)
		wantFormula(t, `kernel = "empirical"`, train, func(d pair) (sum float64) {
			from, to := values[d.from], values[d.to]
			if from == nil && d.from == d.to && d.u == 0 {
				return pooled
			}
			for step, x := range series[d.from] {
				if y, ok := series[d.to][step+int(d.u)]; ok {
					sum += (x - stat.Mean(from, nil)) * (y - stat.Mean(to, nil)) / math.Sqrt(float64(len(from)*len(to)))
				}
			}
			return sum
		})
	}
}

func TestEmpiricalServesGoroutinesAtOnce(t *testing.T) {
	train := kerneltest.Stations(5, 60)
	points := grid(train, 0, 30)
	shared, want := mustBuild(t, `kernel = "empirical"`, train), mustBuild(t, `kernel = "empirical"`, train).Matrix(points, points)
	var readers sync.WaitGroup
	for range 4 {
		readers.Go(func() { wantEqual(t, "shared", shared.Matrix(points, points), want, 0) })
	}
	readers.Wait()
}

func TestEmpiricalSumsLagsThatItCannotKeep(t *testing.T) {
	const lag = 9 // 2,000 stations keep 8 lags
	many := kerneltest.Stations(2000, 20)
	few := many.Filter(func(i int) bool { return many.Site[i] < 3 })
	few.Sites = [][]float64{many.Sites[0][:3], many.Sites[1][:3]}
	now, later := grid(few, 0, 1), grid(few, lag, lag+1)
	wantEqual(t, "a long lag", mustBuild(t, `kernel = "empirical"`, many).Matrix(now, later), mustBuild(t, `kernel = "empirical"`, few).Matrix(now, later), 0)
}

func TestPeriodStartsAtThePeakDespiteATrend(t *testing.T) {
	x := scatter(rng.New(1, rng.Samples, 0), 80, 1, 100).Axes
	for _, period := range []float64{4.3, 17, 60} {
		m := mustBuild(t, `kernel = "periodic"`, kerneltest.Rows(x, func(i int) float64 { return x[0][i]*x[0][i]/100 + math.Sin(2*math.Pi*x[0][i]/period) }))
		if start := m.Theta[2]; !approx.Abs(100/start, 100/period, 0.15) {
			t.Errorf("a period of %v starts at %v", period, start)
		}
	}
}

func TestRepeatedPartsStartApart(t *testing.T) {
	m := mustBuild(t, `kernel = "sum", parts = [{ kernel = "matern" }, { kernel = "matern" }]`, kerneltest.Stations(7, 40))
	if first, second := m.Kernel.Parameters()[1], m.Kernel.Parameters()[5]; second.Name != "part2_length_scale_east" || !(second.Start < first.Start) {
		t.Errorf("the parts start with %+v and %+v", first, second)
	}
}

func TestBadKernelSettingsAreNamed(t *testing.T) {
	small, long := kerneltest.Stations(3, 10), kerneltest.Stations(3, 10)
	long.To = 1 << 24
	for _, c := range []struct {
		keys, want string
		train      *data.Observations
	}{
		{`kernel = "gneiting", alpha = 1.5`, "alpha must be from 0 to 1", small},
		{`kernel = "gneiting", v = 0`, "v must not be 0", small},
		{`kernel = "periodic", period = [1, 2]`, "period has 2 numbers, but takes 3", small},
		{`kernel = "matern", smoothness = 0`, "smoothness must be above 0", small},
		{`kernel = "matern", axes = ["eats"]`, `"eats", which is no axis here; did you mean "east"?`, small},
		{`kernel = "matern", axes = ["east", "east"]`, "twice", small},
		{`kernel = "matern", axes = ["time", "east"]`, `must list "time" last`, small},
		{`kernel = "matern", axes = ["east", "time"], angle = 30`, "angle needs two space axes", small},
		{`kernel = "matern", axes = ["east", "north"], velocity = "fit"`, "both space and time", small},
		{`kernel = "matern", isotropic = true, angle = "fit"`, "no angle to fit", small},
		{`kernel = "matern", isotropic = true, length_scale = [1, 2, 3]`, "has 3 numbers, but takes 2", small},
		{`kernel = "gneiting", axes = ["east", "time"]`, "with the axes east, north and time", small},
		{`kernel = "neural-mixture", angle = "fit"`, "angle cannot be fitted", small},
		{`kernel = "empirical", angle = 30`, "neither axes nor angle", small},
		{`kernel = "spherical"`, "at most 3 axes", kerneltest.Rows([][]float64{{1}, {1}, {1}, {1}}, func(int) float64 { return 1 })},
		{`kernel = "deep", axes = ["time"]`, "needs a space axis", small},
		{`kernel = "additive", order = 2, variance = [1, 2, 3]`, "has 3 numbers, but takes 2", small},
		{`kernel = "sum"`, "parts must list two or more", small},
		{`kernel = "product", parts = [{ kernel = "matern" }, { kernel = "periodic", period = 0 }]`, "part 2 (periodic): period must be above 0", small},
		{`kernel = "empirical"`, "at most 2000 stations", kerneltest.Stations(2001, 1)},
		{`kernel = "empirical"`, "past the limit", long},
	} {
		if _, err := build(t, c.keys, c.train); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.keys, err, c.want)
		}
	}
}

func TestMixtureMatchesItsFormula(t *testing.T) {
	train := kerneltest.Stations(7, 40)
	m, scales := mustBuild(t, `kernel = "neural-mixture", hidden = 3, components = 2`, train).Perturbed(0.5, 1), models.ScalesOf(train)
	p, theta, radius := m.Points(30), m.Theta, scales.Extent[0]/2
	// warped returns a point's position, and its two log amplitudes.
	warped := func(i int) [4]float64 {
		east, north, nearest := p.Axes[0][i], p.Axes[1][i], math.Inf(1)
		for _, site := range train.Site {
			nearest = min(nearest, math.Hypot(east-train.Sites[0][site], north-train.Sites[1][site]))
		}
		var out [4]float64
		for unit := range slices.Chunk(theta[14:], 7) {
			value := math.Tanh((unit[0]*(east-scales.Centre[0])+unit[1]*(north-scales.Centre[1]))/radius + unit[2])
			floats.AddScaled(out[:], value*math.Exp(-nearest*nearest/(0.16*0.16*radius*radius)), unit[3:])
		}
		return [4]float64{east + radius*out[0], north + radius*out[1], out[2], out[3]}
	}
	want := mat.NewDense(p.Len(), p.Len(), nil)
	want.Apply(func(i, j int, _ float64) (sum float64) {
		from, to, u := warped(i), warped(j), p.Axes[2][j]-p.Axes[2][i]
		for c := range 2 {
			own := theta[7*c:]
			east, north := to[0]-from[0]-own[4]*u, to[1]-from[1]-own[5]*u
			r := math.Hypot(math.Hypot((east+own[6]*north)/own[1], north/own[2]), u/own[3])
			sum += own[0] * math.Exp(from[2+c]+to[2+c]-math.Pow(r, float64(c+1)))
		}
		return sum
	}, want)
	wantEqual(t, "the mixture", m.Matrix(p, p), want, 1e-12)
}
