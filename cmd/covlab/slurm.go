package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/covlab/covlab/experiments"
	"github.com/covlab/covlab/internal/paths"
	"github.com/covlab/covlab/internal/shell"
	"github.com/covlab/covlab/internal/slurm"
	"github.com/covlab/covlab/internal/store"
)

// slurmFlags submit a plan to a cluster, and let the jobs there find the same plan.
type slurmFlags struct {
	slurm        bool
	shards       int
	sbatch       []string
	base, digest string
}

func (f *slurmFlags) addTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&f.slurm, "slurm", false, "submit the runs as a Slurm array job; options after -- go to sbatch")
	flags.IntVar(&f.shards, "shards", 32, "with --slurm, the most tasks in the array")
	flags.StringVar(&f.base, "base", "", "folder that the experiment's paths are relative to (default the file's own)")
	flags.StringVar(&f.digest, "plan", "", "refuse to run unless the plan has this digest")
	flags.Lookup("base").Hidden, flags.Lookup("plan").Hidden = true, true
}

// takeSbatch keeps the arguments after --, and returns the others.
func (f *slurmFlags) takeSbatch(cmd *cobra.Command, args []string) []string {
	if dash := cmd.ArgsLenAtDash(); dash >= 0 && f.slurm {
		args, f.sbatch = args[:dash], args[dash:]
	}
	return args
}

// frozenPlan is plan, for a file that may be the copy that a submission froze.
func (f *runFlags) frozenPlan(cmd *cobra.Command, file experiments.File) (*experiments.Plan, error) {
	if f.base != "" {
		file.Dir = f.base
	}
	plan, err := f.plan(cmd, file)
	if err == nil && f.digest != "" && plan.Digest() != f.digest {
		return nil, errors.New("the data have changed since this job was submitted; submit it again")
	}
	return plan, err
}

// submit freezes the experiment and this program in the results folder, so that
// later edits and rebuilds cannot reach jobs that are waiting, and submits them.
func (f *runFlags) submit(cmd *cobra.Command, file experiments.File, plan *experiments.Plan) error {
	if f.shards < 1 {
		return errors.New("--shards must be at least 1")
	}
	if f.force {
		return errors.New("--force does not go with --slurm; choose a new --out to compute everything again")
	}
	self, selfErr := os.Executable()
	program, readErr := os.ReadFile(self)
	out, outErr := paths.Abs(f.out)
	base, baseErr := paths.Abs(file.Dir)
	if err := errors.Join(selfErr, readErr, outErr, baseErr); err != nil {
		return err
	}
	digest := plan.Digest()
	frozen := path.Join("slurm", string(store.KeyOf(digest, file.Text, f.overrides, f.format, f.shards, base))[:12])
	dir, copied := filepath.Join(out, frozen), path.Join("experiment", filepath.Base(file.Path))
	command := []string{filepath.Join(dir, "covlab"), "run", filepath.Join(dir, copied), "--base", base}
	if file.Study {
		command = []string{command[0], "reproduce", file.Stem()}
	}
	command = append(command, "--plan", digest, "--out", out, "--format", f.format)
	for _, override := range f.overrides {
		command = append(command, "--set", override)
	}
	job := slurm.Submission{Command: command, Shards: min(f.shards, plan.Len()), Dir: dir, Options: f.sbatch}
	if f.dryRun {
		_, err := fmt.Fprintf(cmd.OutOrStdout(), "%s\n# Submitted by:\n# %s\n# %s\n",
			job.Script(), shell.Join(job.ArrayCommand()...), shell.Join(job.GatherCommand("ARRAY")...))
		return err
	}
	if _, err := exec.LookPath("sbatch"); err != nil {
		return errors.New("--slurm needs sbatch, which is not on the PATH; --shard I/N works with any scheduler")
	}
	folder := store.Folder{Dir: out}
	if err := errors.Join(
		folder.Write(path.Join(frozen, "covlab"), program), os.Chmod(command[0], 0o755),
		folder.Write(path.Join(frozen, copied), file.Text), folder.Write(path.Join(frozen, slurm.ScriptName), []byte(job.Script())),
	); err != nil {
		return unfinished{err}
	}
	array, gather, err := job.Submit(cmd.Context())
	if err != nil {
		return unfinished{err}
	}
	_, err = fmt.Fprintf(cmd.OutOrStdout(), "Submitted array job %s with %d tasks, and job %s to write the results in %s.\nLogs: %s\n",
		array, job.Shards, gather, f.out, dir)
	return err
}
