package main

import (
	"context"
	"time"
)

// After a signal, runs have runGrace to stop, and the whole command has commandGrace.
const runGrace, commandGrace = 400 * time.Millisecond, 700 * time.Millisecond

// promptly returns what do returns, unless do outlasts the context by more than grace, as a large factorisation can.
// The process must then exit. That loses nothing, since every file appears by rename.
func promptly[T any](ctx context.Context, grace time.Duration, do func() (T, error)) (T, error) {
	var value, none T
	done, late := make(chan error, 1), make(chan struct{})
	go func() {
		var err error
		value, err = do()
		done <- err
	}()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(grace, func() { close(late) }) })()
	select {
	case err := <-done:
		return value, err
	case <-late:
		return none, ctx.Err()
	}
}
