package main

import (
	"fmt"
	"os"
	"path/filepath"
)

// load times reading 1,000 stations' values, and then a whole experiment on them, at two lengths.
func load(b bench, _ []string) ([][]string, error) {
	const stations, experiment = 1000, "data.file = 'obs.csv'\nmodel = [{ kernel = 'exponential' }, { kernel = 'neural' }]"
	rows := [][]string{{"rows", "job", "seconds", "MB of file a second", "MB"}}
	for _, days := range []int{500, 5000} {
		if err := b.writeStations(stations, days, 0); err != nil {
			return nil, err
		}
		file, err := os.Stat(filepath.Join(b.dir, "obs.csv"))
		if err != nil {
			return nil, err
		}
		for _, job := range []struct {
			name string
			run  func() (usage, error)
		}{
			{"run", func() (usage, error) { return b.fresh(1, experiment) }},
			{"read, prepare and plan", func() (usage, error) { return b.covlab(1, "run", "experiment.toml", "--dry-run") }},
		} {
			var best usage
			for round := range *repeats {
				u, err := job.run()
				if err != nil {
					return nil, err
				}
				if round == 0 || u.seconds < best.seconds {
					best = u
				}
			}
			rows = append(rows, []string{fmt.Sprint(stations * days), job.name, figure(best.seconds), figure(float64(file.Size()) / 1e6 / best.seconds), figure(best.megabytes)})
		}
	}
	return rows, nil
}
