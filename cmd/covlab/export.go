package main

import (
	"errors"

	"github.com/spf13/cobra"
)

func init() { commands = append(commands, exportCommand) }

func exportCommand() *cobra.Command {
	var flags planFlags
	var out string
	var replace bool
	cmd := &cobra.Command{
		Use:   "export FILE.toml --out DIR",
		Short: "Write the splits, so that predictions made elsewhere can be scored",
		Long: `Write the splits, so that predictions made elsewhere can be scored.

The folder gets the training rows, the test rows, the targets of forecasts and of cross-validation,
and a README.txt that says what each target may be predicted from. Add mean and sd to a file of
targets, and name it as predictions or cv_predictions in a [[model]].`,
		Example:           "  covlab export experiment.toml --out splits",
		ValidArgsFunction: cobra.FixedCompletions([]string{"toml"}, cobra.ShellCompDirectiveFilterFileExt),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 || out == "" {
				return errors.New("export takes one experiment file and a folder, as in: covlab export experiment.toml --out splits")
			}
			e, err := flags.load(cmd, args[0])
			if err != nil {
				return err
			}
			export, err := e.Export(out)
			if err != nil {
				return err
			}
			warn(cmd, export.Warnings)
			export.Replace, export.Warn = replace, warner(cmd)
			if err := export.Write(cmd.OutOrStdout()); err != nil {
				return unfinished{err}
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&out, "out", "", "folder for the files")
	cmd.Flags().BoolVar(&replace, "replace", false, "replace another experiment's splits in the folder")
	flags.addSet(cmd)
	return cmd
}
