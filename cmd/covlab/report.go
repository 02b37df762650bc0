package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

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
			r, err := readResults(args[0])
			if err != nil {
				return err
			}
			if err := writeReports(args[0], r, formats); err != nil {
				return err
			}
			for _, format := range formats {
				cmd.PrintErrln("wrote", filepath.Join(args[0], "report."+format))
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

func readResults(dir string) (*result.Results, error) {
	name := filepath.Join(dir, result.FileName)
	file, err := os.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s has no %s: give the --out folder of a finished covlab run", dir, result.FileName)
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	r, err := result.Read(file)
	if err != nil {
		return nil, fmt.Errorf("%s %w", name, err)
	}
	return r, nil
}

// writeReports writes the reports in the formats, and removes the figures and tables that they no longer have.
func writeReports(dir string, r *result.Results, formats []string) error {
	folder := store.Folder{Dir: dir}
	written := map[string]bool{}
	err := report.Files(r, formats, func(name string, content []byte) error {
		written[name] = true
		if err := folder.Check(name); err != nil {
			return err
		}
		if err := folder.Write(name, content); err != nil {
			return unfinished{err}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return folder.Prune(func(name string) bool {
		format := map[string]string{".svg": "md", ".pdf": "tex", ".tex": "tex"}[path.Ext(name)]
		return !written[name] && slices.Contains(formats, format) && (path.Dir(name) == "figures" || path.Dir(name) == "tables")
	})
}
