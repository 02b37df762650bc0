package claims

import (
	"strings"
	"testing"

	"github.com/BurntSushi/toml"

	"github.com/covlab/covlab/result"
)

// printed returns the findings of a built-in study that apply when only the given ids were measured.
func printed(t *testing.T, name string, given map[string]Measurement) string {
	var study struct {
		Findings []result.Finding `toml:"finding"`
	}
	if _, err := toml.DecodeFile("../../experiments/studies/"+name+".toml", &study); err != nil {
		t.Fatal(err)
	}
	measured := map[string][]Measurement{}
	for id, m := range given {
		m.Runs = 1
		measured[id] = []Measurement{m}
	}
	var texts []string
	for _, f := range study.Findings {
		if text, ok := Fill(f, measured, func(Measurement, string) string { return "X" }); ok {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, "\n")
}

func between(low, high float64) Measurement {
	return Measurement{Value: (low + high) / 2, Low: low, High: high}
}

func TestBuiltInFindingsRespectTheirIntervals(t *testing.T) {
	allSeeds := func(verdict Verdict) map[string]Measurement {
		return map[string]Measurement{"network-first": {Estimate: result.Estimate{Value: 1}, Verdict: verdict}}
	}
	drift := func(share, low, high float64) map[string]Measurement {
		return map[string]Measurement{"lambda": between(share, share), "v": between(low, high)}
	}
	for _, c := range []struct {
		study  string
		given  map[string]Measurement
		phrase string
		want   bool
	}{
		{"whole-data", allSeeds(Reproduced), "ranking survives", true},
		{"whole-data", allSeeds(Inconclusive), "survive", false},
		{"mcgf-2024", drift(0.05, 200, 200), "moves east", true},
		{"mcgf-2024", drift(0.05, -200, -200), "moves east", false},
		{"mcgf-2024", drift(0.05, -200, -200), "moves west", true},
		{"mcgf-2024", drift(0.05, -100, 300), "moves", false},
		{"mcgf-2024", drift(0, 200, 200), "moves", false},
	} {
		if text := printed(t, c.study, c.given); strings.Contains(text, c.phrase) != c.want {
			t.Errorf("%s with %+v: want %q to be printed: %t; got %q", c.study, c.given, c.phrase, c.want, text)
		}
	}
}
