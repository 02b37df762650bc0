package experiments

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/approx"
	"github.com/covlab/covlab/internal/fixture"
	"github.com/covlab/covlab/models/gp"
)

// answerIn writes an experiment, its data and its points to a folder, and returns a function that predicts.
func answerIn(t testing.TB, experiment, observations, points string, samples int) func() *Answer {
	dir := t.TempDir()
	for name, text := range map[string]string{"e.toml": experiment, "data.csv": observations, "points.csv": points} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return func() *Answer {
		e, err := Load(filepath.Join(dir, "e.toml"))
		if err != nil {
			t.Fatal(err)
		}
		query, err := e.Query("", Question{At: filepath.Join(dir, "points.csv"), Samples: samples})
		if err != nil {
			t.Fatal(err)
		}
		answer, err := query.Answer(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		return answer
	}
}

// threeLevels holds three stations of very different size, times a factor.
func threeLevels(factor float64) string {
	random, lines := rand.New(rand.NewPCG(1, 1)), []string{"station,x,y,time,value"}
	for step := range 20 {
		for site := range 3 {
			lines = append(lines, fmt.Sprintf("s%d,%d,0,%d,%v", site, site, step, factor*math.Exp(0.4*float64(site)+0.2*random.NormFloat64())))
		}
	}
	return strings.Join(lines, "\n")
}

const (
	logExperiment = "[data]\nfile = 'data.csv'\ntransform = 'log'\n[[model]]\nkernel = 'exponential'\nfit = 'none'\n"
	oldAndNewSite = "station,x,y,time\ns1,,,21\nnew,0.5,0.5,10\n"
)

func TestSamplesAgreeWithEstimatesInOwnUnits(t *testing.T) {
	answer := answerIn(t, logExperiment, threeLevels(1), oldAndNewSite, maxSamples)()
	for i, e := range answer.Estimates {
		var values []float64
		inside := 0.0
		for _, draw := range answer.Draws {
			values = append(values, draw[i])
			if draw[i] >= e.Low && draw[i] <= e.High {
				inside += 1.0 / maxSamples
			}
		}
		if mean, sd := stat.MeanStdDev(values, nil); !approx.Rel(mean, e.Mean, 0.015) || !approx.Rel(sd, e.SD, 0.04) || !approx.Abs(inside, 0.95, 0.01) {
			t.Errorf("point %d: samples have mean %v and sd %v, with %v inside %+v", i, mean, sd, inside, e)
		}
	}
}

func TestTheLibraryHasTheCommandsDefaults(t *testing.T) {
	var x [][]float64
	var y []float64
	text, random := "a,y", rand.New(rand.NewPCG(1, 1))
	for range 80 {
		at := 10 * random.Float64()
		x, y = append(x, []float64{at}), append(y, 900+70*math.Sin(at)+5*random.NormFloat64())
		text += fmt.Sprint("\n", at, ",", y[len(y)-1])
	}
	fitted := fixture.Must(gp.Fit(t.Context(), fixture.Must(data.FromRows(x, y)), gp.Settings{Model: gp.Keys{"kernel": "matern"}}))
	got := fixture.Must(fitted.Predict(t.Context(), [][]float64{{11}}))[0]
	want := answerIn(t, "data = { file = 'data.csv', inputs = ['a'] }\nmodel = [{ kernel = 'matern' }]", text, "a\n11", 0)().Estimates[0]
	if !approx.Rel(got.Mean, want.Mean, 1e-6) || !approx.Rel(got.SD, want.SD, 1e-6) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestPredictionsScaleWithTheData(t *testing.T) {
	plain := strings.Replace(logExperiment, "'log'", "'none'", 1)
	small, large := answerIn(t, plain, threeLevels(1), oldAndNewSite, 0)(), answerIn(t, plain, threeLevels(100), oldAndNewSite, 0)()
	for i, e := range small.Estimates {
		if got := large.Estimates[i]; !(math.Abs(got.Mean-100*e.Mean)+math.Abs(got.SD-100*e.SD) < 1e-9) {
			t.Errorf("point %d: %+v is not 100 times %+v", i, got, e)
		}
	}
}

func BenchmarkFitAndPredict(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 1))
	rows := func(n int) string {
		lines := []string{"a,b,y"}
		for range n {
			x, y := 5*random.Float64(), 5*random.Float64()
			lines = append(lines, fmt.Sprint(x, ",", y, ",", math.Sin(2*x)*math.Cos(y)+0.2*random.NormFloat64()))
		}
		return strings.Join(lines, "\n")
	}
	for _, n := range []int{200, 4000, 40000} {
		b.Run(fmt.Sprint("rows=", n), func(b *testing.B) {
			answer := answerIn(b, "[data]\nfile = 'data.csv'\ninputs = ['a', 'b']\nvalue = 'y'\n[[model]]\nkernel = 'matern'\n", rows(n), rows(1000), 0)
			for b.Loop() {
				answer()
			}
		})
	}
}
