package main

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/covlab/covlab/result"
)

// large fits and predicts a rough field from ever more scattered points, at a tenth as many targets, on two cores.
func large(b bench, _ []string) ([][]string, error) {
	const experiment = `data = { file = "field.csv", inputs = ["east", "north"], value = "value", split = "split" }
eval.metrics = ["rmse", "coverage95"]
model = [{ kernel = "exponential", angle = "fit" }]`
	rows := [][]string{{"points", "targets", "seconds", "times the last", "of which fitting", "MB", "rmse", "coverage95"}}
	last := 0.0
	for _, n := range []int{100_000, 1_000_000} {
		if err := b.writeField(n, n/10); err != nil {
			return nil, err
		}
		best, fitting := usage{seconds: math.Inf(1)}, 0.0
		for range min(*repeats, 2) {
			u, err := b.fresh(2, experiment)
			fit, _, timesErr := b.workSeconds()
			if err := errors.Join(err, timesErr); err != nil {
				return nil, err
			}
			if u.seconds < best.seconds {
				best, fitting = u, fit
			}
		}
		scores, err := b.scores()
		if err != nil {
			return nil, err
		}
		ratio := ""
		if last > 0 {
			ratio = figure(best.seconds / last)
		}
		rows = append(rows, []string{
			fmt.Sprint(n), fmt.Sprint(n / 10), figure(best.seconds), ratio, figure(fitting), figure(best.megabytes),
			figure(scores["rmse"].Value), figure(scores["coverage95"].Value),
		})
		last = best.seconds
	}
	return rows, nil
}

// scores returns those of the first run in out.
func (b bench) scores() (map[string]result.Score, error) {
	file, err := os.Open(filepath.Join(b.dir, "out", result.FileName))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	results, err := result.Read(file)
	if err != nil {
		return nil, err
	}
	return results.Runs[0].Scores, nil
}

// writeField writes field.csv: one field on the unit square at random points, with noise of sd 0.1. Its waves have the spectrum
// of a streaked exponential kernel, and are drawn evenly in log frequency and weighted, so that every scale has some.
func (b bench) writeField(points, targets int) error {
	const waves, lowest, highest, length, streak = 300, 1, 30_000, 0.05, 3
	random := rand.New(rand.NewPCG(3, 0))
	var east, north, height, phase [waves]float64
	for w := range waves {
		frequency := lowest * math.Pow(highest/lowest, (float64(w)+0.5)/waves)
		sin, cos := math.Sincos(2 * math.Pi * random.Float64())
		along, across, u := frequency*cos/streak, frequency*sin, frequency*length
		east[w], north[w], phase[w] = (along+across)/math.Sqrt2, (along-across)/math.Sqrt2, 2*math.Pi*random.Float64()
		height[w] = math.Sqrt(2 * math.Log(highest/lowest) / waves * u * u / math.Pow(1+u*u, 1.5))
	}
	text := []byte("east,north,value,split\n")
	for i := range points + targets {
		x, y, value, part := random.Float64(), random.Float64(), random.NormFloat64()/10, "train"
		for w := range waves {
			value += height[w] * math.Cos(east[w]*x+north[w]*y+phase[w])
		}
		if i >= points {
			part = "test"
		}
		text = fmt.Appendf(text, "%.8f,%.8f,%.5f,%s\n", x, y, value, part)
	}
	return b.write("field.csv", string(text))
}
