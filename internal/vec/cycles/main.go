// Command cycles compares vec's NEON routines with the Go compiler's arm64 code for their Go bodies, in llvm-mca's
// models of Arm cores. It records the instructions of one call of each under qemu, and prints the ratios of their
// modelled cycles. It fails if a ratio is over its limit.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/stat"
)

var (
	llvm  = flag.String("llvm", "-19", "the suffix of LLVM's commands; before version 17 it has no model of these Neoverse cores")
	cores = flag.String("cores", "apple-m1,neoverse-n1", "llvm-mca's names for the cores")
)

const limit = 0.6

func main() {
	log.SetFlags(0)
	flag.Parse()
	if err := compare(strings.Split(*cores, ",")); err != nil {
		log.Fatal(err)
	}
}

func compare(cores []string) error {
	scratch, err := os.MkdirTemp("", "cycles")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	names, neon, err := model(scratch, "", cores)
	if err != nil {
		return err
	}
	_, scalar, err := model(scratch, "purego", cores)
	if err != nil {
		return err
	}
	fmt.Printf("%-20s", "NEON / scalar cycles")
	for _, core := range cores {
		fmt.Printf("%23s", core)
	}
	var failures error
	for i, name := range names {
		fmt.Printf("\n%-20s", name)
		for _, core := range cores {
			ratio := neon[core][i] / scalar[core][i]
			fmt.Printf("%8.0f /%6.0f = %.2f", neon[core][i], scalar[core][i], ratio)
			if !(ratio <= limit) {
				failures = errors.Join(failures, fmt.Errorf("%s on %s: %.2f is over %.2f", name, core, ratio, limit))
			}
		}
	}
	fmt.Printf("\n%-20s", "Geometric mean")
	for _, core := range cores {
		fmt.Printf("%23.2f", stat.GeometricMean(neon[core], nil)/stat.GeometricMean(scalar[core], nil))
	}
	fmt.Println()
	return failures
}

var totalCycles = regexp.MustCompile(`Total Cycles: +(\d+)`)

// model returns the routines' names, and their cycles on each core, in a build with the given tags.
func model(scratch, tags string, cores []string) (names []string, cycles map[string][]float64, err error) {
	calls, err := trace(scratch, tags)
	if err != nil {
		return nil, nil, err
	}
	var regions strings.Builder
	for _, c := range calls {
		names = append(names, c.name)
		fmt.Fprintf(&regions, "# LLVM-MCA-BEGIN\n%s\n# LLVM-MCA-END\n", strings.Join(c.instructions, "\n"))
	}
	cycles = map[string][]float64{}
	for _, core := range cores {
		source := filepath.Join(scratch, "trace.s")
		if err := os.WriteFile(source, []byte(corrected(regions.String(), core)), 0o644); err != nil {
			return nil, nil, err
		}
		// The trace has the callee's instructions, so a call itself costs what a branch does.
		report, err := output(nil, "llvm-mca"+*llvm, "-mtriple=aarch64", "-mcpu="+core, "-iterations=1", "-call-latency=1",
			"-all-views=false", "-summary-view", source)
		if err != nil {
			return nil, nil, err
		}
		for _, match := range totalCycles.FindAllStringSubmatch(report, -1) {
			total, _ := strconv.ParseFloat(match[1], 64)
			cycles[core] = append(cycles[core], total)
		}
		if len(cycles[core]) != len(calls) {
			return nil, nil, fmt.Errorf("llvm-mca reported on %d of %d calls", len(cycles[core]), len(calls))
		}
	}
	return names, cycles, nil
}

var division, register = regexp.MustCompile(`(fdiv|fsqrt)\s+v.*`), regexp.MustCompile(`v(\d+)\.2d`)

// corrected charges a vector's division or root on an Apple core as a scalar's. That model prices the scalar
// instruction at 17 cycles, but has no entry for the vector one and would take it for 2.
func corrected(instructions, core string) string {
	if !strings.HasPrefix(core, "apple") {
		return instructions
	}
	return division.ReplaceAllStringFunc(instructions, func(line string) string { return register.ReplaceAllString(line, "d$1") })
}
