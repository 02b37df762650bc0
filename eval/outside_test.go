package eval

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/covlab/covlab/data"
)

func writeLines(t *testing.T, name string, lines []string) string {
	path := filepath.Join(t.TempDir(), name)
	succeed(t, os.WriteFile(path, []byte(strings.Join(lines, "\n")), 0o666))
	return path
}

// throughFile writes a set's observations as a user would have them, and reads and prepares them again.
func throughFile(t *testing.T, set *data.Set) *data.Set {
	all, source, lines := set.All, data.DefaultSource(), []string{"station,time,y,x,value"}
	if !all.Timed {
		lines[0], source.Inputs, source.Value = "x,value", data.Words{"x"}, "value"
	}
	for i, site := range all.Site {
		line := fmt.Sprint(all.Sites[0][site], ",", all.Value[i])
		if all.Timed {
			line = fmt.Sprint(set.Names[site], ",", all.Step[i], ",", all.Sites[1][site], ",", line)
		}
		lines = append(lines, line)
	}
	source.File = writeLines(t, "observations.csv", lines)
	return surely(data.Prepare(surely(data.Read(source, "")), data.DefaultPreparation()))
}

func TestOwnPredictionsReadBackGiveTheSameScores(t *testing.T) {
	for _, made := range []*data.Set{gappyStations(1, 5, 80, 0.2), scatteredRows(40)} {
		set := throughFile(t, made)
		task, splits := heldTask(set, unitExponential), SplitsOf(set, DefaultSettings())
		file := func(targets []int, p Prediction) string {
			var lines []string
			for k, i := range slices.Backward(targets) {
				lines = append(lines, fmt.Sprint(strings.Join(set.Label(i), ","), ",", p.Mean[k], ",", p.SD[k]))
			}
			return writeLines(t, "predictions.csv", slices.Insert(lines, 0, strings.Join(set.LabelNames(), ",")+",mean,sd"))
		}
		forecasts := surely(forecast(t.Context(), task, surely(forecastTargets(set, task.Settings))))
		leftOut := surely(surely(newFolds(set, task.Settings)).predict(t.Context(), task))
		outside := surely(ReadOutside(set, task.Settings, file(splits.Forecasts, forecasts), file(splits.LeftOut, leftOut)))
		for _, metric := range []string{"rmse", "cv_rmse"} {
			protocol, _ := ProtocolOf(metric)
			got, want := surely(outside.Score(t.Context(), protocol)), surely(protocol.Score(t.Context(), task))
			if got.Notes, want.Notes = nil, nil; len(got.Scores) < 10 || !reflect.DeepEqual(got, want) {
				t.Errorf("%s read back is %v, want %v", metric, got.Scores[metric], want.Scores[metric])
			}
		}
	}
}
