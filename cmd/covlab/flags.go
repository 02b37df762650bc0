package main

import (
	"cmp"
	"errors"

	"github.com/spf13/cobra"

	"github.com/covlab/covlab/experiments"
	"github.com/covlab/covlab/internal/paths"
)

// planFlags are the flags of every command that carries out a plan.
type planFlags struct {
	jobs      int
	memory    byteSize
	overrides []string
	dataDir   string

	allowCommands bool
}

func (f *planFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().IntVar(&f.jobs, "jobs", 0, "cores to use (default all)")
	cmd.Flags().Var(&f.memory, "memory", "memory for all the work, such as 4GB (default most of the machine's or the container's)")
	f.addSet(cmd)
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		if cmd.Flags().Changed("jobs") && f.jobs < 1 {
			return errors.New("--jobs must be at least 1")
		}
		keepWithin(f.budget())
		return nil
	}
}

func (f *planFlags) budget() int64 { return cmp.Or(int64(f.memory), experiments.DefaultMemory()) }

func (f *planFlags) addSet(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.overrides, "set", nil, "override a setting, as key=value")
}

func (f *planFlags) addAllowCommands(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.allowCommands, "allow-commands", false, "let the experiment start the programs that its models name")
}

func (f *planFlags) addDataDir(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.dataDir, "data-dir", "", "the folder of a study's data, where covlab may not redistribute them")
}

// study returns a built-in study, which finds any data files in --data-dir.
func (f *planFlags) study(name string) (experiments.File, error) {
	file, err := experiments.Study(name)
	if err == nil && f.dataDir != "" {
		f.dataDir, err = paths.Abs(f.dataDir) // a job on a cluster may start in another folder
		file.Dir = f.dataDir
	}
	return file, err
}

// decode decodes an experiment with the overrides.
func (f *planFlags) decode(file experiments.File) (*experiments.Experiment, error) {
	file.Overrides = f.overrides
	return file.Decode()
}

// load reads and decodes an experiment file, and passes its warnings on.
func (f *planFlags) load(cmd *cobra.Command, path string) (*experiments.Experiment, error) {
	file, err := experiments.ReadFile(path)
	if err != nil {
		return nil, err
	}
	e, err := f.decode(file)
	if err == nil {
		warn(cmd, e.Warnings)
	}
	return e, err
}

// plan decodes and checks an experiment, and passes its warnings on.
func (f *planFlags) plan(cmd *cobra.Command, file experiments.File) (*experiments.Plan, error) {
	e, err := f.decode(file)
	if err != nil {
		return nil, err
	}
	plan, err := e.Plan()
	if err == nil {
		warn(cmd, plan.Warnings)
	}
	return plan, err
}

// warner returns a function that prints one warning.
func warner(cmd *cobra.Command) func(string) {
	return func(warning string) { warn(cmd, []string{warning}) }
}

func warn(cmd *cobra.Command, warnings []string) {
	for _, warning := range warnings {
		cmd.PrintErrln("warning:", warning)
	}
}
