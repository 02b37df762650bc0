package starter

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/covlab/covlab/experiments"
	"github.com/covlab/covlab/internal/fixture"
	"github.com/covlab/covlab/internal/rng"
)

// madeUp gives a value from its step, a standard normal that is quick to change, and a slow one that is the station's own.
type madeUp func(step, quick, slow float64) float64

func draft(t *testing.T, seed int64, step time.Duration, value madeUp, overrides ...string) string {
	t.Helper()
	const stations, steps = 6, 1000
	quick, random, slow := fixture.Advected(seed, stations, steps, [2]float64{}), rng.New(seed, rng.Samples, 1), make([]float64, stations)
	text := []byte("station,time,x,y,height,value\n")
	for i, site := range quick.Site {
		slow[site] = 0.97*slow[site] + 0.243*random.Normal()
		when := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC).Add(step * time.Duration(quick.Step[i]))
		text = fmt.Appendf(text, "s%d,%s,%v,%v,%d,%v\n", site, when.Format(time.DateTime), quick.Sites[0][site], quick.Sites[1][site], site*site,
			value(float64(quick.Step[i]), quick.Value[i], slow[site]))
	}
	file := filepath.Join(t.TempDir(), "obs.csv")
	fixture.Must(0, os.WriteFile(file, text, 0o600))
	d := fixture.Must(New(Request{Files: []string{file}, Overrides: overrides}))
	fixture.Must(fixture.Must(experiments.File{Path: "e.toml", Text: []byte(d.Text)}.Decode()).Plan())
	return d.Text
}

func TestChoicesFollowTheTrainingData(t *testing.T) {
	const day = 24 * time.Hour
	yearly := func(step float64) float64 { return math.Cos(2 * math.Pi * step / 365.25) }
	for k, c := range []struct {
		step  time.Duration
		value madeUp
		want  string // of the lines that a choice adds
	}{
		{day, func(_, quick, _ float64) float64 { return 50 + quick }, ""},
		{day, func(_, quick, _ float64) float64 { return math.Exp(quick) - 1 }, ""},
		{day, func(_, quick, _ float64) float64 { return math.Exp(quick) }, `transform = "log"`},
		{day, func(_, quick, _ float64) float64 { return math.Pow(max(quick, 0), 2) }, `transform = "sqrt"`},
		{day, func(step, quick, _ float64) float64 { return quick + 3*yearly(step) }, `season = "harmonic"|season_harmonics = 1`},
		{day, func(step, quick, _ float64) float64 { return quick + 3*yearly(step) + yearly(2*step) }, `season = "harmonic"|season_harmonics = 2`},
		{time.Hour, func(step, quick, _ float64) float64 { return quick + 2*math.Sin(step*math.Pi/12) }, `season = "harmonic"|season_harmonics = 1|season_period = 24`},
		{day, func(_, quick, slow float64) float64 { return quick + slow/2 }, `name = "slow-local"`},
		{day, func(step, quick, _ float64) float64 { // only the test period is skewed, or has a season
			return 9 + quick + math.Floor(step/750)*(math.Exp(2*quick)+5*yearly(step)+5)
		}, ""},
	} {
		var got []string
		for line := range strings.SplitSeq(draft(t, int64(k), c.step, c.value), "\n") {
			if strings.HasPrefix(line, "transform") || strings.HasPrefix(line, "season") || strings.HasPrefix(line, "name") {
				got = append(got, line)
			}
		}
		if strings.Join(got, "|") != c.want {
			t.Errorf("case %d: got %q, want %q", k, got, c.want)
		}
	}
}

func TestGivenSettingsStandAndCovariatesAreOffered(t *testing.T) {
	text := draft(t, 1, time.Hour, func(step, quick, _ float64) float64 { return math.Exp(quick + math.Sin(step*math.Pi/12)) }, "data.transform=none", "data.season=none")
	if strings.Contains(text, "\ntransform") || strings.Contains(text, "\nseason") || !strings.Contains(text, `# covariates = ["height"]`) || !strings.Contains(text, `"cv_rmse"`) {
		t.Error(text)
	}
}
