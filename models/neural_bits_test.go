package models_test

import (
	"encoding/binary"
	"hash/fnv"
	"os"
	"os/exec"
	"runtime"
	"testing"

	"github.com/covlab/covlab/internal/linalg"
	"github.com/covlab/covlab/internal/rng"
	"github.com/covlab/covlab/internal/vec"
	"github.com/covlab/covlab/likelihood"
	"github.com/covlab/covlab/models"
)

// trainedDigest is the same on every CPU and for every build. If it changes, so have all stored results.
const trainedDigest = 0xc827ea75483387d9

func TestTrainedWeightsAreTheSameEverywhere(t *testing.T) {
	theta, step := networkTrainer(t, 7, 30)
	for range 300 {
		step()
	}
	k, _ := buildNetwork(t, &models.Neural{Hidden: 7}, 3, 10, true)
	random, s := rng.New(1, rng.Training, 0), new(models.Scratch)
	for n := 1; n < 300; n += 1 + n/3 {
		s.Reset()
		points, values, weights, grad := scatter(random, n, 3, 10), s.Matrix(n, n), s.Matrix(n, n), s.Zeros(len(theta))
		pullback := k.Eval(values, theta, points, points, s)
		weights.Copy(values)
		linalg.Symmetrise(weights)
		terms, err := likelihood.ShiftedGradient(weights, points.Axes[0], 1, s)
		if err != nil {
			t.Fatal(err)
		}
		pullback(grad, weights)
		vec.Axpy(theta, 0.01/terms.LogDensity(), grad)
	}
	digest := fnv.New64a()
	if err := binary.Write(digest, binary.LittleEndian, theta); err != nil || digest.Sum64() != trainedDigest {
		t.Fatalf("the weights' digest is %#x (%v), want %#x", digest.Sum64(), err, uint64(trainedDigest))
	}
}

func TestTrainedWeightsOnNarrowerVectors(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("only amd64 has several paths")
	}
	for _, off := range []string{"cpu.avx512f=off", "cpu.avx2=off"} {
		command := exec.CommandContext(t.Context(), os.Args[0], "-test.run=TestTrainedWeightsAreTheSameEverywhere")
		command.Env = append(os.Environ(), "GODEBUG="+off)
		if output, err := command.CombinedOutput(); err != nil {
			t.Errorf("with %s: %v\n%s", off, err, output)
		}
	}
}
