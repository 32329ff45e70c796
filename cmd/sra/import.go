package main

import (
	"github.com/spf13/cobra"

	"github.com/sra/sra/datasets"
	"github.com/sra/sra/internal/engine/opensearch"
	"github.com/sra/sra/internal/engine/opensearch/cat"
	"github.com/sra/sra/internal/engine/rest"
)

func newImportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "import",
		Short: "Turn another format, or a live cluster, into a snapshot",
	}
	cmd.AddCommand(newImportOpenSearchCommand(), newImportCatCommand(), newImportSolrCommand(), newImportRoadefCommand())
	return cmd
}

func newImportOpenSearchCommand() *cobra.Command {
	var (
		f          importFlags
		connection rest.Config
		from       string
	)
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
			if from == "" {
				return f.importURL(cmd, datasets.OpenSearch, connection)
			}
			cluster, err := opensearch.Load(from)
			if err != nil {
				return asUsage(err)
			}
			return f.importRead(cmd, cluster)
		},
	}
	f.addFlags(cmd, "plan", "sample")
	flags := cmd.Flags()
	flags.StringVar(&from, "from", "", "read saved API replies or an Elastic diagnostics bundle from `PATH`, a folder or a zip file")
	flags.StringVar(&f.save, "save", "", "also save the API replies in `DIR`")
	addConnectionFlags(flags, &connection)
	cmd.MarkFlagsOneRequired("url", "from")
	for _, live := range []string{"url", "save", "sample"} {
		cmd.MarkFlagsMutuallyExclusive("from", live)
	}
	return cmd
}

func newImportCatCommand() *cobra.Command {
	var (
		f      importFlags
		source cat.Source
	)
	cmd := &cobra.Command{
		Use:   "cat SHARDS ALLOCATION --out DIR",
		Short: "Import the output of _cat/shards and _cat/allocation",
		Long: `Import the output of _cat/shards and _cat/allocation, from OpenSearch or Elasticsearch.
Each file may be text, with or without its header, CSV or JSON.

These files show no settings, such as allocation filters. The import says what it assumed.

NODES are names, which may hold *, or ATTRIBUTE=VALUE.`,
		Example: `  sra import cat shards.txt allocation.txt --nodes nodes.txt --attributes nodeattrs.txt --out snapshot`,
		Args:    arguments("SHARDS", "ALLOCATION"),
		RunE: func(cmd *cobra.Command, args []string) error {
			source.Shards, source.Allocation = args[0], args[1]
			setGCPercent(importGCPercent)
			cluster, err := cat.Read(source)
			if err != nil {
				return asUsage(err)
			}
			return f.importRead(cmd, cluster)
		},
	}
	f.addFlags(cmd, "plan")
	flags := cmd.Flags()
	flags.StringVar(&source.Nodes, "nodes", "", "read roles and versions from `FILE`, the output of _cat/nodes")
	flags.StringVar(&source.Attributes, "attributes", "", "read zones and tiers from `FILE`, the output of _cat/nodeattrs")
	flags.StringVar(&source.ZoneAttribute, "zone-attribute", "", "spread replicas over the node attribute `NAME`, in place of the usual names")
	flags.StringVar(&source.TierAttribute, "tier-attribute", "", "keep each index to its values of the node attribute `NAME`, in place of the usual names")
	return cmd
}

func newImportSolrCommand() *cobra.Command {
	var (
		f          importFlags
		connection rest.Config
	)
	cmd := &cobra.Command{
		Use:   "solr --url URL --out DIR",
		Short: "Import a SolrCloud cluster",
		Long: `Import a SolrCloud 9 or 10 cluster, with its zones and types of node. It only reads.

NODES are names such as solr-3:8983, which may hold *, or PROPERTY=VALUE for a system property.

` + credentialsHelp,
		Example: `  sra import solr --url https://solr.example.com:8983 --sample 60s --out snapshot
  sra import solr --url https://solr.example.com:8983 --drain 'solr-3:*' --out snapshot`,
		Args: arguments(),
		RunE: func(cmd *cobra.Command, _ []string) error { return f.importURL(cmd, datasets.Solr, connection) },
	}
	f.addFlags(cmd, "promotions", "zone", "sample")
	addConnectionFlags(cmd.Flags(), &connection)
	cmd.MarkFlagsOneRequired("url")
	return cmd
}
