package main

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

func TestWorkThatIgnoresASignalIsLeftBehind(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Minute, cancel)
		began, never := time.Now(), make(chan int)
		defer close(never)
		_, err := promptly(ctx, commandGrace, func() (int, error) { return <-never, nil })
		if late := time.Since(began) - time.Minute; !errors.Is(err, context.Canceled) || late < 0 || late >= time.Second {
			t.Errorf("returned %v after the signal, with the error %v", late, err)
		}
	})
}
