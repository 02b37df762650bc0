package main

import (
	"errors"
	"fmt"
	"math"
	"runtime/debug"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/covlab/covlab/data/table"
	"github.com/covlab/covlab/experiments"
)

// longWork is the estimate, in seconds on one core, from which work is announced.
const longWork = 60

// byteSize is a flag such as 4GB. Zero means that it was not given.
type byteSize int64

func (b *byteSize) Set(text string) error {
	bytes, err := humanize.ParseBytes(text)
	if err != nil || bytes < 1e6 || bytes > math.MaxInt64 {
		return errors.New("give a size with its unit, such as 4GB or 500MB")
	}
	*b = byteSize(bytes)
	return nil
}

func (b *byteSize) String() string {
	if *b == 0 {
		return ""
	}
	return fmt.Sprintf("%dB", int64(*b))
}

func (*byteSize) Type() string { return "size" }

// keepWithin makes the garbage collector work to stay under a budget, unless GOMEMLIMIT is lower.
// The margin is for the program's code, and for garbage that is made while a collection runs.
func keepWithin(budget int64) {
	const code = 25e6
	debug.SetMemoryLimit(min(debug.SetMemoryLimit(-1), max(code, budget/10*9-code)))
}

// announce gives the estimate of work that will be long.
func announce(cmd *cobra.Command, e experiments.Estimate) {
	if e.Seconds >= longWork {
		cmd.PrintErrln(describeEstimate(e))
	}
}

// describeEstimate gives the time and the memory in a sentence.
func describeEstimate(e experiments.Estimate) string {
	text := "Estimate: " + roughly(e.Seconds) + " on one core"
	if e.Jobs > 1 {
		text += fmt.Sprintf(", or %s on %d", roughly(e.Seconds/float64(e.Jobs)), e.Jobs)
	}
	text += fmt.Sprintf("; %s of memory, within a budget of %s.", humanize.Bytes(uint64(e.Memory)), humanize.Bytes(uint64(e.Budget)))
	if e.Programs {
		text += " The time and memory of the programs come on top."
	}
	return text
}

// roughly writes a time in the largest unit of which it has two or more.
func roughly(seconds float64) string {
	unit, length := "second", 1.0
	for _, larger := range []struct {
		unit   string
		length float64
	}{{"minute", 60}, {"hour", 3600}, {"day", 86400}, {"year", 365 * 86400}} {
		if seconds >= 2*larger.length {
			unit, length = larger.unit, larger.length
		}
	}
	return table.Counted(int(max(1, math.Round(seconds/length))), unit)
}
