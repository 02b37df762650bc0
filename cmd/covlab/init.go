package main

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/covlab/covlab/experiments/starter"
	"github.com/covlab/covlab/internal/store"
)

func init() { commands = append(commands, initCommand) }

const firstExperiment = "experiment.toml"

func initCommand() *cobra.Command {
	var r starter.Request
	cmd := &cobra.Command{
		Use:   "init [DATA.csv ...]",
		Short: "Write a commented experiment.toml for your data, or for the built-in data",
		Example: `  covlab init obs.csv
  covlab init obs.csv --value pm25 --set data.duplicates=mean
  covlab init temperatures.csv --value tmax --covariates elev
  covlab init wide.csv --stations sites.csv
  covlab init VAL.csv BEL.csv DUB.csv --stations sites.csv
  covlab init trials.csv --inputs dose,age --value response`,
		Args: cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			for _, path := range args {
				r.Files = append(r.Files, filepath.ToSlash(path))
			}
			r.Stations = filepath.ToSlash(r.Stations)
			if len(args) == 0 && (r.Stations != "" || r.Value != "" || r.Inputs != nil || r.Covariates != nil) {
				return errors.New("--value, --stations, --inputs and --covariates describe a data file; name it, as in: covlab init obs.csv --value pm25")
			}
			file := store.File{Path: firstExperiment, Advice: "edit it, or move it away first"}
			if err := file.Check(); err != nil {
				return err
			}
			draft, err := starter.New(r)
			if err != nil {
				return err
			}
			if err := file.Write(store.Bytes([]byte(draft.Text))); err != nil {
				return unfinished{err}
			}
			if draft.Doubt != nil {
				return fmt.Errorf("%w\nWrote %s, which needs that setting before it runs", draft.Doubt, firstExperiment)
			}
			warn(cmd, draft.Warnings)
			for _, choice := range draft.Choices {
				fmt.Fprintln(cmd.OutOrStdout(), choice)
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s. Next: covlab run %[1]s\n", firstExperiment)
			return err
		},
	}
	cmd.Flags().StringVar(&r.Value, "value", "", "the column of measurements")
	cmd.Flags().StringVar(&r.Stations, "stations", "", "a table of the stations' names and positions")
	cmd.Flags().StringSliceVar(&r.Inputs, "inputs", nil, "the input columns of a plain regression")
	cmd.Flags().StringSliceVar(&r.Covariates, "covariates", nil, "columns that explain part of the values, such as elevation")
	cmd.Flags().StringArrayVar(&r.Overrides, "set", nil, "a setting of the [data] table, as data.key=value")
	return cmd
}
