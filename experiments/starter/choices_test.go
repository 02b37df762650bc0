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

// plainTable writes 80 rows, whose last two cells depend on the row's number.
func plainTable(t *testing.T, last func(row int) (value, part string)) []string {
	text := "a,b,value,Set\n"
	for row := range 80 {
		value, part := last(row)
		text += fmt.Sprintf("%v,%v,%s,%s\n", math.Sin(float64(row)), math.Cos(float64(3*row)), value, part)
	}
	file := filepath.Join(t.TempDir(), "rows.csv")
	fixture.Must(0, os.WriteFile(file, []byte(text), 0o600))
	return []string{file}
}

func TestAColumnOfTrainAndTestGivesTheSplit(t *testing.T) {
	// Only the test rows are skewed, so a transform would show that they were seen.
	given := plainTable(t, func(row int) (value, part string) {
		if row < 60 {
			return fmt.Sprint(10 + math.Sin(float64(7*row))), "Train"
		}
		return fmt.Sprint(float64(row*row) / 50), "Test"
	})
	onlyTrain := plainTable(t, func(row int) (value, part string) { return fmt.Sprint(math.Sin(float64(7 * row))), "train" })
	for _, c := range []struct {
		request      Request
		want, absent string
	}{
		{Request{Files: given}, "\nsplit = \"Set\"", "\ntransform"},
		{Request{Files: given, Overrides: []string{"data.test_share=0.5"}}, "\ntest_share = 0.5", "Set"},
		{Request{Files: onlyTrain}, `The split is random, since column "Set"`, "\nsplit"},
	} {
		text := fixture.Must(New(c.request)).Text
		if !strings.Contains(text, c.want) || strings.Contains(text, c.absent) {
			t.Errorf("want %q and no %q in:\n%s", c.want, c.absent, text)
		}
		fixture.Must(fixture.Must(experiments.File{Path: "e.toml", Text: []byte(text)}.Decode()).Plan())
	}
}

func TestAColumnOfTrainAndTestGivesTheTestPeriod(t *testing.T) {
	for want, isTest := range map[string]func(day, station int) bool{
		"\ntest_from = \"2020-01-21\"":    func(day, _ int) bool { return day > 20 },
		"does not mark a training period": func(day, station int) bool { return day+station > 20 },
		"With --inputs":                   func(day, _ int) bool { return day < 20 },
	} {
		text := "date,station,x,y,rain,part\n"
		for i := range 3 * 60 {
			day, station := 1+i%60, i/60
			date, part := time.Date(2020, 1, day, 0, 0, 0, 0, time.UTC), map[bool]string{false: "train", true: "test"}[isTest(day, station)]
			text += fmt.Sprintf("%s,s%d,%[2]d,0,%v,%s\n", date.Format(time.DateOnly), station, math.Sin(float64(i*i)), part)
		}
		file := filepath.Join(t.TempDir(), "obs.csv")
		fixture.Must(0, os.WriteFile(file, []byte(text), 0o600))
		if got := fixture.Must(New(Request{Files: []string{file}})).Text; !strings.Contains(got, want) {
			t.Errorf("want %q in:\n%s", want, got)
		}
	}
}

func TestAColumnOfFoldsIsOffered(t *testing.T) {
	files := plainTable(t, func(row int) (value, part string) { return fmt.Sprint(math.Sin(float64(7 * row))), fmt.Sprint(row % 4) })
	text := strings.Replace(string(fixture.Must(os.ReadFile(files[0]))), "Set", "Fold", 1)
	fixture.Must(0, os.WriteFile(files[0], []byte(text), 0o600))
	if got := fixture.Must(New(Request{Files: files})).Text; !strings.Contains(got, `set fold = "Fold"`) {
		t.Error(got)
	}
}

func TestAGivenValueThatCannotServeIsNamed(t *testing.T) {
	files := plainTable(t, func(int) (value, part string) { return "", "low" })
	for value, want := range map[string]string{"value": "holds no values", "valeu": `no column "valeu"`, "Set": `"low"`} {
		d, err := New(Request{Files: files, Value: value})
		if d.Doubt != nil {
			err = d.Doubt
		}
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "--value") {
			t.Errorf("%s: got %v, want %q", value, err, want)
		}
	}
}
