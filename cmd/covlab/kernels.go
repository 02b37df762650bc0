package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/covlab/covlab/experiments"
	"github.com/covlab/covlab/models"
	"github.com/covlab/covlab/report"
)

func init() { commands = append(commands, kernelsCommand) }

func kernelsCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "kernels [KERNEL]",
		Short:   "List the kernels with their formulas and settings",
		Example: "  covlab kernels\n  covlab kernels neural   # with its training settings too",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			out, definitions := cmd.OutOrStdout(), models.Definitions()
			if len(args) == 1 {
				d, err := models.Lookup(args[0])
				if err != nil {
					return err
				}
				definitions = []models.Definition{d}
			}
			fmt.Fprintln(out, "r is the length of the lag after division by length_scale.")
			fmt.Fprintln(out, "Any kernel but empirical also takes axes, the names of those that it sees, and angle, the bearing of the first.")
			for _, d := range definitions {
				fmt.Fprintf(out, "\n%s: %s\n", d.Name, d.Formula)
				rows, err := experiments.Defaults(d, len(args) == 1)
				if err == nil && len(rows) > 0 {
					err = report.Table(out, []string{"setting", "default", "meaning"}, rows)
				}
				if err != nil {
					return err
				}
			}
			return nil
		},
	}
}
