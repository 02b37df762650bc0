package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/covlab/covlab/cmd/covlab/internal/heap"
	"github.com/covlab/covlab/experiments"
	"github.com/covlab/covlab/internal/paths"
	"github.com/covlab/covlab/report"
	"github.com/covlab/covlab/result"
)

func init() { commands = append(commands, runCommand, reproduceCommand) }

func runCommand() *cobra.Command {
	var flags runFlags
	cmd := &cobra.Command{
		Use:   "run FILE.toml [-- SBATCH OPTIONS]",
		Short: "Run an experiment, reusing its finished runs",
		Example: `  covlab run experiment.toml
  covlab run experiment.toml --set eval.subsamples=500 --set model.neural.hidden=40
  covlab run experiment.toml --slurm -- --partition=short --time=30`,
		ValidArgsFunction: cobra.FixedCompletions([]string{"toml"}, cobra.ShellCompDirectiveFilterFileExt),
		RunE: func(cmd *cobra.Command, args []string) error {
			if args = flags.takeSbatch(cmd, args); len(args) != 1 {
				return errors.New("run takes one experiment file, as in: covlab run experiment.toml")
			}
			file, err := experiments.ReadFile(args[0])
			if err != nil {
				return err
			}
			return flags.run(cmd, file)
		},
	}
	flags.addTo(cmd)
	return cmd
}

func reproduceCommand() *cobra.Command {
	var flags runFlags
	var list, show bool
	cmd := &cobra.Command{
		Use:       "reproduce [STUDY]",
		Short:     "Run a built-in study and say, claim by claim, what holds",
		Example:   "  covlab reproduce\n  covlab reproduce mcgf-2024\n  covlab reproduce --print > mine.toml",
		ValidArgs: experiments.Studies(),
		RunE: func(cmd *cobra.Command, args []string) error {
			if args = flags.takeSbatch(cmd, args); len(args) > 1 {
				return errors.New("reproduce takes one study; --list names them")
			}
			if list {
				_, err := fmt.Fprintln(cmd.OutOrStdout(), strings.Join(experiments.Studies(), "\n"))
				return err
			}
			file, err := flags.study(append(args, "horrell-2017")[0])
			if err != nil {
				return err
			}
			if show {
				_, err := cmd.OutOrStdout().Write(file.Text)
				return err
			}
			return flags.run(cmd, file)
		},
	}
	cmd.Flags().BoolVar(&list, "list", false, "name the built-in studies")
	cmd.Flags().BoolVar(&show, "print", false, "print the study's experiment file")
	flags.addDataDir(cmd)
	flags.addTo(cmd)
	return cmd
}

// runFlags are those that run and reproduce share.
type runFlags struct {
	planFlags
	slurmFlags
	out, format, shard     string
	dryRun, force, replace bool
	predictions            bool
}

func (f *runFlags) addTo(cmd *cobra.Command) {
	f.planFlags.addTo(cmd)
	f.slurmFlags.addTo(cmd)
	f.addAllowCommands(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.out, "out", "", "results folder (default results/NAME)")
	addFormat(cmd, &f.format)
	flags.StringVar(&f.shard, "shard", "", "compute only part I of N, as I/N; a plain run then gathers the parts")
	flags.BoolVar(&f.dryRun, "dry-run", false, "show the plan and what is done already, and change nothing")
	flags.BoolVar(&f.force, "force", false, "compute finished runs again")
	flags.BoolVar(&f.predictions, "predictions", false, "write each run's targets, truths, means and sds under predictions/")
	flags.BoolVar(&f.replace, "replace", false, "replace another experiment's results in the folder")
	cmd.MarkFlagsMutuallyExclusive("shard", "slurm")
}

func (f *runFlags) run(cmd *cobra.Command, file experiments.File) error {
	formats, err := parseFormats(f.format)
	if err != nil {
		return err
	}
	shard, err := parseShard(f.shard)
	if err != nil {
		return err
	}
	if err := f.checkSlurm(cmd); err != nil {
		return err
	}
	plan, err := f.frozenPlan(cmd, file)
	if err != nil {
		return err
	}
	if f.out == "" {
		f.out = filepath.Join("results", folderName(plan.Experiment.Name))
	}
	f.out = paths.Clean(f.out)
	options := experiments.Options{
		Out: f.out, Jobs: f.jobs, Memory: int64(f.memory), Force: f.force, Shard: shard, Replace: f.replace, Predictions: f.predictions,
		AllowCommands: f.allowCommands, Shelve: true,
	}
	if err := plan.Experiment.CheckCommands(options); err != nil && !f.dryRun {
		return err
	}
	reports := reportClaim(formats, plan.Experiment.Inputs())
	// A task of a Slurm array was checked when it was submitted, and only adds records.
	if isTask := f.digest != "" && shard.Count > 0; !isTask {
		if err := plan.Check(options); err != nil {
			return err
		}
		if err := checkReports(f.out, formats, plan.Experiment); err != nil {
			return err
		}
	}
	if !f.slurm || f.memory > 0 { // this machine's memory says nothing of a cluster's
		if err := plan.Estimate(options).Check(); err != nil {
			return err
		}
	}
	switch {
	case f.slurm:
		return f.submit(cmd, file, plan)
	case f.dryRun:
		return showPlan(cmd, plan, options)
	}
	heap.Expect(plan.Len())
	results, err := execute(cmd, plan, options)
	if errors.Is(err, context.Canceled) {
		return unfinished{fmt.Errorf("interrupted; finished runs are kept in %s. To resume, %s", f.out, f.howToResume())}
	} else if err != nil {
		return unfinished{fmt.Errorf("%w\nFinished runs are kept. To resume, %s", err, f.howToResume())}
	}
	if shard.Count > 0 {
		cmd.PrintErrf("Shard %s is done. When all are, run without --shard to write the results.\n", f.shard)
		return failures(results)
	}
	err = writeReports(cmd, f.out, formats, reports.Inputs, stillIn(f.out, results))
	if err := errors.Join(err, report.Terminal(cmd.OutOrStdout(), results)); err != nil {
		return unfinished{err}
	}
	cmd.PrintErrf("Wrote %s in %s\n", strings.Join(append([]string{"results.csv"}, reports.Names...), ", "), f.out)
	return failures(results)
}

func (f *runFlags) howToResume() string {
	if f.force {
		return "run the same command without --force"
	}
	return "run the same command again"
}

// failures is an error when some run could not be finished.
func failures(results *result.Results) error {
	failed := 0
	for i := range results.Runs {
		if results.Runs[i].Status == result.Failed {
			failed++
		}
	}
	if failed > 0 {
		return unfinished{fmt.Errorf("%d of %d runs failed", failed, len(results.Runs))}
	}
	return nil
}

func parseShard(text string) (experiments.Shard, error) {
	if text == "" {
		return experiments.Shard{}, nil
	}
	left, right, _ := strings.Cut(text, "/")
	index, indexErr := strconv.Atoi(left)
	count, countErr := strconv.Atoi(right)
	if indexErr != nil || countErr != nil || index < 1 || index > count {
		return experiments.Shard{}, fmt.Errorf("--shard must be I/N with I from 1 to N, such as 2/8, not %q", text)
	}
	return experiments.Shard{Index: index, Count: count}, nil
}

var unsafeInFolder = regexp.MustCompile(`^\.+|[^\pL\pM\pN._-]+`)

// folderName turns an experiment's name into that of one folder.
func folderName(name string) string {
	return paths.Portable(unsafeInFolder.ReplaceAllString(name, "_"))
}
