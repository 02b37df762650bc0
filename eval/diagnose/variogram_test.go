package diagnose

import (
	"math"
	"slices"
	"testing"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/approx"
	"github.com/covlab/covlab/internal/fixture"
	"github.com/covlab/covlab/models/gp"
	"github.com/covlab/covlab/result"
)

// overAllPairs computes a variogram from its definition, with bearings as angles.
func overAllPairs(o *data.Observations, v result.Variogram, width float64) (semivariances []float64) {
	var squares, pairs [distanceBins + 1]float64
	axes := o.Points().Axes
	for i := range o.Value {
		for j := range o.Value {
			east, north, lag := axes[0][j]-axes[0][i], axes[1][j]-axes[1][i], int(o.Step[j]-o.Step[i])
			k := int(math.Ceil(math.Hypot(east, north) / width))
			counts := lag == v.TimeLag && i != j
			switch v.Along {
			case result.InTime:
				k, counts = lag, o.Site[i] == o.Site[j] && lag > 0
			case result.OneDirection:
				counts = counts && math.Abs(math.Remainder(math.Atan2(east, north)*180/math.Pi-float64(v.Bearing), 180)) < 22.5
			case result.AllDirections:
			}
			if counts && k <= distanceBins {
				difference := o.Value[i] - o.Value[j]
				squares[k], pairs[k] = squares[k]+difference*difference, pairs[k]+1
			}
		}
	}
	for k, n := range pairs {
		if n > 0 {
			semivariances = append(semivariances, squares[k]/n/2)
		}
	}
	return semivariances
}

func TestSampleVariogramsEqualTheirDefinition(t *testing.T) {
	for count, o := range map[int]*data.Observations{8: fixture.WithGaps(fixture.WhiteNoise(1, 2, 9, 20), 0.2), 5: fixture.WhiteNoise(2, 2, 90, 0)} {
		all := SampleVariograms(o)
		if len(all) != count {
			t.Fatalf("there are %d variograms, want %d", len(all), count)
		}
		for _, v := range all {
			if want := overAllPairs(o, v, newCloud(o.Sites[0], o.Sites[1]).cutoff/distanceBins); !approx.Slices(v.Sample, want, 1e-10) {
				t.Errorf("%s, bearing %d, time lag %d: got %v, want %v", v.Along, v.Bearing, v.TimeLag, v.Sample, want)
			}
		}
	}
}

func detailsOf(t *testing.T, set *data.Set, keys string) *result.Details {
	return new(Detailer).Details(set, fixture.Must(gp.Fit(t.Context(), set.Train, gp.Settings{Model: fixture.Keys(keys)})), new(result.Run))
}

func TestAModelsCurveIsItsVariogram(t *testing.T) {
	set := fixture.Set(t.TempDir(), fixture.WhiteNoise(1, 2, 9, 20), data.DefaultPreparation())
	for _, v := range detailsOf(t, set, `kernel = "exponential", fit = "none", variance = 2, length_scale = [0.5, 3, 4], nugget = 0.25`).Variograms[3:] {
		sin, cos := math.Sincos(float64(v.Bearing) * math.Pi / 180)
		var want []float64
		for _, lag := range v.Model.X {
			r := lag * math.Hypot(sin/0.5, cos/3)
			if v.Along == result.InTime {
				r = lag / 4
			}
			want = append(want, 0.25+2*(1-math.Exp(-r)))
		}
		if len(want) < 10 || !approx.Slices(v.Model.Y, want, 1e-9) {
			t.Errorf("%s, bearing %d: got %v, want %v", v.Along, v.Bearing, v.Model.Y, want)
		}
	}
}

func TestTheTrendAndTheFitAreInTheDataUnits(t *testing.T) {
	var x [][]float64
	var y []float64
	for i := range 41 {
		x, y = append(x, []float64{float64(i)}), append(y, 500+30*float64(i-20))
	}
	p := data.DefaultPreparation()
	p.TestShare = 0
	details := detailsOf(t, fixture.Set(t.TempDir(), fixture.Must(data.FromRows(x, y)), p), `kernel = "exponential", fit = "none", mean = "linear"`)
	if got := []float64{details.Trend[0].Value, details.Trend[1].Value}; !approx.Slices(got, []float64{500, 30}, 1e-9) {
		t.Errorf("the coefficients are %v", got)
	}
	line := slices.Clone(details.Fit.Inputs[0].Values())
	for i := range line {
		line[i] = 500 + 30*(line[i]-20)
	}
	if got := details.Fit.Mean.Values(); len(got) < 100 || !slices.EqualFunc(got, line, func(a, b float64) bool { return approx.Abs(a, b, 0.03) }) {
		t.Errorf("the curve is %v", got)
	}
}
