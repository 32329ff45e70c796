package main

import (
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/sra/sra/datasets"
	"github.com/sra/sra/internal/engine/rest"
	"github.com/sra/sra/internal/engine/solr"
	"github.com/sra/sra/internal/engine/solr/importer"
)

type importSolrFlags struct {
	options    importer.Options
	output     snapshotOutput
	connection rest.Config
	sample     time.Duration
}

func newImportSolrCommand() *cobra.Command {
	var f importSolrFlags
	cmd := &cobra.Command{
		Use:   "solr --url URL --out DIR",
		Short: "Import a SolrCloud cluster",
		Long: `Import a SolrCloud 9 or 10 cluster, with its zones and types of node. It only reads.

NODES are names such as solr-3:8983, which may hold *, or PROPERTY=VALUE for a system property.

` + credentialsHelp,
		Example: `  sra import solr --url https://solr.example.com:8983 --sample 60s --out snapshot
  sra import solr --url https://solr.example.com:8983 --drain 'solr-3:*' --out snapshot`,
		Args: arguments(),
		RunE: func(cmd *cobra.Command, _ []string) error { return f.run(cmd) },
	}
	f.output.addFlags(cmd)
	flags := cmd.Flags()
	flags.StringSliceVar(&f.options.Exchangeable, "exchangeable", nil, "treat `NODES` as borrowed")
	flags.StringSliceVar(&f.options.Keep, "keep", nil, "never give `NODES` back")
	flags.StringSliceVar(&f.options.Drain, "drain", nil, "empty `NODES`")
	flags.BoolVar(&f.options.Promotions, "promotions", false, "also even out the leaders of NRT shards; each change fails some writes")
	flags.DurationVar(&f.sample, "sample", 0, "balance search and indexing load too, measured over this long")
	addConnectionFlags(flags, &f.connection)
	cmd.MarkFlagsOneRequired("url")
	return cmd
}

func (f *importSolrFlags) run(cmd *cobra.Command) error {
	cluster, err := f.read(cmd)
	if err != nil {
		return err
	}
	imported, err := importer.Import(cluster, f.options)
	if err != nil {
		return withStatus(exitUsage, err)
	}
	snapshot, err := imported.Snapshot()
	if err != nil {
		return err
	}
	if err := f.output.write(cmd, snapshot); err != nil {
		return err
	}
	for _, note := range imported.Notes {
		fmt.Fprintln(cmd.OutOrStdout(), "Note:", note)
	}
	return nil
}

func (f *importSolrFlags) read(cmd *cobra.Command) (*solr.Cluster, error) {
	if f.sample < 0 {
		return nil, usagef("--sample is %v; give a positive duration", f.sample)
	}
	client, err := solr.NewClient(f.connection, os.Getenv)
	if err != nil {
		return nil, withStatus(exitUsage, err)
	}
	trial, err := datasets.BeginSnapshot(f.output.dir, importer.Maker) // before the wait
	if err != nil {
		return nil, err
	}
	trial.Discard()

	bar := startProgress(cmd)
	defer bar.stop()
	bar.update("asking the cluster", unknownShare, "")
	if f.sample > 0 {
		bar.update("measuring load for "+f.sample.String(), unknownShare, "")
	}
	return client.Read(cmd.Context(), f.sample)
}
