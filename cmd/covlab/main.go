// Command covlab reproduces, ablates and reports on Gaussian-process covariance kernels.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/covlab/covlab/internal/build"
	"github.com/covlab/covlab/internal/store"
)

// commands makes the subcommands. Each file adds its own.
var commands []func() *cobra.Command

// unfinished marks an error that is no fault of the input, and exits with status 1.
// Every other error, and a refusal to lose a file, is bad usage or input, and exits with status 2.
type unfinished struct{ error }

func (u unfinished) Unwrap() error { return u.error }

func isRefusal(err error) bool { return errors.As(err, new(store.Refusal)) }

func main() {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup. A closed terminal does not reach the programs of models, so covlab must end them
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	root := &cobra.Command{
		Use:           "covlab",
		Short:         "Reproduce, ablate and report on Gaussian-process covariance kernels",
		Example:       "  covlab reproduce\n  covlab init obs.csv && covlab run experiment.toml",
		Version:       build.Version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	for _, command := range commands {
		root.AddCommand(command())
	}
	_, err := promptly(ctx, commandGrace, func() (*cobra.Command, error) { return root.ExecuteContextC(ctx) })
	if err == nil {
		return
	}
	if err == ctx.Err() { //nolint:errorlint // a wrapped one says more
		err = unfinished{errors.New("interrupted")}
	}
	fmt.Fprintln(os.Stderr, "covlab:", err)
	if !isRefusal(err) && (errors.As(err, new(unfinished)) || errors.Is(err, context.Canceled)) {
		os.Exit(1)
	}
	os.Exit(2)
}
