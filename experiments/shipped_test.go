package experiments

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/rng"
)

// writeStandIn writes a small made-up file in place of a plain regression that covlab may not redistribute.
func writeStandIn(t *testing.T, dir string, source data.Source) {
	const rows = 60
	inputs := []string(source.Inputs)
	if slices.Equal(inputs, []string{"all"}) {
		inputs = []string{"x1", "x2"}
	}
	random := rng.New(1, rng.Samples, 0)
	lines := []string{strings.Join(inputs, ",") + "," + source.Value + "," + source.Fold + source.Split}
	for i := range rows {
		line, value := "", random.Normal()/10
		for range inputs {
			x := random.Float64()
			line, value = fmt.Sprintf("%s%f,", line, x), value+x*x
		}
		part := fmt.Sprint(1 + i%3)
		if source.Split != "" {
			part = []string{"train", "train", "test"}[i%3]
		}
		lines = append(lines, fmt.Sprintf("%s%f,%s", line, value, part))
	}
	must(t, os.WriteFile(filepath.Join(dir, source.File), []byte(strings.Join(lines, "\n")), 0o666))
}

// useStandIns points an experiment at made-up files in place of its outside data.
// First it checks that the experiment says where to get the real ones, both without files and with those.
func useStandIns(t *testing.T, e *Experiment) {
	outside := slices.DeleteFunc(slices.Clone(e.Setups), func(s *Setup) bool { return s.Source.Origin == "" })
	e.Dir = t.TempDir()
	for _, setup := range outside {
		refuses := func(reason string) {
			_, err := e.Plan()
			if text := fmt.Sprint(err); !strings.Contains(text, reason) || !strings.Contains(text, strings.TrimSpace(setup.Source.Origin)) {
				t.Errorf("want %q and the data's origin; got %v", reason, err)
			}
		}
		if _, err := os.Stat(filepath.Join(e.Dir, setup.Source.File)); err != nil {
			refuses(setup.Source.File)
			writeStandIn(t, e.Dir, setup.Source)
		}
		refuses("digest")
		setup.Source.Digest = ""
	}
}

func TestShippedExperimentsPlan(t *testing.T) {
	paths, _ := filepath.Glob("*/*.toml")
	if len(paths) < len(Studies())+2 {
		t.Fatalf("found only %v", paths)
	}
	for _, path := range paths {
		t.Run(stem(path), func(t *testing.T) {
			e, err := Load(path)
			must(t, err)
			useStandIns(t, e)
			plan, err := e.Plan()
			must(t, err)
			for _, warning := range plan.Warnings {
				if !strings.Contains(warning, "short training records") { // real networks have those
					t.Error(warning)
				}
			}
		})
	}
}

// The starts alone leave a part idle here, at a log-likelihood 2 below that of the given starts.
func TestOwnStartsDoAsWellAsGivenOnesOnMaunaLoa(t *testing.T) {
	e, err := Load("studies/mauna-loa.toml", "dataset=from-1991", "dataset.from-1991.test_from=1974")
	must(t, err)
	plan, err := e.Plan()
	must(t, err)
	runs := execute(t, plan, Options{}).Runs
	if given, own := runs[0].Values["train_loglik"], runs[1].Values["train_loglik"]; !(own > given-1) {
		t.Errorf("the log-likelihood is %v from given starts, and %v from none", given, own)
	}
}
