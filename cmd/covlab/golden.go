package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/covlab/covlab/experiments"
	"github.com/covlab/covlab/golden"
	"github.com/covlab/covlab/internal/paths"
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
	var replace bool
	update := goldenAction("update", "Compute the experiment and record its numbers", func(cmd *cobra.Command, g goldenTarget) error {
		return updateGolden(cmd, g, replace)
	})
	update.Flags().BoolVar(&replace, "replace", false, "replace another experiment's golden file")
	cmd.AddCommand(update, goldenAction("check", "Compute the experiment and compare it with the record", checkGolden))
	return cmd
}

const goldenEnding = ".golden.toml"

// goldenTarget is an experiment and the path of its golden file.
type goldenTarget struct {
	experiment experiments.File
	path       string
	compute    func() (*result.Results, error) // afresh
}

func defaultGolden(file experiments.File) string {
	return strings.TrimSuffix(file.Path, ".toml") + goldenEnding
}

// goldenAction makes a subcommand.
func goldenAction(name, short string, act func(*cobra.Command, goldenTarget) error) *cobra.Command {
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
			options := experiments.Options{Jobs: flags.jobs, Memory: int64(flags.memory), AllowCommands: flags.allowCommands}
			if err := plan.Experiment.CheckCommands(options); err != nil {
				return err
			}
			return act(cmd, goldenTarget{file, cmp.Or(path, defaultGolden(file)), func() (*result.Results, error) {
				return execute(cmd, plan, options)
			}})
		},
	}
	flags.addTo(cmd)
	flags.addDataDir(cmd)
	flags.addAllowCommands(cmd)
	cmd.Flags().StringVar(&path, "golden", "", "the golden file (default FILE.golden.toml)")
	return cmd
}

func updateGolden(cmd *cobra.Command, g goldenTarget, replace bool) error {
	if _, err := g.readEarlier(replace); err != nil {
		return err
	}
	results, err := g.compute()
	if err != nil {
		return unfinished{err}
	}
	if err := failures(results); err != nil {
		return fmt.Errorf("%w, so %s is not written", err, g.path)
	}
	earlier, err := g.readEarlier(replace) // with any edits made during the work
	if err != nil {
		return err
	}
	record := golden.Record(results, earlier)
	if record.Experiment, err = g.experimentName(); err != nil {
		return err
	}
	// A golden file is known by its format, not by its bytes: users edit it, and an update keeps their edits.
	file := store.File{Path: g.path, IsOwn: func([]byte) bool { return earlier != nil }, Advice: "choose another --golden"}
	if err := file.Write(record.Write); err != nil {
		return unfinished{err}
	}
	_, err = fmt.Fprintf(cmd.OutOrStdout(), "Recorded %d runs in %s\n", len(results.Runs), g.path)
	return err
}

// dir is the folder from which the golden file names its experiment.
func (g goldenTarget) dir() string { return filepath.Dir(paths.Resolve(g.path)) }

// experimentName names the experiment as its golden file does.
func (g goldenTarget) experimentName() (string, error) {
	if g.experiment.Study {
		return g.experiment.Stem(), nil
	}
	return paths.Rel(g.dir(), g.experiment.Path)
}

// readEarlier reads the file that an update will replace, if there is one. Any other kind of file is refused.
func (g goldenTarget) readEarlier(replace bool) (*golden.File, error) {
	earlier, err := golden.Read(g.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("%w\nIt is left as it is; mend or remove it, or choose another --golden", err)
	}
	if other := g.otherOwner(earlier); other != "" && !replace {
		return nil, fmt.Errorf("%s is the golden file of another experiment, %s; choose another --golden, or give --replace to replace it", g.path, other)
	}
	return earlier, nil
}

// otherOwner returns the experiment that a golden file belongs to, unless it is this one.
func (g goldenTarget) otherOwner(earlier *golden.File) string {
	isStudy := func(name string) bool { return slices.Contains(experiments.Studies(), name) }
	isFile := func(name string) bool {
		_, err := os.Stat(paths.Join(g.dir(), name))
		return err == nil
	}
	owner := earlier.Experiment
	switch stem := strings.TrimSuffix(filepath.Base(g.path), goldenEnding); {
	case owner != "":
	case isFile(stem + ".toml"): // a file that names no experiment is known by its own name
		owner = stem + ".toml"
	case isStudy(stem):
		owner = stem
	}
	own, _ := g.experimentName() // the update reports any error
	renamedTogether := !isStudy(owner) && !isFile(owner) && paths.Same(g.path, defaultGolden(g.experiment))
	if owner == own || renamedTogether {
		return ""
	}
	return owner
}

func checkGolden(cmd *cobra.Command, g goldenTarget) error {
	path := g.path
	expected, err := golden.Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s: no such file; `covlab golden update` records one", path)
	} else if err != nil {
		return err
	}
	results, err := g.compute()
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
