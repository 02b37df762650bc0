package data

import (
	"encoding/json"
	"math"
	"os"
	"sync"
	"testing"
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
	p.Transform, p.Season, p.Coordinates, p.TestShare = "sqrt", "polynomial", "degrees", 0
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s = %v, want %v", what, got, want)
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
