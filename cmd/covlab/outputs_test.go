package main

import (
	"fmt"
	"math"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
)

// writers holds, for each command, the ways in which it writes files. A command with none only prints.
var writers = map[string][]string{
	"run":       {"run line.toml --out out --format md,html,tex"},
	"reproduce": {"reproduce horrell-2017 --out out --format md --set seeds=[1] --set model.neural.steps=1 --set eval.subsamples=2"},
	"report":    {"report done --format md,html,tex"},
	"export":    {"export line.toml --out out"},
	"predict":   {"predict line.toml --at at.csv --plot a.svg", "predict line.toml --at at.csv --plot a.pdf", "predict done/models/matern.json --at at.csv --plot a.png"},
	"init":      {"init obs.csv --inputs u --value v"},
	"golden":    {"golden update line.toml"},
	"compare":   nil, "data": nil, "kernels": nil,
}

var printers = []string{
	"compare done done", "data line.toml", "kernels", "predict line.toml --at at.csv",
	"run line.toml --dry-run", "run line.toml --slurm --dry-run",
}

// lineProject has a small regression, and its results with no report in the folder done.
func lineProject(t *testing.T) project {
	rows := "u,v\n"
	for u := range 30 {
		rows += fmt.Sprintf("%d,%.3f\n", u, math.Sin(float64(u)/3)+0.1*math.Cos(float64(u*u)))
	}
	p := newProject(t, map[string]string{
		"obs.csv": rows, "at.csv": "u\n1.5\n2.5\n",
		"line.toml": "data = { file = \"obs.csv\", inputs = [\"u\"], value = \"v\" }\neval.metrics = [\"rmse\"]\n[[model]]\nkernel = \"matern\"\nfit = \"none\"\n",
	})
	p.run(0, "run line.toml --out done --format none")
	return p
}

func TestEveryCommandIsInWriters(t *testing.T) {
	for _, command := range commands {
		if _, listed := writers[command().Name()]; !listed {
			t.Errorf("%s is not in writers", command().Name())
		}
	}
}

func TestPrintingWritesNothing(t *testing.T) {
	t.Parallel()
	p := lineProject(t)
	before := p.files(".")
	for _, arguments := range printers {
		p.run(0, arguments)
	}
	if changed := differing(before, p.files(".")); len(changed) > 0 {
		t.Errorf("%q changed", changed)
	}
}

// refuses requires that a command names a file, does no work and changes nothing.
func (p project) refuses(arguments, name string) {
	p.Helper()
	before := p.files(".")
	said := p.run(2, arguments)
	if changed := differing(before, p.files(".")); len(changed) > 0 || !strings.Contains(said, path.Base(name)) {
		p.Errorf("with %s in the way, %q changed, and covlab said:\n%s", name, changed, said)
	}
}

func TestEditedAndForeignFilesSurviveEveryCommand(t *testing.T) {
	t.Parallel()
	for _, ways := range writers {
		for _, arguments := range ways {
			t.Run(arguments, func(t *testing.T) {
				t.Parallel()
				p, fresh := lineProject(t), lineProject(t)
				before := p.files(".")
				p.run(0, arguments)
				after := p.files(".")
				outputs := slices.DeleteFunc(differing(before, after), func(name string) bool { return strings.Contains(name, "/store/") })
				if len(outputs) == 0 {
					t.Fatal("nothing was written")
				}
				// A study's many figures and models are of the kinds that the small run has.
				if strings.HasPrefix(arguments, "reproduce") {
					outputs = []string{"out/report.md", "out/claims.csv"}
				}
				for _, name := range outputs {
					p.write(name, after[name]+"my notes\n")
					p.refuses(arguments, name)
					p.write(name, after[name])
					fresh.requireForeignSurvives(arguments, name)
				}
				if !strings.HasPrefix(arguments, "init") {
					p.check(os.RemoveAll(p.path("out/store")))
					p.run(0, arguments)
				}
			})
		}
	}
}

func (p project) requireForeignSurvives(arguments, name string) {
	p.Helper()
	p.check(os.RemoveAll(p.path("out")))
	old, existed := p.files(".")[name]
	p.write(name, "mine\n")
	p.refuses(arguments, name)
	if existed {
		p.write(name, old)
	} else {
		p.check(os.Remove(p.path(name)))
	}
}
