package models_test

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"
	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/rng"
	"github.com/covlab/covlab/models"
	"github.com/covlab/covlab/models/gp"
)

// variants are checked as well as every registered kernel's defaults.
var variants = []string{
	`kernel = "exponential", velocity = "fit"`,
	`kernel = "squared-exponential", velocity = "fit"`,
	`kernel = "matern", smoothness = 0.5`,
	`kernel = "matern", smoothness = 2.5, velocity = { start = [30, -10] }`,
	`kernel = "rational-quadratic", velocity = "fit"`,
	`kernel = "gneiting", v = { start = -70 }`,
	`kernel = "neural", hidden = 3, input_scale = "fit"`,
	`kernel = "neural-mixture", hidden = 0, components = 1`,
	`kernel = "sum", parts = [{ kernel = "gneiting" }, { kernel = "neural-mixture", hidden = 2 }, { kernel = "empirical" }]`,
	`kernel = "product", parts = [{ kernel = "neural", hidden = 2 }, { kernel = "sum", parts = [{ kernel = "matern" }, { kernel = "matern" }] }]`,
}

func specOf(t testing.TB, keys string) models.Spec {
	t.Helper()
	var file struct{ Model models.Spec }
	if _, err := toml.Decode("Model = {"+keys+"}", &file); err != nil {
		t.Fatal(err)
	}
	return file.Model
}

func everyKernel() []string {
	all := slices.Clone(variants)
	for _, d := range models.Definitions() {
		keys := `kernel = "` + d.Name + `"`
		if reflect.ValueOf(d.New()).Elem().FieldByName("Parts").IsValid() {
			keys += `, parts = [{ kernel = "exponential" }, { kernel = "periodic" }]`
		}
		all = append(all, keys)
	}
	return all
}

// gappyStations returns noise with gaps, at stations in a region 300 wide. The last station has no value.
func gappyStations(sites, steps int) *data.Observations {
	random := rng.New(1, rng.Samples, 0)
	o := &data.Observations{Sites: scatter(random, sites, 2, 300).Axes, Timed: true, To: steps}
	for step := range int32(steps) {
		for site := range int32(sites - 1) {
			if random.Float64() > 0.2 {
				o.Site, o.Step, o.Value = append(o.Site, site), append(o.Step, step), append(o.Value, 1+float64(site%3+1)*random.Normal())
			}
		}
	}
	return o
}

func plainRows(x [][]float64, value func(i int) float64) *data.Observations {
	o := &data.Observations{Sites: x, To: 1}
	for i := range x[0] {
		o.Site, o.Step, o.Value = append(o.Site, int32(i)), append(o.Step, 0), append(o.Value, value(i))
	}
	return o
}

func build(t testing.TB, keys string, train *data.Observations) (*models.Model, error) {
	set := &data.Set{Axes: []data.Axis{{Name: "east"}, {Name: "north"}, {Name: "time"}}[:train.Dims()]}
	return models.New(specOf(t, keys).Builder, models.Fixed(0), models.NewContext(set, train, rng.New(1, rng.Weights, 0)))
}

func mustBuild(t testing.TB, keys string, train *data.Observations) *models.Model {
	t.Helper()
	m, err := build(t, keys, train)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// shaken returns the model with its free values moved at random.
func shaken(m *models.Model, sd float64, seed int64) *models.Model {
	m, x, random := m.Clone(), m.Free(), rng.New(seed, rng.Restart, 0)
	for i := range x {
		x[i] += sd * random.Normal()
	}
	m.SetFree(x)
	return m
}

// probes returns n points, with repeats of sites and times, and new sites for a kernel that takes them.
func probes(m *models.Model, train *data.Observations, n int) data.Points {
	random := rng.New(2, rng.Samples, 0)
	p := data.Points{Axes: make([][]float64, train.Dims()), Timed: train.Timed}
	for i := range n {
		site, offset := random.IntN(train.SiteCount()), 0.0
		p.Site = append(p.Site, int32(site))
		if m.Traits.NewSites && i%4 == 3 {
			p.Site[i], offset = data.NewSite, 40*random.Float64()
		}
		for a, axis := range train.Sites {
			p.Axes[a] = append(p.Axes[a], axis[site]+offset)
		}
		if train.Timed {
			p.Axes[2] = append(p.Axes[2], float64(20+random.IntN(1+n/5)))
		}
	}
	return p
}

func matrixOf(m *models.Model, rows, cols data.Points) *mat.Dense {
	k := mat.NewDense(rows.Len(), cols.Len(), nil)
	m.Kernel.Eval(k, m.Theta(), rows, cols, dirtyScratch())
	return k
}

// dirtyScratch shows up a kernel that reads working memory before it writes it.
func dirtyScratch() *models.Scratch {
	s := new(models.Scratch)
	floats.AddConst(math.NaN(), s.Floats(4096))
	s.Reset()
	return s
}

func wantEqual(t *testing.T, what string, got, want mat.Matrix, tolerance float64) {
	t.Helper()
	var difference mat.Dense
	difference.Sub(got, want)
	if gap, size := mat.Norm(&difference, 2), mat.Norm(want, 2); !(gap <= tolerance*size) {
		t.Errorf("%s: off by %g in %g", what, gap, size)
	}
}

func TestConformance(t *testing.T) {
	stations := gappyStations(7, 40)
	rows := plainRows(scatter(rng.New(1, rng.Samples, 0), 12, 2, 100).Axes, func(i int) float64 { return float64(i%5) - 2 })
	for _, keys := range everyKernel() {
		t.Run(keys, func(t *testing.T) {
			checkSettingsRoundTrip(t, specOf(t, keys))
			checkKernel(t, mustBuild(t, keys, stations), stations)
			if m, err := build(t, keys, rows); err == nil {
				checkKernel(t, m, rows)
			} else if !strings.Contains(err.Error(), "needs station data") {
				t.Errorf("plain regression: %v", err)
			}
		})
	}
}

func checkKernel(t *testing.T, start *models.Model, train *data.Observations) {
	names := map[string]bool{}
	for _, p := range start.Parameters {
		if names[p.Name] {
			t.Errorf("two parameters are named %s", p.Name)
		}
		names[p.Name] = p.Name != ""
	}
	m, points := shaken(start, 0.3, 1), probes(start, train, 21)
	checkGradient(t, m, points.Slice(0, 13), points.Slice(4, 21))
	checkLargeAgainstSingle(t, m, train)
	if m.Traits.Definite {
		for seed := range int64(4) {
			checkDefinite(t, shaken(start, float64(seed), seed), probes(start, train, 50))
		}
	}
	if m.Traits.Stationary && train.Timed {
		later := probes(start, train, 21)
		floats.AddConst(1e6, later.Axes[2])
		wantEqual(t, "a million steps later", matrixOf(m, later, later), matrixOf(m, points, points), 1e-12)
	}
}

func checkSettingsRoundTrip(t *testing.T, spec models.Spec) {
	var again models.Spec
	text, err := toml.Marshal(spec.Setting())
	if err == nil {
		err = toml.Unmarshal(text, &again)
	}
	if err != nil || !reflect.DeepEqual(again.Setting(), spec.Setting()) {
		t.Errorf("the settings %v came back as %v, with error %v", spec.Setting(), again.Builder, err)
	}
}

// checkGradient covers the pullback and any penalty. The rows and columns share points, so zero lags are among them.
func checkGradient(t *testing.T, m *models.Model, rows, cols data.Points) {
	x := m.Free()
	if len(x) == 0 {
		return
	}
	weights, random := mat.NewDense(rows.Len(), cols.Len(), nil), rng.New(3, rng.Samples, 0)
	weights.Apply(func(_, _ int, _ float64) float64 { return random.Normal() }, weights)
	loss := func(m *models.Model, grad []float64) float64 {
		var weighted mat.Dense
		k := mat.NewDense(rows.Len(), cols.Len(), nil)
		pullback := m.Kernel.Eval(k, m.Theta(), rows, cols, dirtyScratch())
		weighted.MulElem(k, weights)
		pullback(grad, mat.DenseCopyOf(weights))
		if prior, ok := m.Kernel.(models.Penalised); ok {
			return mat.Sum(&weighted) + prior.Penalty(grad, m.Theta())
		}
		return mat.Sum(&weighted)
	}
	// The gradient starts at 1, since a pullback must add to it.
	full, got, trial := slices.Repeat([]float64{1}, len(m.Values)), make([]float64, len(x)), m.Clone()
	loss(m, full[:len(full)-1])
	floats.AddConst(-1, full)
	m.FreeGradient(got, full)
	want := fd.Gradient(nil, func(x []float64) float64 {
		trial.SetFree(x)
		return loss(trial, full[:len(full)-1])
	}, x, &fd.Settings{Formula: fd.Central, Step: 1e-6})
	for i := range want {
		if !(math.Abs(got[i]-want[i]) <= 1e-6*math.Abs(want[i])+1e-8*(1+floats.Norm(want, 2))) {
			t.Errorf("free parameter %d has the derivative %v, want %v", i, got[i], want[i])
		}
	}
}

// checkLargeAgainstSingle compares a matrix that spans several tiles with entries evaluated one at a time.
func checkLargeAgainstSingle(t *testing.T, m *models.Model, train *data.Observations) {
	points := probes(m, train, 270)
	rows := points.Slice(100, 141)
	whole, tiled := matrixOf(m, rows, points), mat.NewDense(rows.Len(), points.Len(), nil)
	m.Cross(tiled, rows, points)
	wantEqual(t, "tiles", tiled, whole, 1e-12)
	single := mat.DenseCopyOf(whole)
	for j := 0; j < points.Len(); j += 2 {
		i := j % rows.Len()
		single.Set(i, j, matrixOf(m, rows.Slice(i, i+1), points.Slice(j, j+1)).At(0, 0))
	}
	wantEqual(t, "single entries", whole, single, 1e-12)
}

func checkDefinite(t *testing.T, m *models.Model, points data.Points) {
	k := matrixOf(m, points, points)
	wantEqual(t, "transpose", k.T(), k, 1e-13)
	var eigen mat.EigenSym
	if !eigen.Factorize(mat.NewSymDense(points.Len(), k.RawMatrix().Data), false) {
		t.Fatal("no eigenvalues")
	}
	if values := eigen.Values(nil); !(values[0] >= -1e-12*slices.Max(values)) || slices.Max(values) <= 0 {
		t.Errorf("the eigenvalues run from %g to %g", values[0], slices.Max(values))
	}
}

func BenchmarkKernels(b *testing.B) {
	stations := gappyStations(12, 400)
	for _, keys := range everyKernel()[len(variants):] {
		m := mustBuild(b, keys, stations)
		points, grad := gp.Grid(stations, 0, 8), make([]float64, len(m.Values))
		b.Run(specOf(b, keys).Definition.Name, func(b *testing.B) {
			var s models.Scratch
			for b.Loop() {
				s.Reset()
				k := s.Matrix(points.Len(), points.Len())
				m.CovariancePullback(k, points, &s)(grad, k)
			}
		})
	}
}
