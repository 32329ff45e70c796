package main

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sra/sra/datasets"
	"github.com/sra/sra/model"
)

// snapshotView holds the flags of a command that examines a snapshot and solves nothing.
type snapshotView struct {
	source  datasets.Source
	options model.Options
	asJSON  bool
}

// addFlags declares the snapshot's flags, --json, and the named ones of the solver's.
func (v *snapshotView) addFlags(cmd *cobra.Command, names ...string) {
	v.options = model.DefaultOptions()
	solver := pflag.NewFlagSet("", pflag.ContinueOnError)
	addRuleFlags(solver, &v.options.Rules)
	addSearchFlags(solver, &v.options)
	for _, name := range names {
		cmd.Flags().AddFlag(solver.Lookup(name))
	}
	addSnapshotFlags(cmd.Flags(), &v.source)
	addJSONFlag(cmd.Flags(), &v.asJSON)
}

// read reads the snapshot, and checks the options against it.
func (v *snapshotView) read(cmd *cobra.Command, dir string) (*datasets.Snapshot, error) {
	snapshot, err := readSnapshot(cmd, v.source, dir)
	if err != nil {
		return nil, err
	}
	return snapshot, asUsage(v.options.Validate(snapshot.Problem))
}
