package program

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/covlab/covlab/internal/parallel"
)

// The files in a task's folder that covlab does not write.
const (
	ErrorLog        = "stderr.log"
	outputLog       = "stdout.log"
	predictionsFile = "predictions.csv"
)

// Task is what one start of a program is given.
type Task struct {
	Files   map[string]func(io.Writer) error // by name
	Targets int                              // whose ids count from 1
}

// Answer is a program's predictions, in order of id.
type Answer struct {
	Mean, SD []float64 // SD is nil if the program gave none
}

// Failure is the error of a program that gave no answer. Its folder is kept.
type Failure struct {
	Folder string
	cause  error
	tail   string // of the error output
}

func (f *Failure) Error() string {
	if f.tail == "" {
		return f.cause.Error()
	}
	return f.cause.Error() + "; its error output ends:\n" + f.tail
}

// Run starts the program in dir on one task, when its cores are free. If the program is at fault, the error is a *Failure.
func (s *Spec) Run(ctx context.Context, dir string, task Task) (answer Answer, err error) {
	folder, err := os.MkdirTemp("", "covlab-task-")
	if err != nil {
		return answer, err
	}
	defer func() {
		if _, kept := errors.AsType[*Failure](err); !kept {
			_ = os.RemoveAll(folder) // litter among the temporary files does no harm
		}
	}()
	absolute, err := filepath.Abs(folder)
	for name, content := range task.Files {
		err = errors.Join(err, writeFile(filepath.Join(folder, name), content))
	}
	if err != nil {
		return answer, err
	}
	parallel.OnCores(ctx, s.Threads, func(cores int) {
		err = s.execute(ctx, dir, absolute, cores)
	})
	if err == nil {
		answer.Mean, answer.SD, err = readPredictions(filepath.Join(folder, predictionsFile), task.Targets)
	}
	if err == nil || ctx.Err() != nil {
		return answer, err
	}
	return answer, &Failure{absolute, err, strings.ReplaceAll(tailOf(filepath.Join(folder, ErrorLog)), absolute, "TASK")}
}

func writeFile(path string, content func(io.Writer) error) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(content(file), file.Close())
}

// tailOf returns the last lines of a log, indented, and with nothing that a terminal would obey.
func tailOf(path string) string {
	const mostBytes, mostLines = 2000, 12
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	_, _ = file.Seek(-mostBytes, io.SeekEnd) // which fails for a short log, and leaves it at its start
	text, _ := io.ReadAll(io.LimitReader(file, mostBytes))
	lines := strings.FieldsFunc(strings.ToValidUTF8(string(text), "?"), func(r rune) bool { return r == '\n' || r == '\r' })
	lines = lines[max(0, len(lines)-mostLines):]
	for i, line := range lines {
		lines[i] = "  " + strings.Map(func(r rune) rune {
			if unicode.IsControl(r) {
				return ' '
			}
			return r
		}, line)
	}
	return strings.Join(lines, "\n")
}

// MoveTo moves the task's files and logs to a new folder, which may be on another file system.
func (f *Failure) MoveTo(folder string) error {
	if err := os.CopyFS(folder, os.DirFS(f.Folder)); err != nil {
		return fmt.Errorf("keeping the failed task: %w", err)
	}
	f.Folder, folder = folder, f.Folder
	return os.RemoveAll(folder)
}
