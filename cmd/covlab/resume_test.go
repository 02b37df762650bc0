//go:build unix

package main

import (
	"bytes"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

const resumable = `
seeds = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16]
data = { builtin = "irish-wind", test_from = 1977-01-01 }
eval = { subsamples = 50, likelihood_points = 20 }
[[model]]
kernel = "neural"
steps = 200
sweep.hidden = [2, 3, 4]
`

// sweep is the experiment in a folder of its own.
type sweep struct {
	*testing.T
	dir string
}

func newSweep(t *testing.T) sweep {
	t.Parallel()
	s := sweep{t, t.TempDir()}
	s.check(os.WriteFile(filepath.Join(s.dir, "sweep.toml"), []byte(resumable), 0o666))
	return s
}

func (s sweep) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

// start runs the real command, which TestMain has put on the PATH.
func (s sweep) start(out string, args ...string) (*exec.Cmd, *bytes.Buffer) {
	cmd := exec.Command("covlab", append([]string{"run", "sweep.toml", "--format", "none", "--out", out}, args...)...)
	output := new(bytes.Buffer)
	cmd.Dir, cmd.Stdout, cmd.Stderr = s.dir, output, output
	s.check(cmd.Start())
	return cmd, output
}

func (s sweep) finish(out string, args ...string) string {
	cmd, output := s.start(out, args...)
	if err := cmd.Wait(); err != nil {
		s.Fatalf("%v: %s", err, output)
	}
	return output.String()
}

func (s sweep) count(pattern string) int {
	found, _ := filepath.Glob(filepath.Join(s.dir, pattern))
	return len(found)
}

func (s sweep) await(pattern string, count int) {
	for deadline := time.Now().Add(5 * time.Minute); s.count(pattern) < count; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			s.Fatalf("%d of %s never appeared", count, pattern)
		}
	}
}

func (s sweep) matchesUnbroken(out string) {
	s.finish("unbroken")
	got, err := os.ReadFile(filepath.Join(s.dir, out, "results.csv"))
	s.check(err)
	want, err := os.ReadFile(filepath.Join(s.dir, "unbroken", "results.csv"))
	if s.check(err); !bytes.Equal(got, want) {
		s.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestKilledTwentyTimes(t *testing.T) {
	const records = "killed/store/records/*/*.json"
	s, random, said := newSweep(t), rand.New(rand.NewPCG(1, 2)), ""
	for range 20 {
		cmd, output := s.start("killed")
		s.await(records, min(s.count(records)+1, 48*4))
		time.Sleep(time.Duration(random.IntN(2000)) * time.Microsecond)
		s.check(cmd.Process.Kill())
		_ = cmd.Wait() // it was killed
		said += output.String()
	}
	if said += s.finish("killed"); !strings.Contains(said, "begun but not finished") || strings.Contains(said, "damaged") {
		t.Errorf("the runs said:\n%s", said)
	}
	s.matchesUnbroken("killed")
}

func TestInterruptSaysHowToResume(t *testing.T) {
	s := newSweep(t)
	cmd, output := s.start("out", "--set", "model.neural.steps=1e8")
	s.await("out/store/begun/*", 1)
	s.check(cmd.Process.Signal(os.Interrupt))
	if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != 1 || !strings.Contains(output.String(), "To resume, run the same command again") {
		t.Errorf("%v: %s", cmd.ProcessState, output)
	}
}

// TestSlurm submits only to the private cluster of .ci/with-slurm, never to one that happens to be in reach.
func TestSlurm(t *testing.T) {
	if os.Getenv("COVLAB_TEST_CLUSTER") == "" {
		t.Skip("needs a cluster: .ci/with-slurm go test ./cmd/covlab -run Slurm")
	}
	s := newSweep(t)
	s.finish("on cluster", "--slurm", "--shards", "3", "--at-once", "1", "--jobs", "2", "--", "--time=5", "--quiet")
	// The jobs run what was submitted, whatever becomes of the file.
	s.check(os.Rename(filepath.Join(s.dir, "sweep.toml"), filepath.Join(s.dir, "moved")))
	for deadline := time.Now().Add(5 * time.Minute); time.Now().Before(deadline); time.Sleep(200 * time.Millisecond) {
		if queue, err := exec.Command("squeue", "--noheader").Output(); err != nil || len(queue) == 0 {
			break
		}
	}
	s.check(os.Rename(filepath.Join(s.dir, "moved"), filepath.Join(s.dir, "sweep.toml")))
	logs, _ := filepath.Glob(filepath.Join(s.dir, "on cluster/slurm/*/gather-*.log"))
	if len(logs) != 1 {
		t.Fatalf("found the logs %v", logs)
	}
	if log, _ := os.ReadFile(logs[0]); !bytes.Contains(log, []byte("0 computed, 48 reused")) {
		t.Errorf("the gathering job said:\n%s", log)
	}
	s.matchesUnbroken("on cluster")
}
