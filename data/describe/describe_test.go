package describe

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/rng"
	"github.com/covlab/covlab/result"
)

func load(t testing.TB, source data.Source, p data.Preparation) *data.Set {
	t.Helper()
	table, err := data.Read(source, "")
	if err != nil {
		t.Fatal(err)
	}
	set, err := data.Prepare(table, p)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func fromText(t testing.TB, text string) *data.Set {
	t.Helper()
	path := filepath.Join(t.TempDir(), "obs.csv")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return load(t, data.Source{File: path}, data.DefaultPreparation())
}

func outliers(d result.Data) (names []string) {
	for _, s := range d.Stations {
		if s.Outlier {
			names = append(names, s.Name)
		}
	}
	return names
}

func TestRosslareStandsOut(t *testing.T) {
	for _, season := range []string{"none", "harmonic"} {
		p := data.DefaultPreparation()
		if p.Season = season; season != "none" {
			p.Transform = "sqrt"
		}
		d := Of(load(t, data.Source{Builtin: "irish-wind"}, p))
		if got := outliers(d); !slices.Equal(got, []string{"ROS"}) {
			t.Errorf("season %s: the outliers are %v", season, got)
		}
		p.Exclude = data.Words{"ROS"}
		if got := outliers(Of(load(t, data.Source{Builtin: "irish-wind"}, p))); got != nil {
			t.Errorf("season %s: without ROS the outliers are %v", season, got)
		}
	}
}

func TestCorrelationsMatchGonum(t *testing.T) {
	set := load(t, data.Source{Builtin: "irish-wind"}, data.DefaultPreparation())
	values := make([][]float64, len(set.Names))
	for i, site := range set.Train.Site {
		values[site] = append(values[site], set.Train.Value[i])
	}
	pairs := Of(set).Pairs
	if len(pairs) != 3*66 {
		t.Fatalf("%d pairs", len(pairs))
	}
	for _, p := range pairs {
		want := stat.Correlation(values[p.From][:set.Train.To-p.TimeLag], values[p.To][p.TimeLag:], nil)
		if math.Abs(p.Correlation-want) > 1e-6 {
			t.Errorf("%+v, want %v", p, want)
		}
	}
}

// network writes stations on a grid that share one signal, except the first.
func network(stations, steps int) string {
	var text strings.Builder
	text.WriteString("station,t,x,y,value\n")
	random := rng.New(1, rng.Samples, 0)
	for step := range steps {
		common := 3 * random.Normal()
		for s := range stations {
			if random.IntN(10) > 0 {
				fmt.Fprintf(&text, "s%04d,%d,%d,%d,%.2f\n", s, step, s%10, s/10, float64(min(s, 1))*common+random.Normal())
			}
		}
	}
	return text.String()
}

func TestManyStationsWithGaps(t *testing.T) {
	d := Of(fromText(t, network(100, 200)))
	if got := outliers(d); !slices.Equal(got, []string{"s0000"}) {
		t.Errorf("the outliers are %v", got)
	}
	if share := stat.Mean(d.Coverage.Y, nil); math.Abs(share-0.9) > 0.01 || len(d.Pairs) > 3*mostPairs {
		t.Errorf("coverage %v, and %d pairs", share, len(d.Pairs))
	}
}

func TestTinyDataGiveFiniteNumbers(t *testing.T) {
	for _, text := range []string{network(1, 5), network(2, 4), network(2, 40), network(60, 3)} {
		if _, err := json.Marshal(Of(fromText(t, text))); err != nil {
			t.Errorf("%v for\n%s", err, text)
		}
	}
}

func BenchmarkThousandStations(b *testing.B) {
	set := fromText(b, network(1000, 2000))
	for b.Loop() {
		Of(set)
	}
}

func TestTheClockTurnsStepsIntoTimes(t *testing.T) {
	for times, want := range map[[3]string]result.Clock{
		{"1970-01-03", "1970-01-05", "1970-01-07"}: {First: 2, Step: 2, Dated: true},
		{"1970-02", "1970-03", "1970-04"}:          {First: 31, Step: 89.0 / 3, Dated: true},
		{"1", "1.5", "2"}:                          {First: 1, Step: 0.5},
	} {
		if got := Of(fromText(t, fmt.Sprintf("time,y\n%s,1\n%s,3\n%s,2\n", times[0], times[1], times[2]))).Clock; got != want {
			t.Errorf("%v: got %+v, want %+v", times, got, want)
		}
	}
}
