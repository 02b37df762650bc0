package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/covlab/covlab/experiments/starter"
)

func init() { commands = append(commands, initCommand) }

const firstExperiment = "experiment.toml"

func initCommand() *cobra.Command {
	var r starter.Request
	cmd := &cobra.Command{
		Use:   "init [DATA.csv]",
		Short: "Write a commented experiment.toml for your data, or for the built-in data",
		Example: `  covlab init obs.csv
  covlab init obs.csv --value pm25 --set data.duplicates=mean
  covlab init wide.csv --stations sites.csv
  covlab init trials.csv --inputs dose,age --value response`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 {
				r.File, r.Stations = filepath.ToSlash(args[0]), filepath.ToSlash(r.Stations)
			} else if r.Stations != "" || r.Value != "" || r.Inputs != nil {
				return errors.New("--value, --stations and --inputs describe a data file; name it, as in: covlab init obs.csv --value pm25")
			}
			draft, err := starter.New(r)
			if err != nil {
				return err
			}
			if err := writeNew(firstExperiment, draft.Text); err != nil {
				return err
			}
			if draft.Doubt != nil {
				return fmt.Errorf("%w\nWrote %s, which needs that setting before it runs", draft.Doubt, firstExperiment)
			}
			warn(cmd, draft.Warnings)
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s. Next: covlab run %[1]s\n", firstExperiment)
			return err
		},
	}
	cmd.Flags().StringVar(&r.Value, "value", "", "the column of measurements")
	cmd.Flags().StringVar(&r.Stations, "stations", "", "a table of the stations' names and positions")
	cmd.Flags().StringSliceVar(&r.Inputs, "inputs", nil, "the input columns of a plain regression")
	cmd.Flags().StringArrayVar(&r.Overrides, "set", nil, "a setting of the [data] table, as data.key=value")
	return cmd
}

// writeNew writes a file that must not exist yet.
func writeNew(path, text string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists already, and is left as it is; edit it, or move it away first", path)
	} else if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	if err = errors.Join(err, file.Close()); err != nil {
		return unfinished{errors.Join(err, os.Remove(path))}
	}
	return nil
}
