package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/covlab/covlab/experiments"
	"github.com/covlab/covlab/report"
	"github.com/covlab/covlab/result"
)

// execute carries out a plan, with warnings on standard error and a bar if that is a terminal.
func execute(cmd *cobra.Command, plan *experiments.Plan, options experiments.Options) (*result.Results, error) {
	total, efforts := 0, map[experiments.Effort]int{}
	for i := range plan.Len() {
		if options.Shard.Has(i) {
			total++
		}
	}
	bar := progressbar.NewOptions(max(total, 1),
		progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetVisibility(term.IsTerminal(int(os.Stderr.Fd()))),
		progressbar.OptionSetDescription("runs"), progressbar.OptionShowCount(), progressbar.OptionSetWidth(30),
		progressbar.OptionSetRenderBlankState(true), progressbar.OptionClearOnFinish())
	// The bar's errors are those of writing to standard error, and stop nothing.
	options.Warn = func(message string) {
		_ = bar.Clear()
		cmd.PrintErrln(message)
	}
	options.Done = func(effort experiments.Effort) {
		_ = bar.Add(1)
		efforts[effort]++
	}
	results, err := plan.Execute(cmd.Context(), options)
	_ = bar.Clear()
	if err == nil {
		cmd.PrintErrf("Runs: %d computed, %d reused, %d rescored.\n", efforts[experiments.Computed], efforts[experiments.Reused], efforts[experiments.Rescored])
	}
	return results, err
}

// showPlan lists the runs, and what is left to do for each.
func showPlan(cmd *cobra.Command, plan *experiments.Plan, out string, shard experiments.Shard, force bool) error {
	var rows [][]string
	done := 0
	for i, p := range plan.Progress(out) {
		state := "score " + strings.Join(p.Missing, ", ")
		switch {
		case !shard.Has(i):
			continue
		case force || !p.Fitted:
			state = "to run"
		case p.Done():
			state = "done"
			done++
		}
		rows = append(rows, []string{p.Run.String(), state})
	}
	if err := report.Table(cmd.OutOrStdout(), []string{"run", "state"}, rows); err != nil {
		return err
	}
	_, err := fmt.Fprintf(cmd.OutOrStdout(), "%d runs: %d done, %d to do, in %s\n", len(rows), done, len(rows)-done, out)
	return err
}
