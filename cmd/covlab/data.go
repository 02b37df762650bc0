package main

import (
	"fmt"
	"io"
	"reflect"
	"slices"

	"github.com/spf13/cobra"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/data/describe"
	"github.com/covlab/covlab/experiments"
	"github.com/covlab/covlab/report"
	"github.com/covlab/covlab/result"
)

func init() { commands = append(commands, dataCommand) }

func dataCommand() *cobra.Command {
	var flags planFlags
	cmd := &cobra.Command{
		Use:               "data FILE.toml",
		Short:             "Show how an experiment's data are read",
		Example:           "  covlab data experiment.toml\n  covlab data experiment.toml --set data.duplicates=mean",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: cobra.FixedCompletions([]string{"toml"}, cobra.ShellCompDirectiveFilterFileExt),
		RunE: func(cmd *cobra.Command, args []string) error {
			e, err := experiments.Load(args[0], flags.overrides...)
			if err != nil {
				return err
			}
			var shown []*experiments.Setup
			for _, setup := range e.Setups {
				if slices.ContainsFunc(shown, func(other *experiments.Setup) bool {
					return reflect.DeepEqual(other.Source, setup.Source) && reflect.DeepEqual(other.Preparation, setup.Preparation)
				}) {
					continue
				}
				set, err := data.Load(setup.Source, e.Dir, setup.Preparation)
				if err != nil {
					return err
				}
				d := describe.Of(set)
				if setup.Dataset() != "" {
					d.Source = setup.Dataset() + ": " + d.Source
				}
				if err := showData(cmd.OutOrStdout(), d); err != nil {
					return unfinished{err}
				}
				warn(cmd, d.Notes)
				shown = append(shown, setup)
			}
			return nil
		},
	}
	flags.addSet(cmd)
	return cmd
}

func showData(w io.Writer, d result.Data) error {
	const mostRows = 40
	for _, fact := range slices.Concat([]result.Fact{{Name: "Data", Text: d.Source}}, d.Facts, []result.Fact{{Name: "Digest", Text: d.Digest}}) {
		if _, err := fmt.Fprintf(w, "%-12s %s\n", fact.Name, fact.Text); err != nil {
			return err
		}
	}
	if len(d.Stations) == 0 || len(d.Stations) > mostRows {
		return nil
	}
	header := []string{"station", d.Axes[0].Name + " " + d.Axes[0].Unit, d.Axes[1].Name + " " + d.Axes[1].Unit, "values", "misfit"}
	var rows [][]string
	for _, s := range d.Stations {
		rows = append(rows, []string{s.Name, fmt.Sprintf("%.2f", s.East), fmt.Sprintf("%.2f", s.North), fmt.Sprint(s.Observed), fmt.Sprintf("%+.3f", s.Misfit)})
	}
	return report.Table(w, header, rows)
}
