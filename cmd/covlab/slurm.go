package main

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/covlab/covlab/experiments"
	"github.com/covlab/covlab/internal/paths"
	"github.com/covlab/covlab/internal/shell"
	"github.com/covlab/covlab/internal/slurm"
	"github.com/covlab/covlab/internal/store"
)

// slurmFlags submit a plan to a cluster, and let the jobs there find the same plan.
type slurmFlags struct {
	slurm          bool
	shards, atOnce int
	sbatch         []string
	base, digest   string
}

func (f *slurmFlags) addTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&f.slurm, "slurm", false, "submit the runs as a Slurm array job; options after -- go to sbatch")
	flags.IntVar(&f.shards, "shards", 32, "with --slurm, the most tasks in the array")
	flags.IntVar(&f.atOnce, "at-once", 0, "with --slurm, the most tasks that run at a time (default all)")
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
		return nil, errors.New("the data have changed since this job was submitted, or a model's program has; submit it again")
	}
	return plan, err
}

// checkSlurm refuses flags for Slurm that cannot hold.
func (f *runFlags) checkSlurm(cmd *cobra.Command) error {
	throttled := cmd.Flags().Changed("at-once")
	switch {
	case throttled && !f.slurm:
		return errors.New("--at-once needs --slurm; on one machine, --jobs limits the cores")
	case !f.slurm:
		return nil
	case throttled && f.atOnce < 1:
		return errors.New("--at-once must be at least 1")
	case f.shards < 1:
		return errors.New("--shards must be at least 1")
	case f.force:
		return errors.New("--force does not go with --slurm; choose a new --out to compute everything again")
	}
	return nil
}

// submit freezes the experiment and this program in the results folder, so that
// later edits and rebuilds cannot reach jobs that are waiting, and submits them.
func (f *runFlags) submit(cmd *cobra.Command, file experiments.File, plan *experiments.Plan) error {
	options, optionsErr := slurm.ParseOptions(f.sbatch)
	self, selfErr := os.Executable()
	program, readErr := os.ReadFile(self)
	out, outErr := paths.Abs(f.out)
	base, baseErr := paths.Abs(file.Dir)
	if err := errors.Join(optionsErr, selfErr, readErr, outErr, baseErr); err != nil {
		return err
	}
	if strings.Contains(filepath.ToSlash(out), `\`) {
		return fmt.Errorf("%s has a backslash, which turns off the job numbers in the names of Slurm's logs; choose another --out", out)
	}
	job := slurm.Submission{Shards: min(f.shards, plan.Len()), AtOnce: f.atOnce, Jobs: f.jobs, Options: options}
	arguments := append([]string{"--plan", plan.Digest(), "--out", out}, forwarded(cmd.Flags())...)
	// The folder's name digests all that is frozen in it, so no submission changes another's files.
	key := store.KeyOf(sha256.Sum256(program), file.Text, filepath.Base(file.Path), file.Study, base, arguments, job.Shards, job.Jobs)
	frozen := path.Join("slurm", string(key)[:12])
	programName, scriptName := path.Join(frozen, "covlab"), path.Join(frozen, slurm.ScriptName)
	experimentName := path.Join(frozen, "experiment", filepath.Base(file.Path))

	folder := store.At(out)
	job.Dir, job.Command = folder.Path(frozen), []string{folder.Path(programName), "run", folder.Path(experimentName), "--base", base}
	if file.Study {
		job.Command = []string{folder.Path(programName), "reproduce", file.Stem()}
	}
	job.Command = append(job.Command, arguments...)
	names := []string{programName, scriptName, experimentName}
	claim := store.Claim{Names: names, Covers: func(name string) bool { return slices.Contains(names, name) }}
	if err := folder.Check(claim); err != nil {
		return err
	}
	if f.dryRun {
		script := job.DryRun()
		if commands := describeCommands(plan.Experiment); commands != "" {
			script += shell.Comment(strings.TrimSpace(commands))
		}
		_, err := fmt.Fprint(cmd.OutOrStdout(), script)
		return err
	}
	if _, err := exec.LookPath("sbatch"); err != nil {
		return errors.New("--slurm needs sbatch, which is not on the PATH; --shard I/N works with any scheduler")
	}
	err := folder.Publish(claim, func(batch *store.Batch) error {
		return errors.Join(batch.WriteProgram(programName, program), batch.Write(experimentName, file.Text), batch.Write(scriptName, []byte(job.Script())))
	})
	if err != nil {
		return unfinished{err}
	}
	array, gather, err := job.Submit(cmd.Context(), cmd.ErrOrStderr())
	if err != nil {
		return unfinished{err}
	}
	_, err = fmt.Fprintf(cmd.OutOrStdout(), "Submitted array job %s with %d tasks, and job %s to write the results in %s.\nLogs: %s\n",
		array, job.Shards, gather, f.out, job.Dir)
	return err
}

// forwarded returns the flags that were given, other than those that the submission itself deals with.
func forwarded(flags *pflag.FlagSet) (words []string) {
	flags.Visit(func(flag *pflag.Flag) {
		if slices.Contains([]string{"slurm", "shards", "at-once", "jobs", "dry-run", "out", "base", "plan"}, flag.Name) {
			return
		}
		values := []string{flag.Value.String()}
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			values = list.GetSlice()
		}
		for _, value := range values {
			if flag.NoOptDefVal != "" { // a switch takes its value in the same word
				words = append(words, "--"+flag.Name+"="+value)
			} else {
				words = append(words, "--"+flag.Name, value)
			}
		}
	})
	return words
}
