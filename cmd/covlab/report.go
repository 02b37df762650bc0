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

	"github.com/covlab/covlab/cmd/covlab/internal/heap"
	"github.com/covlab/covlab/experiments"
	"github.com/covlab/covlab/internal/paths"
	"github.com/covlab/covlab/internal/settings"
	"github.com/covlab/covlab/internal/store"
	"github.com/covlab/covlab/report"
	"github.com/covlab/covlab/result"
)

func init() { commands = append(commands, reportCommand) }

func reportCommand() *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:     "report DIR",
		Short:   "Write the reports again from stored results, training nothing",
		Example: "  covlab report results/horrell-2017\n  covlab report results/widths --format tex",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			formats, err := parseFormats(format)
			if err != nil {
				return err
			}
			dir := paths.Clean(args[0])
			r, err := readResults(dir, result.NewShelf(dir))
			if err != nil {
				return err
			}
			heap.Expect(len(r.Runs))
			if err := store.At(dir).Check(reportClaim(formats, nil)); err != nil {
				return err
			}
			// A run may have ended since the results were read.
			current := func() (_ *result.Results, err error) {
				if !store.At(dir).Holds(result.FileName, r.Write) {
					r, err = readResults(dir, result.NewShelf(dir))
				}
				return r, err
			}
			if err := writeReports(cmd, dir, formats, nil, current); err != nil {
				return unfinished{err}
			}
			for _, format := range formats {
				cmd.PrintErrln("wrote", filepath.Join(dir, "report."+format))
			}
			return report.Terminal(cmd.OutOrStdout(), r)
		},
	}
	addFormat(cmd, &format)
	return cmd
}

func addFormat(cmd *cobra.Command, format *string) {
	cmd.Flags().StringVar(format, "format", "md,html", "reports to write: any of md, html and tex, or none")
}

func parseFormats(flag string) ([]string, error) {
	if flag == "none" {
		return nil, nil
	}
	var formats []string
	for format := range strings.SplitSeq(flag, ",") {
		if format = strings.TrimSpace(format); !slices.Contains(report.Formats, format) {
			return nil, fmt.Errorf("--format takes none, or a list such as md,html: there is no format %q%s", format, settings.Suggest(format, report.Formats))
		}
		formats = append(formats, format)
	}
	return formats, nil
}

// readResults leaves the runs whole if the shelf is nil.
func readResults(dir string, shelf *result.Shelf) (*result.Results, error) {
	name := store.At(dir).Path(result.FileName)
	file, err := os.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s has no %s: give the --out folder of a finished covlab run", dir, result.FileName)
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	r, err := shelf.Read(file)
	if err != nil {
		return nil, fmt.Errorf("%s %w", name, err)
	}
	return r, experiments.AddTimes(r, dir)
}
