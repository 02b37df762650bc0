package program

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/covlab/covlab/internal/paths"
)

// threadVariables limit the threads of the usual numerical libraries and languages.
var threadVariables = []string{
	"OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "BLIS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "NUMEXPR_NUM_THREADS",
	"NUMBA_NUM_THREADS", "LOKY_MAX_CPU_COUNT", "MC_CORES", "JULIA_NUM_THREADS", "RAYON_NUM_THREADS", "GOMAXPROCS",
}

// execute runs the program in dir on the task in a folder, where its logs go too. No process that it started outlives it.
func (s *Spec) execute(ctx context.Context, dir, folder string, threads int) error {
	dir, err := paths.Abs(dir)
	if err != nil {
		return err
	}
	var logs [2]*os.File
	for k, name := range []string{outputLog, ErrorLog} {
		if logs[k], err = os.Create(filepath.Join(folder, name)); err != nil {
			return err
		}
		defer logs[k].Close()
	}
	name := s.Command[0]
	if filepath.Base(name) != name {
		name = paths.Join(dir, name)
	}
	timed, cancel := context.WithTimeout(ctx, s.limit)
	defer cancel()
	cmd := exec.CommandContext(timed, name, slices.Concat(s.Command[1:], []string{folder})...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, logs[0], logs[1]
	cmd.Env = cmd.Environ()
	for _, variable := range threadVariables {
		cmd.Env = append(cmd.Env, variable+"="+strconv.Itoa(threads))
	}
	err = runWithChildren(cmd)
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case timed.Err() != nil:
		return fmt.Errorf("the program was stopped after its timeout of %s", s.Timeout)
	case cmd.Process == nil:
		return fmt.Errorf("the program could not be started: %w", err)
	}
	return fmt.Errorf("the program ended with %w", err)
}
