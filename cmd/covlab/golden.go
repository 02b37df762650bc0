package main

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/covlab/covlab/experiments"
	"github.com/covlab/covlab/golden"
	"github.com/covlab/covlab/internal/store"
	"github.com/covlab/covlab/report"
	"github.com/covlab/covlab/result"
)

func init() { commands = append(commands, goldenCommand) }

func goldenCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "golden",
		Short:   "Record an experiment's numbers, or check that they still hold",
		Example: "  covlab golden update experiment.toml\n  covlab golden check experiment.toml",
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return errors.New("golden takes update or check") },
	}
	cmd.AddCommand(
		goldenAction("update", "Compute the experiment and record its numbers", updateGolden),
		goldenAction("check", "Compute the experiment and compare it with the record", checkGolden),
	)
	return cmd
}

// goldenAction makes a subcommand. Its act gets the golden file's path, and a function that computes afresh.
func goldenAction(name, short string, act func(cmd *cobra.Command, path string, compute func() (*result.Results, error)) error) *cobra.Command {
	var flags planFlags
	var path string
	cmd := &cobra.Command{
		Use:     name + " FILE.toml|STUDY",
		Short:   short,
		Example: fmt.Sprintf("  covlab golden %s experiment.toml\n  covlab golden %[1]s horrell-2017 --golden golden/horrell-2017.golden.toml", name),
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			read := experiments.ReadFile
			if slices.Contains(experiments.Studies(), args[0]) {
				read = flags.study
			} else if flags.dataDir != "" {
				return errors.New("--data-dir is for a built-in study; an experiment file names its own data")
			}
			file, err := read(args[0])
			if err != nil {
				return err
			}
			plan, err := flags.plan(cmd, file)
			if err != nil {
				return err
			}
			if path == "" {
				path = strings.TrimSuffix(file.Path, ".toml") + ".golden.toml"
			}
			return act(cmd, path, func() (*result.Results, error) {
				return execute(cmd, plan, experiments.Options{Jobs: flags.jobs, Memory: int64(flags.memory)})
			})
		},
	}
	flags.addTo(cmd)
	flags.addDataDir(cmd)
	cmd.Flags().StringVar(&path, "golden", "", "the golden file (default FILE.golden.toml)")
	return cmd
}

func updateGolden(cmd *cobra.Command, path string, compute func() (*result.Results, error)) error {
	if _, err := readEarlierGolden(path); err != nil {
		return err
	}
	results, err := compute()
	if err != nil {
		return unfinished{err}
	}
	if err := failures(results); err != nil {
		return fmt.Errorf("%w, so %s is not written", err, path)
	}
	earlier, err := readEarlierGolden(path) // with any edits made during the work
	if err != nil {
		return err
	}
	// A golden file is known by its format, not by its bytes: users edit it, and an update keeps their edits.
	file := store.File{Path: path, IsOwn: func([]byte) bool { return earlier != nil }, Advice: "choose another --golden"}
	if err := file.Write(golden.Record(results, earlier).Write); err != nil {
		return unfinished{err}
	}
	_, err = fmt.Fprintf(cmd.OutOrStdout(), "Recorded %d runs in %s\n", len(results.Runs), path)
	return err
}

// readEarlierGolden reads the file that an update will replace, if there is one. Any other kind of file is refused.
func readEarlierGolden(path string) (*golden.File, error) {
	earlier, err := golden.Read(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w\nIt is left as it is; mend or remove it, or choose another --golden", err)
	}
	return earlier, nil
}

func checkGolden(cmd *cobra.Command, path string, compute func() (*result.Results, error)) error {
	expected, err := golden.Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s: no such file; `covlab golden update` records one", path)
	} else if err != nil {
		return err
	}
	results, err := compute()
	if err != nil {
		return unfinished{err}
	}
	var rows [][]string
	for _, d := range expected.Check(results) {
		rows = append(rows, []string{string(d.Kind), d.Run, d.Item, d.Expected, d.Got, d.Allowed})
	}
	if len(rows) == 0 {
		_, err := fmt.Fprintf(cmd.OutOrStdout(), "All %d runs match %s\n", len(results.Runs), path)
		return err
	}
	err = report.Table(cmd.OutOrStdout(), []string{"difference", "run", "item", "expected", "got", "allowed"}, rows)
	advice := ""
	if expected.Version == 1 {
		advice = "\nAn earlier covlab wrote it, and some defaults have changed since. Follow the upgrade steps in CHANGELOG.md to get its numbers back, " +
			"or accept the new ones with `covlab golden update`"
	}
	return unfinished{errors.Join(fmt.Errorf("the results differ from %s%s", path, advice), err)}
}
