package main

import (
	"testing"

	"github.com/covlab/covlab/models/kerneltest"
)

func TestCauchyConforms(t *testing.T) {
	if err := kerneltest.Check(new(settings)); err != nil {
		t.Error(err)
	}
}
