//go:build unix

package main

import (
	"flag"
	"maps"
	"math/rand/v2"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"
)

var kills = flag.Int("kills", 4, "how many times TestKilledAtRandomMoments kills covlab")

const killable = `
seeds = [1, 2]
data.builtin = "irish-wind"
eval = { metrics = ["mse"], subsamples = 30 }
[[model]]
kernel = "neural"
steps = 60
sweep.hidden = [2, 3]
`

var (
	// timings matches times, the effort that they measure, and the checksums of the files that hold them.
	timings = regexp.MustCompile(`"(\w*seconds|began|effort|provenance\.json|report\.\w+|tables/time\.tex)": ?(\{[^}]*\}|[^,}\n]+)|^\{"version":\d+,"checksum":"\w+"`)
	// timeTable matches the end of a report from its table of times on, and seconds the times in that.
	timeTable, seconds = regexp.MustCompile(`(?s)Seconds on the clock.*`), regexp.MustCompile(`\d+\.\d+(e-\d+)?`)
	// bookkeeping matches the files that are not outputs.
	bookkeeping = regexp.MustCompile(`^store/|^covlab-files\.json$`)
)

// untimed returns a folder's files without their times.
func (p project) untimed(folder string) map[string]string {
	files := p.files(folder)
	for name, text := range files {
		if strings.HasSuffix(name, ".json") {
			files[name] = timings.ReplaceAllString(text, "")
		} else {
			files[name] = timeTable.ReplaceAllStringFunc(text, func(table string) string { return seconds.ReplaceAllString(table, "") })
		}
	}
	return files
}

// isPartOf reports whether every output in one folder is also in another.
func isPartOf(part, whole map[string]string) bool {
	outputs := maps.Clone(part)
	maps.DeleteFunc(outputs, func(name, text string) bool { return bookkeeping.MatchString(name) || whole[name] == text })
	return len(outputs) == 0
}

// The folder starts with other results, and reports of them in every format.
func TestKilledAtRandomMoments(t *testing.T) {
	t.Parallel()
	p, random := newProject(t, map[string]string{"e.toml": killable}), rand.New(rand.NewPCG(1, 2))
	p.run(0, "run e.toml --out old --format md,html,tex --set model.neural.sweep.hidden=[2,4]")
	old := p.untimed("old")
	reset := func() {
		p.check(os.RemoveAll(p.path("out")))
		p.check(os.CopyFS(p.path("out"), os.DirFS(p.path("old"))))
	}
	for half, arguments := range []string{"run e.toml --out out --format md,html,tex", "run e.toml --out out --format md"} {
		reset()
		began := time.Now()
		p.run(0, arguments)
		duration, unbroken := time.Since(began), p.untimed("out")
		for kill := 0; kill < (*kills+half)/2; {
			reset()
			cmd := p.command(arguments)
			p.check(cmd.Start())
			// Files are replaced in a small part of the time, so every second kill aims at that part.
			wait := time.Duration(random.Int64N(int64(duration)))
			if kill%2 == 1 {
				for deadline := time.Now().Add(10 * duration); time.Now().Before(deadline); {
					if _, err := os.Stat(p.path("out/results.csv")); err != nil {
						break
					}
				}
				wait = time.Duration(random.IntN(5000)) * time.Microsecond
			}
			time.Sleep(wait)
			p.check(cmd.Process.Kill())
			if cmd.Wait() == nil {
				continue // it had finished
			}
			kill++
			killed := p.untimed("out")
			t.Logf("killed with %d files unlike the old and %d unlike the new", len(differing(killed, old)), len(differing(killed, unbroken)))
			if !isPartOf(killed, old) && !isPartOf(killed, unbroken) {
				t.Errorf("the folder mixes old and new: %q are not new", differing(killed, unbroken))
			}
			p.run(0, arguments)
			if names := differing(p.untimed("out"), unbroken); len(names) > 0 {
				t.Errorf("after a kill and a rerun, %q differ", names)
			}
		}
	}
}
