package main

import (
	"debug/elf"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

const vecPath = "github.com/covlab/covlab/internal/vec"

// A call is the name of a routine, and the instructions that it executed.
type call struct {
	name         string
	instructions []string
}

func output(environment []string, name string, args ...string) (string, error) {
	var complaints strings.Builder
	command := exec.Command(name, args...)
	command.Env, command.Stderr = append(os.Environ(), environment...), &complaints
	out, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", name, err, complaints.String())
	}
	return string(out), nil
}

var executed = regexp.MustCompile(`(?m)^Trace .*? \[[0-9a-f]+/([0-9a-f]+)/`)

// trace builds the command calls for arm64 with the given tags, and follows it under qemu.
func trace(scratch, tags string) ([]call, error) {
	program, logFile := filepath.Join(scratch, "calls"), filepath.Join(scratch, "log")
	if _, err := output([]string{"GOOS=linux", "GOARCH=arm64"}, "go", "build", "-tags", tags, "-o", program, vecPath+"/cycles/calls"); err != nil {
		return nil, err
	}
	from, to, mark, err := locate(program)
	if err != nil {
		return nil, err
	}
	listing, err := disassemble(program, from, to)
	if err != nil {
		return nil, err
	}
	// qemu logs each block that it executes. Its versions have two names for blocks of one instruction.
	names, err := output([]string{"QEMU_SINGLESTEP=1", "QEMU_ONE_INSN_PER_TB=1", "GODEBUG=asyncpreemptoff=1"},
		"qemu-aarch64-static", "-d", "exec,nochain", "-dfilter", fmt.Sprintf("%#x+%#x", from, to-from), "-D", logFile, program)
	if err != nil {
		return nil, err
	}
	steps, err := os.ReadFile(logFile)
	if err != nil {
		return nil, err
	}
	var calls []call
	for name := range strings.Lines(names) {
		calls = append(calls, call{name: strings.TrimSpace(name)})
	}
	marks := 0
	for _, step := range executed.FindAllSubmatch(steps, -1) {
		address, _ := strconv.ParseUint(string(step[1]), 16, 64)
		if address == mark {
			marks++
		} else if marks%2 == 1 && marks/2 < len(calls) {
			calls[marks/2].instructions = append(calls[marks/2].instructions, listing[address])
		}
	}
	if marks == 0 || marks != 2*len(calls) {
		return nil, fmt.Errorf("qemu's log has %d marks for %d calls", marks, len(calls))
	}
	return calls, nil
}

// locate returns the addresses that span the code of vec and of its caller, and the address of the mark.
func locate(program string) (from, to, mark uint64, err error) {
	file, err := elf.Open(program)
	if err != nil {
		return 0, 0, 0, err
	}
	defer file.Close()
	symbols, err := file.Symbols()
	from = math.MaxUint64
	for _, s := range symbols {
		if elf.ST_TYPE(s.Info) == elf.STT_FUNC && (strings.HasPrefix(s.Name, vecPath+".") || strings.HasPrefix(s.Name, "main.")) {
			from, to = min(from, s.Value), max(to, s.Value+s.Size)
		}
		if s.Name == "main.mark" {
			mark = s.Value
		}
	}
	return from, to, mark, err
}

var (
	listed      = regexp.MustCompile(`(?m)^ *([0-9a-f]+):\s+(.*)$`)
	destination = regexp.MustCompile(`0x[0-9a-f]+ <.*>`)
)

// disassemble returns the instruction at each address, as llvm-mca can read it.
func disassemble(program string, from, to uint64) (map[uint64]string, error) {
	text, err := output(nil, "llvm-objdump"+*llvm, "--disassemble", "--no-show-raw-insn",
		fmt.Sprint("--start-address=", from), fmt.Sprint("--stop-address=", to), program)
	listing := map[uint64]string{}
	for _, line := range listed.FindAllStringSubmatch(text, -1) {
		address, _ := strconv.ParseUint(line[1], 16, 64)
		listing[address] = destination.ReplaceAllString(line[2], "elsewhere")
	}
	return listing, err
}
