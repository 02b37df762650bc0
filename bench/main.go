// Command bench times the real covlab binary. Run it from the top of the checkout, on a quiet machine:
//
//	go run ./bench peers [JOB...]   one core, side by side with NumPy, SciPy, JAX, scikit-learn and gstat
//	go run ./bench sweep [JOB...]   sweeps of 240, 1,000 and 10,000 runs, their reruns, and their reports
//	go run ./bench wide             time for each unit of work, over many sizes, kernels and protocols
//	go run ./bench load             reading and running on 500,000 and 5,000,000 rows
//	go run ./bench large            fitting and predicting from 100,000 and 1,000,000 scattered points
//
// It needs taskset and GNU time, and so Linux.
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/covlab/covlab/report"
)

var (
	python  = flag.String("python", "python3", "a Python with numpy, scipy, jax and scikit-learn")
	dataDir = flag.String("data-dir", "", "the folder of the five tables of duvenaud-2013")
	tags    = flag.String("tags", "", "build tags for covlab, such as purego")
	repeats = flag.Int("repeats", 5, "times to run each side; the fastest counts")
)

// bench is a scratch folder that holds a fresh build.
type bench struct{ root, dir string }

func main() {
	log.SetFlags(0)
	flag.Parse()
	suite := map[string]func(bench, []string) ([][]string, error){"peers": peers, "sweep": sweep, "wide": wide, "load": load, "large": large}[flag.Arg(0)]
	if suite == nil {
		log.Fatal("usage: go run ./bench [-python PATH] [-data-dir DIR] [-tags TAGS] [-repeats N] peers|sweep|wide|load|large [NAME...]")
	}
	if err := runSuite(suite); err != nil {
		log.Fatal(err)
	}
}

func runSuite(suite func(bench, []string) ([][]string, error)) error {
	root, rootErr := os.Getwd()
	dir, err := os.MkdirTemp("", "covlab-bench")
	if err := errors.Join(rootErr, err); err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if out, err := exec.Command("go", "build", "-tags", *tags, "-o", dir, "./cmd/covlab").CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	rows, err := suite(bench{root, dir}, flag.Args()[1:])
	if err != nil {
		return err
	}
	return report.Table(os.Stdout, rows[0], rows[1:])
}

// usage is what one process took and printed.
type usage struct {
	seconds, megabytes float64
	stdout             string
}

// run runs a program in the scratch folder on so many cores.
func (b bench) run(cores int, command ...string) (usage, error) {
	// A direct child's peak memory would count this process's own.
	cmd := exec.Command("time", append([]string{"-f", "%M", "taskset", "-c", fmt.Sprintf("0-%d", cores-1)}, command...)...)
	var stdout, stderr bytes.Buffer
	cmd.Dir, cmd.Stdout, cmd.Stderr = b.dir, &stdout, &stderr
	began := time.Now()
	if err := cmd.Run(); err != nil {
		return usage{}, fmt.Errorf("%s: %w\n%s", strings.Join(command, " "), err, &stderr)
	}
	seconds, said := time.Since(began).Seconds(), strings.Fields(stderr.String())
	kibibytes, err := strconv.ParseFloat(said[len(said)-1], 64)
	return usage{seconds, kibibytes * 1024 / 1e6, stdout.String()}, err
}

func (b bench) covlab(cores int, args ...string) (usage, error) {
	return b.run(cores, append([]string{filepath.Join(b.dir, "covlab")}, args...)...)
}

// fresh runs an experiment, with no reports unless the flags ask for them, into an empty results folder named out.
func (b bench) fresh(cores int, experiment string, flags ...string) (usage, error) {
	if err := errors.Join(b.write("experiment.toml", experiment), os.RemoveAll(filepath.Join(b.dir, "out"))); err != nil {
		return usage{}, err
	}
	return b.covlab(cores, append([]string{"run", "experiment.toml", "--out", "out", "--format", "none"}, flags...)...)
}

// workSeconds returns what the runs in out took to fit, and to fit and score.
func (b bench) workSeconds() (fit, all float64, err error) {
	var provenance struct {
		Runs []struct {
			Fit     float64 `json:"fit_seconds"`
			Seconds float64 `json:"seconds"`
		}
	}
	text, err := os.ReadFile(filepath.Join(b.dir, "out", "provenance.json"))
	if err == nil {
		err = json.Unmarshal(text, &provenance)
	}
	for _, run := range provenance.Runs {
		fit, all = fit+run.Fit, all+run.Seconds
	}
	return fit, all, err
}

func (b bench) write(name, text string) error {
	return os.WriteFile(filepath.Join(b.dir, name), []byte(text), 0o666)
}

// chosen reports whether a job is among those named, or none is named.
func chosen(name string, prefixes []string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(name, prefix) {
			return true
		}
	}
	return len(prefixes) == 0
}

func figure(x float64) string {
	if x >= 100 {
		return strconv.FormatFloat(x, 'f', 0, 64)
	}
	return strconv.FormatFloat(x, 'g', 3, 64)
}
