package main

import (
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/covlab/covlab/experiments"
	"github.com/covlab/covlab/report"
	"github.com/covlab/covlab/result"
)

// execute carries out a plan, with its warnings and its progress on standard error.
func execute(cmd *cobra.Command, plan *experiments.Plan, options experiments.Options) (*result.Results, error) {
	announce(cmd, plan.Estimate(options))
	p := newProgress(cmd)
	for i := range plan.Len() {
		if options.Shard.Has(i) {
			p.total++
		}
	}
	efforts := map[experiments.Effort]int{}
	options.Advance = p.show
	options.Warn = func(message string) {
		p.clear()
		cmd.PrintErrln(message)
	}
	options.Done = func(effort experiments.Effort) {
		p.ended++
		efforts[effort]++
	}
	results, err := promptly(cmd.Context(), runGrace, func() (*result.Results, error) { return plan.Execute(cmd.Context(), options) })
	p.clear()
	if err == nil {
		cmd.PrintErrf("Runs: %d computed, %d reused, %d rescored.\n", efforts[experiments.Computed], efforts[experiments.Reused], efforts[experiments.Rescored])
	}
	return results, err
}

// progress shows how far the work has come: as a bar on a terminal, and otherwise as lines at growing intervals.
// The bar's errors are those of writing to standard error, and stop nothing.
type progress struct {
	cmd          *cobra.Command
	bar          *progressbar.ProgressBar // nil without a terminal
	ended, total int                      // runs
	began        time.Time
	nextLine     time.Duration
}

const barSteps = 1000

func newProgress(cmd *cobra.Command) *progress {
	p := &progress{cmd: cmd, began: time.Now(), nextLine: time.Minute}
	if term.IsTerminal(int(os.Stderr.Fd())) {
		p.bar = progressbar.NewOptions(barSteps, progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetWidth(30), progressbar.OptionSetPredictTime(false))
	}
	return p
}

func (p *progress) show(share float64) {
	if p.cmd.Context().Err() != nil {
		return
	}
	elapsed := time.Since(p.began)
	text := fmt.Sprintf("%d of %d runs done after %s", p.ended, p.total, roughly(elapsed.Seconds()))
	if share > 0 && share < 1 && elapsed > 3*time.Second {
		text += fmt.Sprintf(", about %s left", roughly(elapsed.Seconds()*(1-share)/share))
	}
	if p.bar != nil {
		p.bar.Describe(text)
		_ = p.bar.Set(min(int(share*barSteps), barSteps-1))
	} else if elapsed >= p.nextLine {
		p.nextLine += min(p.nextLine, time.Hour)
		p.cmd.PrintErrf("%.1f%%: %s.\n", 100*share, text)
	}
}

func (p *progress) clear() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}

// describeCommands lists the programs that an experiment would start, if there are any.
func describeCommands(e *experiments.Experiment) string {
	commands := e.Commands()
	if commands == nil {
		return ""
	}
	return "Programs, which start only with --allow-commands:\n  " + strings.Join(commands, "\n  ") + "\n"
}

// showPlan lists the runs, what is left to do for each, and what that will take.
func showPlan(cmd *cobra.Command, plan *experiments.Plan, o experiments.Options) error {
	var rows [][]string
	done := 0
	for i, p := range plan.Progress(o.Out) {
		state := "score " + strings.Join(p.Missing, ", ")
		switch {
		case !o.Shard.Has(i):
			continue
		case o.Force || !p.Fitted:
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
	_, err := fmt.Fprintf(cmd.OutOrStdout(), "%s%d runs: %d done, %d to do, in %s\n", describeCommands(plan.Experiment), len(rows), done, len(rows)-done, o.Out)
	if err == nil && done < len(rows) {
		_, err = fmt.Fprintln(cmd.OutOrStdout(), describeEstimate(plan.Estimate(o)))
	}
	return err
}
