// Package slurm submits the shards of a plan as an array job, and a job that gathers them.
package slurm

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/covlab/covlab/internal/shell"
)

// Submission is one array job and the job that follows it. Both run the same script.
type Submission struct {
	Command []string // runs the whole plan; each task of the array adds --shard to it
	Shards  int
	AtOnce  int     // the most tasks that run at a time; 0 for no limit
	Jobs    int     // cores that each job uses; 0 for those of --cpus-per-task
	Dir     string  // holds the script and the logs
	Options Options // the user's own, for sbatch
}

// Job is a job that has been submitted.
type Job struct {
	ID      string
	Cluster string // if sbatch named one
}

func (j Job) String() string {
	if j.Cluster == "" {
		return j.ID
	}
	return j.ID + " on cluster " + j.Cluster
}

// ScriptName is the script's name in Dir.
const ScriptName = "job.sh"

// Script returns the batch script.
func (s Submission) Script() string {
	jobs := `"${SLURM_CPUS_PER_TASK:-1}"`
	if s.Jobs > 0 {
		jobs = strconv.Itoa(s.Jobs)
	}
	return fmt.Sprintf(`#!/bin/sh
# With the argument "shard", a task of the array computes its part of the plan.
# Without it, the job computes whatever is still missing and writes the results and reports.
if [ "$1" = shard ]; then set -- --shard "$SLURM_ARRAY_TASK_ID/%d"; fi
exec %s --jobs %s "$@"
`, s.Shards, shell.Join(s.Command...), jobs)
}

// DryRun returns the script, and then the commands that would submit it, as comments.
func (s Submission) DryRun() string {
	commands := []string{"Submitted by:", shell.Join(s.arrayCommand()...), shell.Join(s.gatherCommand(Job{ID: "ARRAY"})...)}
	return s.Script() + "\n" + shell.Comment(strings.Join(commands, "\n"))
}

// arrayCommand submits the shards.
func (s Submission) arrayCommand() []string {
	array := fmt.Sprintf("--array=1-%d", s.Shards)
	if s.AtOnce > 0 {
		array += "%" + strconv.Itoa(s.AtOnce)
	}
	return append(s.sbatch("shard-%A-%a.log", array), "shard")
}

// gatherCommand submits the job that runs once the array has ended, however it ended.
func (s Submission) gatherCommand(array Job) []string {
	essential := []string{"--dependency=afterany:" + array.ID}
	if array.Cluster != "" {
		essential = append(essential, "--clusters="+array.Cluster) // a job's number holds only there
	}
	if s.Options.wait {
		essential = append(essential, "--wait")
	}
	return s.sbatch("gather-%j.log", essential...)
}

// sbatch puts the user's options after the defaults, which they may override, and before those that must hold.
func (s Submission) sbatch(log string, essential ...string) []string {
	defaults := []string{"sbatch", "--parsable", "--job-name=covlab", "--output=" + filepath.Join(strings.ReplaceAll(s.Dir, "%", "%%"), log)}
	if s.Jobs > 0 {
		defaults = append(defaults, "--cpus-per-task="+strconv.Itoa(s.Jobs))
	}
	return slices.Concat(defaults, s.Options.both, essential, []string{filepath.Join(s.Dir, ScriptName)})
}

// Submit submits both jobs. The script must be in Dir. What sbatch says besides the jobs' numbers goes to messages.
func (s Submission) Submit(ctx context.Context, messages io.Writer) (array, gather Job, err error) {
	if array, err = submit(ctx, s.arrayCommand(), messages); err != nil {
		return array, gather, err
	}
	gather, err = submit(ctx, s.gatherCommand(array), messages)
	switch {
	case err != nil && gather.ID != "":
		err = fmt.Errorf("job %s, which gathers array job %s, was submitted; its log is in %s: %w", gather, array, s.Dir, err)
	case err != nil:
		err = fmt.Errorf("array job %s was submitted, but not the job that gathers it; when it has ended, run again without --slurm: %w", array, err)
	}
	return array, gather, err
}

// parsable matches the line that sbatch --parsable prints. A site's wrapper may print others around it.
var parsable = regexp.MustCompile(`(?m)^[ \t]*(\d+)(?:;(\S+))?[ \t\r]*(?:\n|\z)`)

func submit(ctx context.Context, command []string, messages io.Writer) (job Job, err error) {
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return name == arrayVariable || name == waitVariable
	})
	var stdout bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, messages
	err = cmd.Run()
	said := stdout.String()
	numbers := parsable.FindAllStringSubmatch(said, -1)
	if len(numbers) == 1 {
		job, said = Job{numbers[0][1], numbers[0][2]}, parsable.ReplaceAllString(said, "")
	}
	fmt.Fprint(messages, said)
	switch {
	case err != nil:
		return job, fmt.Errorf("sbatch ended with %w", err)
	case len(numbers) != 1:
		return job, fmt.Errorf("sbatch printed %d job numbers, not one; squeue shows whether it submitted a job", len(numbers))
	}
	return job, nil
}
