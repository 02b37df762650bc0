package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/covlab/covlab/experiments"
	"github.com/covlab/covlab/internal/parallel"
	"github.com/covlab/covlab/internal/paths"
	"github.com/covlab/covlab/internal/store"
	"github.com/covlab/covlab/models/gp"
	"github.com/covlab/covlab/report"
	"github.com/covlab/covlab/report/figure"
	"github.com/covlab/covlab/result"
)

func init() { commands = append(commands, predictCommand) }

type predictFlags struct {
	planFlags
	question             experiments.Question
	model, plot, dataDir string
	seed                 int64
	latent               bool
	inputs               []string // the files that the model reads
}

func predictCommand() *cobra.Command {
	var f predictFlags
	cmd := &cobra.Command{
		Use:   "predict FILE.toml|MODEL.json --at POINTS.csv",
		Short: "Predict at any points, in the data's own units",
		Long: `Predict at any points, in the data's own units.

From an experiment, the preparation and the model are fitted to all the data, whatever the split.
From a file in a results folder's models, nothing is fitted again. Either is conditioned on all the data.
Prints CSV: the points' columns, then mean, sd, and the ends of the 95% interval as low and high.`,
		Example: `  covlab predict experiment.toml --model matern --at points.csv > predictions.csv
  covlab predict experiment.toml --at points.csv --latent --samples 3 --plot band.svg
  covlab predict results/experiment/models/matern.json --at points.csv`,
		ValidArgsFunction: cobra.FixedCompletions([]string{"toml", "json"}, cobra.ShellCompDirectiveFilterFileExt),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 || f.question.At == "" {
				return errors.New("predict takes one experiment or model file and a table of points, as in: covlab predict experiment.toml --at points.csv")
			}
			return f.predict(cmd, args[0])
		},
	}
	f.addTo(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.question.At, "at", "", "table of points: the inputs, or a time with a station or a position")
	flags.StringVar(&f.model, "model", "", "name of the model, if the experiment has several")
	flags.Int64Var(&f.seed, "seed", 0, "seed of the fit and the samples (default the experiment's first)")
	flags.BoolVar(&f.latent, "latent", false, "predict the process without its noise, not an observation")
	flags.IntVar(&f.question.Samples, "samples", 0, "add so many joint samples as columns")
	flags.StringVar(&f.plot, "plot", "", "draw a band or maps in this .svg, .png or .pdf file")
	flags.StringVar(&f.dataDir, "data-dir", "", "for a model file: the experiment's folder, if it has moved")
	return cmd
}

func (f *predictFlags) predict(cmd *cobra.Command, path string) error {
	format, err := f.plotFormat()
	if err != nil {
		return err
	}
	query, err := f.query(cmd, path)
	if err != nil {
		return err
	}
	estimate := query.Estimate(experiments.Options{Jobs: f.jobs, Memory: int64(f.memory)})
	if err := estimate.Check(); err != nil {
		return err
	}
	announce(cmd, estimate)
	var draw drawing
	if f.plot != "" {
		if err := f.plotFile().Check(); err != nil {
			return err
		}
		if draw, err = chooseDrawing(query); err != nil {
			return fmt.Errorf("--plot: %w", err)
		}
	}
	ctx := cmd.Context()
	if f.jobs > 0 {
		ctx = parallel.WithJobs(ctx, f.jobs)
	}
	answer, err := query.Answer(ctx)
	var plot *result.Plot
	if err == nil && draw != nil {
		plot, err = draw(ctx, answer)
	}
	if err != nil {
		return unfinished{err}
	}
	warn(cmd, answer.Notes)
	// The plot comes first, since a reader such as head may close the output early.
	if err := errors.Join(f.writePlot(plot, format), writeAnswer(cmd.OutOrStdout(), answer)); err != nil {
		return unfinished{err}
	}
	return nil
}

func (f *predictFlags) writePlot(plot *result.Plot, format string) error {
	if plot == nil {
		return nil
	}
	picture, err := report.Plot(plot, format)
	if err != nil {
		return err
	}
	return f.plotFile().Write(store.Bytes(store.Seal(picture)))
}

func (f *predictFlags) plotFile() store.File {
	return store.File{
		Path: f.plot, Inputs: append(slices.Clone(f.inputs), f.question.At), IsOwn: store.IsSealed,
		Advice: "move it, or choose another --plot",
	}
}

func (f *predictFlags) plotFormat() (string, error) {
	format := strings.ToLower(strings.TrimPrefix(filepath.Ext(f.plot), "."))
	if f.plot != "" && !slices.Contains(figure.Formats, format) {
		return "", fmt.Errorf("--plot must name a file that ends in .%s, not %q", strings.Join(figure.Formats, ", ."), f.plot)
	}
	if _, err := os.Stat(paths.Dir(f.plot)); err != nil {
		return "", fmt.Errorf("--plot: there is no folder %s", filepath.Dir(f.plot))
	}
	return format, nil
}

func (f *predictFlags) query(cmd *cobra.Command, path string) (*experiments.Query, error) {
	q := f.question
	if f.latent {
		q.Of = gp.Latent
	}
	if cmd.Flags().Changed("seed") {
		q.Seed = &f.seed
	}
	if strings.EqualFold(filepath.Ext(path), ".json") {
		if f.model != "" || f.overrides != nil {
			return nil, errors.New("a model file holds one fitted model, so --model and --set do not apply")
		}
		if _, err := os.Stat(path); err != nil {
			return nil, err
		}
		saved, err := experiments.LoadModel(path, f.dataDir)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("%w; if the data or the results have moved, give the experiment's folder with --data-dir", err)
		} else if err != nil {
			return nil, err
		}
		f.inputs = saved.Inputs
		return saved.Query(q)
	}
	if f.dataDir != "" {
		return nil, errors.New("--data-dir is for a model file; an experiment takes --set data.file=PATH")
	}
	e, err := f.load(cmd, path)
	if err != nil {
		return nil, err
	}
	f.inputs = e.Inputs()
	return e.Query(f.model, q)
}
