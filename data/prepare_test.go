package data

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/covlab/covlab/internal/approx"
	"github.com/covlab/covlab/internal/rng"
)

var windTable = sync.OnceValues(func() (*Table, error) { return Read(Source{Builtin: "irish-wind"}, "") })

func wind(t testing.TB, change func(*Preparation)) *Set {
	t.Helper()
	table, err := windTable()
	if err != nil {
		t.Fatal(err)
	}
	p := DefaultPreparation()
	p.Exclude = Words{"ROS"}
	change(&p)
	set, err := Prepare(table, p)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func horrell(p *Preparation) {
	p.Transform, p.Season, p.SeasonBy, p.Coordinates, p.TestShare = "sqrt", "polynomial", "pooled", "degrees", 0
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !approx.Abs(got, want, tolerance) {
		t.Fatalf("%s = %v, want %v", what, got, want)
	}
}

func TestFirstDayMatchesSciPy(t *testing.T) {
	var reference struct {
		Wind struct {
			FirstDay map[string]float64 `json:"first_day"`
		}
	}
	text, err := os.ReadFile("../testdata/likelihood.json")
	if err == nil {
		err = json.Unmarshal(text, &reference)
	}
	if err != nil {
		t.Fatal(err)
	}
	set := wind(t, horrell)
	if set.All.Len() != 72314 || set.Test != set.Train {
		t.Fatalf("%d values, and a split: %v", set.All.Len(), set.Test != set.Train)
	}
	for site, name := range set.Names {
		near(t, name, set.All.Value[site], reference.Wind.FirstDay[name], 1e-11)
	}
}

// simulated writes three stations' seasonal values over some days, with gaps, in long and wide form.
func simulated(days int, change func(site, step int, value float64) float64) (long, wide, sites string) {
	sites, long, wide = "station,lat,lon\nA,50,0\nB,51,1\nC,50.5,2\n", "station,date,v\n", "date,A,B,C\n"
	random := rng.New(1, rng.Samples, 0)
	var l, w strings.Builder
	for step := range days {
		date := time.Date(2011, 1, 1+step, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
		w.WriteString(date)
		for site := range 3 {
			value := change(site, step, 20+float64(site)+4*math.Sin(float64(step)/58)+random.Normal())
			if w.WriteString(","); random.IntN(10) > 0 && !math.IsNaN(value) {
				fmt.Fprintf(&l, "%c,%s,%v\n", 'A'+site, date, value)
				fmt.Fprint(&w, value)
			}
		}
		w.WriteString("\n")
	}
	return long + l.String(), wide + w.String(), sites
}

func unchanged(_, _ int, value float64) float64 { return value }

var options = []string{
	"", "exclude = 'B'", "transform = 'log'\nscaling = 'mean'", "transform = 'sqrt'\nmultiply = 0.5\nseason = 'polynomial'",
	"season = 'harmonic'\nscaling = 'none'", "season = 'calendar-day'\ncalendar = 'noleap'", "season = 'harmonic'\nseason_period = 7",
	"coordinates = 'degrees'", "coordinates = 'equirectangular'\ntest_from = 2012-06-01",
}

// restore undoes the preparation of a normal prediction at point i.
func restore(set *Set, at Points, i int, mean, sd float64) Estimate {
	n, err := set.All.Pipeline.Invert(at.Slice(i, i+1), Normals{Mean: []float64{mean}, SD: []float64{sd}})
	if err != nil {
		panic(err)
	}
	return n.At(0).Estimate()
}

func TestWideAndLongAgreeAndRestoreUndoesPreparation(t *testing.T) {
	long, wide, sites := simulated(800, unchanged)
	digests := map[string]bool{}
	for _, option := range options {
		set := mustLoad(t, long, sites, option)
		if mustLoad(t, wide, sites, option).Digest != set.Digest || digests[set.Digest] {
			t.Errorf("%s: the forms differ, or the option changes nothing", option)
		}
		digests[set.Digest] = true
		points := set.All.Points()
		for i, value := range set.All.Value {
			near(t, option, restore(set, points, i, value, 0).Mean, set.Original(i), 1e-10)
		}
	}
}

func TestTestValuesDoNotReachTraining(t *testing.T) {
	long, _, sites := simulated(800, unchanged)
	other, _, _ := simulated(800, func(_, step int, value float64) float64 { return value + float64(50*(step/600)) })
	for _, option := range options {
		a, b := mustLoad(t, long, sites, option), mustLoad(t, other, sites, option)
		if !slices.Equal(a.Train.Value, b.Train.Value) || a.Digest == b.Digest {
			t.Errorf("%s: training values changed, or the digest did not", option)
		}
	}
}

func TestValuesTimes100(t *testing.T) {
	long, _, sites := simulated(100, unchanged)
	larger, _, _ := simulated(100, func(_, _ int, value float64) float64 { return 100 * value })
	for _, option := range []string{"", "transform = 'sqrt'", "transform = 'log'"} {
		a, b := mustLoad(t, long, sites, option), mustLoad(t, larger, sites, option)
		if !approx.Slices(a.All.Value, b.All.Value, 1e-11) {
			t.Errorf("%s: the prepared values differ", option)
		}
		small, large := restore(a, a.All.Points(), 0, 0.3, 0.5), restore(b, b.All.Points(), 0, 0.3, 0.5)
		near(t, "mean", large.Mean, 100*small.Mean, 1e-8)
		near(t, "sd", large.SD, 100*small.SD, 1e-8)
	}
}

func TestRestoredMomentsMatchQuadrature(t *testing.T) {
	long, _, sites := simulated(100, unchanged)
	for _, option := range []string{"", "transform = 'sqrt'\nmultiply = 3", "transform = 'log'"} {
		set := mustLoad(t, long, sites, option)
		at := set.All.Points()
		back := func(z float64) float64 { return restore(set, at, 0, 0.4+3*z, math.NaN()).Mean }
		var values, weights []float64
		for z := -9.0; z <= 9; z += 0.125 {
			values, weights = append(values, back(z)), append(weights, math.Exp(-z*z/2))
		}
		mean, sd := stat.PopMeanStdDev(values, weights)
		got := restore(set, at, 0, 0.4, 3)
		near(t, "mean", got.Mean, mean, 1e-9)
		near(t, "sd", got.SD, sd, 1e-9)
		near(t, "low", got.Low, back(distuv.UnitNormal.Quantile(0.025)), 1e-9)
		near(t, "high", got.High, back(distuv.UnitNormal.Quantile(0.975)), 1e-9)
	}
}

func TestTwoStationsGiveANewSiteTheirCommonLevel(t *testing.T) {
	text := "station,t,x,y,v\n"
	for step := range 6 { // means 10 and 16, and sd 4 at both
		text += fmt.Sprintf("A,%d,0,0,%d\nB,%[1]d,1,0,%[3]d\n", step, 6+8*(step%2), 12+8*(step%2))
	}
	set := mustLoad(t, text, "", "test_share = 0")
	got := restore(set, Points{Axes: [][]float64{{5}, {5}, {0}}, Timed: true}, 0, 0.5, 1)
	if !approx.Abs(got.Mean, 15, 1) || !(got.SD > 5 && got.SD < 15) { // 5 would take the two levels as all that there are
		t.Errorf("got %+v", got)
	}
}

func TestHarmonicSeasonMatchesLeastSquares(t *testing.T) {
	long, _, sites := simulated(800, unchanged)
	set := mustLoad(t, long, sites, "season = 'harmonic'\nseason_by = 'pooled'\nseason_harmonics = 2\nscaling = 'none'")
	n := set.Train.Len()
	design := mat.NewDense(n, 5, nil)
	for i, step := range set.Train.Step {
		angle := 2 * math.Pi * float64(time.Date(2011, 1, 1+int(step), 0, 0, 0, 0, time.UTC).YearDay()) / 365.25
		design.SetRow(i, []float64{1, math.Sin(angle), math.Cos(angle), math.Sin(2 * angle), math.Cos(2 * angle)})
	}
	var weights, fitted mat.VecDense
	if err := weights.SolveVec(design, mat.NewVecDense(n, set.original.Values[:n])); err != nil {
		t.Fatal(err)
	}
	fitted.MulVec(design, &weights)
	for i, value := range set.Train.Value {
		near(t, "residual", value, set.Original(i)-fitted.AtVec(i), 1e-10)
	}
}

func TestCalendarMeansBridgeEmptyDays(t *testing.T) {
	s := &Season{Mean: []float64{0, 2, 0, 0, 8}, Fitted: make([]float64, 5)}
	if s.interpolate([]float64{0, 1, 0, 0, 3}); !approx.Slices(s.Fitted, []float64{5, 2, 4, 6, 8}, 1e-14) {
		t.Error(s.Fitted)
	}
}

func TestProjectedDistances(t *testing.T) {
	for _, c := range []struct {
		a, b, kind      string
		want, tolerance float64
	}{
		{"0,179.5", "0,-179.5", "degrees", 1, 1e-12},
		{"0,179.5", "0,-179.5", "km", 111.3195, 1e-3}, // a degree of the WGS84 equator
		{"0,359.5", "0,0.5", "equirectangular", 111.3195, 1e-3},
		{"44.5,7", "45.5,7", "equirectangular", 111.1318, 1e-3},                                          // a degree of the meridian at 45
		{"37°57'3.7203\"S,144°25'29.5244\"E", "37°39'10.1561\"S,143°55'35.3839\"E", "km", 54.9723, 1e-3}, // Flinders Peak to Buninyong
	} {
		set := mustLoad(t, fmt.Sprintf("t,lat,lon,v\n1,%s,1\n1,%s,2\n", c.a, c.b), "", "test_share = 0\ncoordinates = '"+c.kind+"'")
		east, north := set.All.Sites[0], set.All.Sites[1]
		near(t, c.a+" in "+c.kind, math.Hypot(east[0]-east[1], north[0]-north[1]), c.want, c.tolerance)
	}
}

func TestFarOriginsChangeNothing(t *testing.T) {
	file := func(origin, epoch int) string {
		text := "station,time,x,y,v\n"
		for k := range 24 {
			text += fmt.Sprintf("%c,%d,%d.5,%d,%d\n", 'A'+k%2, epoch+k/2*3600, origin+k%2*700, origin+k%2*40, k*k%7)
		}
		return text
	}
	if mustLoad(t, file(0, 0), "", "").Digest != mustLoad(t, file(5_000_000, 1_546_300_800), "", "").Digest {
		t.Error("the digests differ")
	}
}

func TestRandomSplitIgnoresRowOrder(t *testing.T) {
	text := "a,b,v\n"
	for k := range 40 {
		text += fmt.Sprintf("%d,%d,%d\n", k%5, k%3, k*k%17)
	}
	lines := strings.Split(strings.TrimSpace(text), "\n")
	slices.Reverse(lines[1:])
	reversed := strings.Join(lines, "\n")
	const inputs = "inputs = ['a', 'b']\n"
	set := mustLoad(t, text, "", inputs)
	if set.Digest != mustLoad(t, reversed, "", inputs).Digest || set.Digest == mustLoad(t, text, "", inputs+"split_seed = 2").Digest {
		t.Error("the split depends on the order, or not on the seed")
	}
	mean, sd := stat.PopMeanStdDev(set.Train.Value, nil)
	near(t, "training mean", mean, 0, 1e-12)
	near(t, "training sd", sd, 1, 1e-12)
	if set.Train.Len() != 29 || set.Test.Len() != 11 || slices.Max(set.All.Sites[0]) != 4 {
		t.Errorf("%d and %d rows, with inputs %v", set.Train.Len(), set.Test.Len(), set.All.Sites)
	}
}

func BenchmarkPrepare(b *testing.B) {
	for b.Loop() {
		wind(b, horrell)
	}
}
