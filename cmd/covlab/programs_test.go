//go:build unix

package main

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"
)

// programProject has an experiment on 40 rows with the given tables, and a shell script model.sh that starts in its task's folder.
// It notes each start in the file starts, and its function answer predicts its argument at every target.
func programProject(t *testing.T, tables, script string) project {
	rows := "u,v\n"
	for u := range 40 {
		rows += fmt.Sprintf("%d,%.3f\n", u, math.Sin(float64(u)/3))
	}
	const start = `home=$PWD; echo >>starts; for task; do :; done; cd "$task"
answer() { awk -F, -v mean="$1" 'NR == 1 { print "id,mean,sd" } NR > 1 { print $1 "," mean ",1" }' targets.csv >predictions.csv; }
`
	return newProject(t, map[string]string{"obs.csv": rows, "e.toml": tables, "model.sh": start + script})
}

const rowData = "data = { file = \"obs.csv\", inputs = [\"u\"], value = \"v\" }\n"

func (p project) starts() int {
	text, _ := os.ReadFile(p.path("starts")) // there is no file before the first
	return len(text)
}

func (p project) await(done func() bool) {
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			p.Fatal("waited for a minute")
		}
	}
}

func TestAFailingProgramFailsOnlyItsOwnRun(t *testing.T) {
	t.Parallel()
	edit := func(script string) string {
		return "answer 0; sed '" + script + "' predictions.csv >edited; mv edited predictions.csv"
	}
	ways := []struct{ name, script, want string }{
		{"crash", "seq 5000 >&2; printf '\\033[2Jlast words\\n' >&2; exit 3", `exit status 3; its error output ends:\n(  \d+\n)+   \[2Jlast words`},
		{"signal", "kill -KILL $$", "signal: killed"},
		{"hang", "sleep 600", "timeout of 1s"},
		{"silent", ":", "wrote no predictions.csv"},
		{"empty", ": >predictions.csv", "has no header"},
		{"unnamed", edit("1s/mean/fit/"), "has no column mean"},
		{"missing", edit("3d"), "lacks 1 of the 10 targets, the first being id 2"},
		{"doubled", edit("3p"), "the id 2 twice, on lines 3 and 4"},
		{"from-zero", edit("2s/1/0/"), "the id 0 on line 2"},
		{"nan", "answer nan", `"nan" for mean on line 2, which is not a finite number`},
		{"infinite", edit("4s/1$/Inf/"), `"Inf" for sd on line 4`},
		{"negative", edit("2s/1$/-1/"), "a negative sd on line 2"},
	}
	script, tables := "case $1 in\ngood) answer 0;;\n", rowData+"eval.metrics = [\"rmse\"]\n"
	model := func(name, command, timeout string) {
		tables += fmt.Sprintf("[[model]]\nname = %q\ncommand = [%s]\ntimeout = %q\n", name, command, timeout)
	}
	for _, way := range ways {
		script += way.name + ") " + way.script + ";;\n"
		timeout := "1h"
		if way.name == "hang" {
			timeout = "1s"
		}
		model(way.name, fmt.Sprintf(`"sh", "model.sh", %q`, way.name), timeout)
	}
	model("absent", `"./absent"`, "1h")
	model("good", `"sh", "model.sh", "good"`, "1h")
	p := programProject(t, tables, script+"esac")
	said := p.run(1, "run e.toml --out out --allow-commands --format none")
	for _, way := range append(ways, struct{ name, script, want string }{name: "absent", want: "could not be started"}) {
		match := regexp.MustCompile(`(?m)^` + way.name + ` seed=1 failed: .*` + way.want + `.*\nIts log .*: (out/\S+)stderr.log$`).FindStringSubmatch(said)
		if match == nil {
			t.Errorf("%s: no match for %s in:\n%s", way.name, way.want, said)
			continue
		}
		kept := p.files(match[len(match)-1])
		if kept["train.csv"] == "" || way.name == "crash" && !strings.HasPrefix(kept["stderr.log"], "1\n2\n") {
			t.Errorf("%s: the task or its whole log is not kept", way.name)
		}
	}
	if table := p.files("out")["results.csv"]; strings.Count(table, ",failed,") != len(ways)+1 || !strings.Contains(table, "good,1,ok,") {
		t.Errorf("results.csv is:\n%s", table)
	}
	p.write("absent", "#!/bin/sh\nsh model.sh good \"$1\"")
	p.write("model.sh", strings.Replace(p.files(".")["model.sh"], "case $1", "case good", 1))
	p.check(os.Chmod(p.path("absent"), 0o777))
	p.run(0, "run e.toml --out out --allow-commands --format none")
	if left := p.files("out/store/failed"); len(left) > 0 {
		t.Errorf("%d files of mended runs are left", len(left))
	}
}

func TestAProgramThatIsEditedWhileItRunsIsNotStored(t *testing.T) {
	t.Parallel()
	p := programProject(t, rowData+`eval.metrics = ["rmse"]
model = [{ name = "m", command = ["sh", "model.sh"] }]`, `answer 0; echo >>"$home/model.sh"`)
	if said := p.run(1, "run e.toml --allow-commands --format none"); !strings.Contains(said, "model.sh has changed since") {
		t.Error(said)
	}
}

// A grandchild holds a pipe open, so the pipe's end shows that it has gone.
func TestAProgramsChildrenEndWithIt(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name, then, timeout string
		signal              os.Signal
	}{
		{"Ctrl-C", "wait", "1h", os.Interrupt}, {"SIGTERM", "wait", "1h", syscall.SIGTERM},
		{"timeout", "wait", "2s", nil}, {"left behind", "answer 0", "1h", nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			p := programProject(t, rowData+`eval.metrics = ["rmse"]
model = [{ name = "m", command = ["sh", "model.sh"], timeout = "`+c.timeout+`" }]`, `exec 3>"$home/pipe"; trap '' INT TERM; sleep 100 & echo >&3; `+c.then)
			p.check(syscall.Mkfifo(p.path("pipe"), 0o666))
			cmd := p.command("run e.toml --allow-commands --format none")
			p.check(cmd.Start())
			pipe, err := os.Open(p.path("pipe"))
			p.check(err)
			defer pipe.Close()
			_, err = pipe.Read(make([]byte, 1))
			p.check(err)
			if c.signal != nil {
				p.check(cmd.Process.Signal(c.signal))
			}
			began := time.Now()
			_, err = io.ReadAll(pipe)
			p.check(err)
			_ = cmd.Wait() // its status differs by case
			if time.Since(began) > 90*time.Second {
				t.Error("the child ran to its end")
			}
		})
	}
}

func TestPeekingIsCaught(t *testing.T) {
	t.Parallel()
	// It forecasts the value so many steps after to_step, plus unseeded noise and a share of the mean of the context.
	const script = `awk -F, -v ahead=$1 -v noise=$2 -v share=$3 -v seed=$$ '
  BEGIN { srand(seed); print "id,mean" }
  FNR == 1 { next }
  FILENAME == "context.csv" { seen[$1, $5] = $NF; sum += $NF; n++; next }
  { print $1 "," seen[$2, $NF + ahead] + noise * rand() + share * sum / n }
' context.csv targets.csv >predictions.csv`
	for _, c := range []struct {
		name, arguments string
		horizon         int
		peeks           bool
	}{
		{"honest", `"0", "0", "0"`, 1, false}, {"honest, three steps ahead", `"0", "0", "0"`, 3, false}, {"honest and noisy", `"0", "5", "0"`, 1, false},
		{"copies", `"1", "0", "0"`, 1, true}, {"copies with noise", `"1", "5", "0"`, 1, true}, {"looks a step too far", `"1", "0", "0"`, 3, true},
		{"looks past the target", `"2", "0", "0"`, 1, true}, {"centres on the test period", `"0", "0", "1"`, 1, true},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			p := programProject(t, fmt.Sprintf(`data = { builtin = "irish-wind", rows = { date = [%s] } }
eval = { metrics = ["rmse"], forecast_lags = 1, horizon = %d }
model = [{ name = "m", command = ["sh", "model.sh", %s] }]`, januaryDays(), c.horizon, c.arguments), script)
			said, _ := p.command("run e.toml --allow-commands --format none").CombinedOutput()
			if caught, ran := bytes.Contains(said, []byte("the program peeks")), bytes.Contains(said, []byte("Runs: 1")); caught != c.peeks || !ran {
				t.Errorf("covlab said:\n%s", said)
			}
			if c.name == "honest" && p.starts() != 2 {
				t.Errorf("%d starts, want 2", p.starts())
			}
		})
	}
}

func januaryDays() string {
	var days []string
	for day := range 31 {
		days = append(days, fmt.Sprintf(`"1961-01-%02d"`, day+1))
	}
	return strings.Join(days, ", ")
}

func TestASweepOfAProgramResumes(t *testing.T) {
	t.Parallel()
	const models, tasks = 2*2*3 + 1, 2 * 2 * 3 * 5
	p := programProject(t, "seeds = [1, 2, 3]\n"+rowData+`eval = { metrics = ["cv_rmse", "cv_crps"], folds = 5 }
[[model]]
name = "swept"
command = ["sh", "model.sh"]
sweep = { "options.a" = [1, 2], "options.b" = ["x", "y"] }
[[model]]
name = "other"
command = ["sh", "other.sh"]
random = false`, `answer "0.$(cat task.json train.csv | cksum | cut -d' ' -f1)"`)
	p.write("other.sh", p.files(".")["model.sh"])
	const run = "run e.toml --allow-commands --format md --out "
	p.run(0, run+"unbroken --jobs 1")
	if p.starts() != tasks+5 {
		t.Fatalf("%d starts, want %d", p.starts(), tasks+5)
	}
	cmd := p.command(run + "resumed --jobs 3")
	cmd.Env = append(cmd.Environ(), "TMPDIR="+t.TempDir())
	p.check(cmd.Start())
	p.await(func() bool { return p.starts() >= tasks+5+tasks/2 })
	p.check(cmd.Process.Kill())
	_ = cmd.Wait() // it was killed
	if said := p.run(0, run+"resumed --jobs 1"); strings.Contains(said, " 0 reused") {
		t.Errorf("nothing was kept:\n%s", said)
	}
	if names := differing(p.untimed("unbroken"), p.untimed("resumed")); len(names) > 0 {
		t.Errorf("%q differ", names)
	}
	before := p.starts()
	p.run(0, run+"resumed")
	p.write("other.sh", p.files(".")["other.sh"]+" # edited")
	if said := p.run(0, run+"resumed"); p.starts() != before+5 || !strings.Contains(said, fmt.Sprintf("1 computed, %d reused", models-1)) {
		t.Errorf("%d starts after a rerun and an edit, want 5; covlab said:\n%s", p.starts()-before, said)
	}
}

// BenchmarkProgramTask reports what covlab adds to each task of 300 rows: its whole time, less that of starting the program directly.
// Each run has one task, so each is also planned, scored, stored and written out.
func BenchmarkProgramTask(b *testing.B) {
	const tasks = 200
	rows, answer, seeds := "u,w,v\n", "id,mean,sd\n", "1"
	for i := range 300 {
		rows += fmt.Sprintf("%d,%v,%v\n", i, math.Cos(float64(i)), math.Sin(float64(i)))
	}
	for id := range 75 {
		answer += fmt.Sprintf("%d,0.5,1\n", id+1)
	}
	for seed := 2; seed <= tasks; seed++ {
		seeds += fmt.Sprintf(", %d", seed)
	}
	dir := b.TempDir()
	for name, text := range map[string]string{"obs.csv": rows, "predictions.csv": answer, "e.toml": "seeds = [" + seeds + `]
data = { file = "obs.csv", inputs = ["u", "w"], value = "v" }
model = [{ name = "m", command = ["cp", "predictions.csv"] }]`} {
		if err := os.WriteFile(dir+"/"+name, []byte(text), 0o666); err != nil {
			b.Fatal(err)
		}
	}
	timed := func(words ...string) time.Duration {
		cmd, began := exec.Command(words[0], words[1:]...), time.Now()
		cmd.Dir = dir
		if said, err := cmd.CombinedOutput(); err != nil {
			b.Fatalf("%v: %s", err, said)
		}
		return time.Since(began)
	}
	var added time.Duration
	for b.Loop() {
		out := b.TempDir()
		added += timed("covlab", "run", "e.toml", "--allow-commands", "--jobs", "1", "--format", "none", "--out", out)
		for range tasks {
			added -= timed("cp", "predictions.csv", out)
		}
	}
	b.ReportMetric(added.Seconds()*1e3/tasks/float64(b.N), "added-ms/task")
}
