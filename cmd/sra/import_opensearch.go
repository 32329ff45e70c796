package main

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/sra/sra/datasets"
	"github.com/sra/sra/datasets/folder"
	"github.com/sra/sra/internal/engine/opensearch"
	"github.com/sra/sra/internal/engine/opensearch/importer"
	"github.com/sra/sra/internal/engine/rest"
)

type importOpenSearchFlags struct {
	clusterImport
	connection rest.Config
	from, save string
	sample     time.Duration
}

func newImportOpenSearchCommand() *cobra.Command {
	var f importOpenSearchFlags
	cmd := &cobra.Command{
		Use:     "opensearch (--url URL | --from PATH) --out DIR",
		Aliases: []string{"elasticsearch"},
		Short:   "Import an OpenSearch or Elasticsearch cluster",
		Long: `Import an OpenSearch or Elasticsearch cluster, with its rules of placement. It only reads.

NODES are names or globs, node ids, or ATTRIBUTE=VALUE.

` + credentialsHelp,
		Example: `  sra import opensearch --url https://search.example.com:9200 --sample 60s --out snapshot
  sra import opensearch --url https://search.example.com:9200 --save replies --out snapshot
  sra import opensearch --from replies --exchangeable 'spare-*' --out snapshot`,
		Args: arguments(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			cluster, err := f.read(cmd)
			if err != nil {
				return err
			}
			return f.write(cmd, cluster, nil)
		},
	}
	f.addFlags(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.from, "from", "", "read saved API replies or an Elastic diagnostics bundle from `PATH`, a folder or a zip file")
	flags.StringVar(&f.save, "save", "", "also save the API replies in `DIR`")
	flags.DurationVar(&f.sample, "sample", 0, "balance search and indexing load too, measured over this long")
	addConnectionFlags(flags, &f.connection)
	cmd.MarkFlagsOneRequired("url", "from")
	for _, live := range []string{"url", "save", "sample"} {
		cmd.MarkFlagsMutuallyExclusive("from", live)
	}
	return cmd
}

func (f *importOpenSearchFlags) read(cmd *cobra.Command) (*opensearch.Cluster, error) {
	if f.from != "" {
		replies, err := opensearch.LoadReplies(f.from)
		if err != nil {
			return nil, withStatus(exitUsage, err)
		}
		cluster, err := replies.Parse()
		return cluster, withStatus(exitUsage, err)
	}
	if f.sample < 0 {
		return nil, usagef("--sample is %v; give a positive duration", f.sample)
	}
	client, err := connect(f.connection)
	if err != nil {
		return nil, err
	}
	// Both folders are tried before the wait.
	var saved *folder.Stage
	if f.save != "" {
		saved, err = folder.Begin(f.save, "set of API replies", f.output.dir)
		if err != nil {
			return nil, withStatus(exitUsage, err)
		}
		defer saved.Discard()
	}
	trial, err := datasets.BeginSnapshot(f.output.dir, importer.Maker)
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
	replies, err := client.Fetch(cmd.Context(), f.sample)
	if err != nil {
		return nil, err
	}
	// Only a cluster's replies are saved: a gateway's own page may repeat the credentials.
	cluster, err := replies.Parse()
	if err != nil || saved == nil {
		return cluster, err
	}
	if err := replies.Save(saved.Dir); err != nil {
		return nil, err
	}
	return cluster, saved.Commit()
}
