package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// sweep times the shipped ablation, and then ever more runs that each do next to nothing.
func sweep(b bench, _ []string) ([][]string, error) {
	ablation, err := os.ReadFile(filepath.Join(b.root, "experiments", "examples", "ablation.toml"))
	rows := [][]string{{"job", "seconds", "MB"}}
	note := func(name string, job func() (usage, error)) {
		if err == nil {
			var u usage
			u, err = job()
			rows = append(rows, []string{name, figure(u.seconds), figure(u.megabytes)})
		}
	}
	again := func() (usage, error) {
		return b.covlab(2, "run", "experiment.toml", "--out", "out", "--format", "none")
	}
	note("ablation, one core", func() (usage, error) { return b.fresh(1, string(ablation)) })
	note("ablation, two cores", func() (usage, error) { return b.fresh(2, string(ablation)) })
	note("ablation, run again", again)
	note("ablation, its report", func() (usage, error) { return b.covlab(2, "report", "out") })
	for _, runs := range []int{100, 1000, 10000} {
		seeds := make([]string, runs)
		for i := range seeds {
			seeds[i] = strconv.Itoa(i + 1)
		}
		tiny := fmt.Sprintf(`seeds = [%s]
%seval = { subsamples = 100, likelihood_points = 10 }
model = [{ kernel = "neural", steps = 100, rescale = false }]`, strings.Join(seeds, ", "), post)
		note(fmt.Sprintf("%d tiny runs", runs), func() (usage, error) { return b.fresh(2, tiny) })
		note(fmt.Sprintf("%d tiny runs, run again", runs), again)
	}
	return rows, err
}
