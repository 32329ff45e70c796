package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/sra/sra/datasets"
	"github.com/sra/sra/internal/report"
)

// snapshotOutput is where and how a command writes the snapshot that it makes.
type snapshotOutput struct {
	dir    string
	format datasets.Format
}

func (o *snapshotOutput) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVarP(&o.dir, "out", "o", "", "write the snapshot to the folder `DIR`")
	addFormatFlag(cmd.Flags(), &o.format)
	require(cmd, "out")
}

// write writes the snapshot, and says what it holds.
func (o *snapshotOutput) write(cmd *cobra.Command, snapshot *datasets.Snapshot) error {
	if cmd.Context().Err() != nil {
		return errors.New("interrupted; nothing was written")
	}
	if err := datasets.WriteSnapshot(o.dir, snapshot, o.format); err != nil {
		return err
	}
	report.Written(cmd.OutOrStdout(), o.dir, snapshot.Problem)
	return nil
}
