package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/covlab/covlab/report"
)

func init() { commands = append(commands, compareCommand) }

func compareCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "compare DIR DIR",
		Short: "Print paired differences between two folders of results",
		Long: "Print the second folder's scores less the first's, for each model and swept setting that both have.\n" +
			"Intervals resample seeds, calendar blocks and left-out stations, paired across the folders.",
		Example: "  covlab compare results/before results/after",
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 2 {
				return errors.New("compare takes two folders of results, as in: covlab compare results/before results/after")
			}
			before, err := readResults(args[0], nil)
			if err != nil {
				return err
			}
			after, err := readResults(args[1], nil)
			if err != nil {
				return err
			}
			return report.Compare(cmd.OutOrStdout(), before, after)
		},
	}
}
