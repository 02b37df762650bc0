// Package slurm submits the shards of a plan as an array job, and a job that gathers them.
package slurm

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/covlab/covlab/internal/shell"
)

// Submission is one array job and the job that follows it. Both run the same script.
type Submission struct {
	Command []string // runs the whole plan; each task of the array adds --shard to it
	Shards  int
	Dir     string   // holds the script and the logs
	Options []string // the user's own, for sbatch
}

// ScriptName is the script's name in Dir.
const ScriptName = "job.sh"

// Script returns the batch script.
func (s Submission) Script() string {
	return fmt.Sprintf(`#!/bin/sh
# With the argument "shard", a task of the array computes its part of the plan.
# Without it, the job computes whatever is still missing and writes the results and reports.
if [ "$1" = shard ]; then set -- --shard "$SLURM_ARRAY_TASK_ID/%d"; fi
exec %s --jobs "${SLURM_CPUS_PER_TASK:-1}" "$@"
`, s.Shards, shell.Join(s.Command...))
}

// ArrayCommand submits the shards.
func (s Submission) ArrayCommand() []string {
	return append(s.sbatch("shard-%A-%a.log", fmt.Sprintf("--array=1-%d", s.Shards)), "shard")
}

// GatherCommand submits the job that runs once the array has ended, however it ended.
func (s Submission) GatherCommand(array string) []string {
	return s.sbatch("gather-%j.log", "--dependency=afterany:"+array)
}

// sbatch puts the user's options after the defaults, which they may override, and before the one that must hold.
func (s Submission) sbatch(log, essential string) []string {
	output := "--output=" + filepath.Join(strings.ReplaceAll(s.Dir, "%", "%%"), log)
	return slices.Concat(
		[]string{"sbatch", "--parsable", "--job-name=covlab", output}, s.Options,
		[]string{essential, filepath.Join(s.Dir, ScriptName)},
	)
}

// Submit submits both jobs, and returns their numbers. The script must be in Dir.
func (s Submission) Submit(ctx context.Context) (array, gather string, err error) {
	if array, err = submit(ctx, s.ArrayCommand()); err != nil {
		return "", "", err
	}
	if gather, err = submit(ctx, s.GatherCommand(array)); err != nil {
		err = fmt.Errorf("array job %s was submitted, but not the job that gathers it; when it has ended, run again without --slurm: %w", array, err)
	}
	return array, gather, err
}

func submit(ctx context.Context, command []string) (string, error) {
	out, err := exec.CommandContext(ctx, command[0], command[1:]...).Output()
	var exit *exec.ExitError
	if errors.As(err, &exit) {
		return "", fmt.Errorf("sbatch ended with %w: %s", err, strings.TrimSpace(string(exit.Stderr)))
	} else if err != nil {
		return "", err
	}
	job, _, _ := strings.Cut(strings.TrimSpace(string(out)), ";") // the cluster's name may follow
	return job, nil
}
