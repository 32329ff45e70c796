package main

import (
	"context"
	"os"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sra/sra/datasets"
	"github.com/sra/sra/datasets/folder"
	"github.com/sra/sra/internal/engine/importing"
	"github.com/sra/sra/internal/engine/opensearch"
	"github.com/sra/sra/internal/engine/opensearch/importer"
	"github.com/sra/sra/internal/engine/rest"
	"github.com/sra/sra/internal/engine/solr"
	solrimporter "github.com/sra/sra/internal/engine/solr/importer"
	"github.com/sra/sra/internal/report"
	"github.com/sra/sra/internal/report/meter"
)

// importFlags are those of an import from a cluster, of any engine.
type importFlags struct {
	options importing.Options
	output  snapshotOutput
	sample  time.Duration
	save    string
}

// flagSet binds all but the flags of the output and of the connection.
func (f *importFlags) flagSet() *pflag.FlagSet {
	flags := pflag.NewFlagSet("import", pflag.ContinueOnError)
	f.options.Plan = importing.Auto
	flags.StringSliceVar(&f.options.Exchangeable, "exchangeable", nil, "treat `NODES` as borrowed")
	flags.StringSliceVar(&f.options.Keep, "keep", nil, "never give `NODES` back")
	flags.StringSliceVar(&f.options.Drain, "drain", nil, "empty `NODES`")
	flags.Var(newChoice(&f.options.Plan, importing.Auto, importing.Lasting, importing.Free), "plan",
		"keep shard counts even, so that the cluster's balancer leaves the result alone; auto does if that is on")
	flags.BoolVar(&f.options.Promotions, "promotions", false, "also even out the leaders of Solr's NRT shards; each change fails some writes")
	flags.StringArrayVar(&f.options.Zones, "zone", nil, "give Solr's nodes a zone, as `ZONE=NODES`; repeat it for each zone")
	flags.Var(timeFlag{value: &f.sample, mayBeZero: true}, "sample", "balance search and indexing load too, measured over this long")
	return flags
}

// addFlags gives an import command the flags that all have, and those named.
func (f *importFlags) addFlags(cmd *cobra.Command, names ...string) {
	f.output.addFlags(cmd)
	all := f.flagSet()
	for _, name := range append(names, "exchangeable", "keep", "drain") {
		cmd.Flags().AddFlag(all.Lookup(name))
	}
}

// importURL imports a live cluster of that kind into the folder f.output.dir.
func (f *importFlags) importURL(cmd *cobra.Command, kind string, connection rest.Config) error {
	trial, err := datasets.BeginSnapshot(f.output.dir, importing.Maker(kind)) // before the wait
	if err != nil {
		return err
	}
	trial.Discard()

	bar := startProgress(cmd)
	bar.Update("asking the cluster", meter.Unknown, "")
	if f.sample > 0 {
		bar.Update("measuring load for "+f.sample.String(), meter.Unknown, "")
	}
	ask := f.askOpenSearch
	if kind == datasets.Solr {
		ask = f.askSolr
	}
	imported, err := ask(cmd.Context(), connection)
	bar.Stop()
	if err != nil {
		return err
	}
	return f.write(cmd, imported)
}

func (f *importFlags) askSolr(ctx context.Context, connection rest.Config) (*importing.Imported, error) {
	client, err := solr.NewClient(connection, os.Getenv)
	if err != nil {
		return nil, asUsage(err)
	}
	cluster, err := client.Read(ctx, f.sample)
	if err != nil {
		return nil, err
	}
	imported, err := solrimporter.Import(cluster, f.options)
	return imported, asUsage(err)
}

func (f *importFlags) askOpenSearch(ctx context.Context, connection rest.Config) (*importing.Imported, error) {
	client, err := opensearch.NewClient(connection, os.Getenv)
	if err != nil {
		return nil, asUsage(err)
	}
	var saved *folder.Stage
	if f.save != "" { // before the wait
		saved, err = folder.Begin(f.save, "set of API replies", f.output.dir)
		if err != nil {
			return nil, usagef("cannot write to %q: %w", f.save, err)
		}
		defer saved.Discard()
	}
	replies, err := client.Fetch(ctx, f.sample)
	if err != nil {
		return nil, err
	}
	// Only a cluster's replies are saved: a gateway's own page may repeat the credentials.
	cluster, err := replies.Parse()
	if err == nil && saved != nil {
		err = replies.Save(saved.Dir)
	}
	if err == nil && saved != nil {
		err = saved.Commit()
	}
	if err != nil {
		return nil, err
	}
	imported, err := importer.Import(cluster, f.options)
	return imported, asUsage(err)
}

// importRead imports a cluster that was read from files.
func (f *importFlags) importRead(cmd *cobra.Command, cluster *opensearch.Cluster) error {
	imported, err := importer.Import(cluster, f.options)
	if err != nil {
		return asUsage(err)
	}
	return f.write(cmd, imported)
}

func (f *importFlags) write(cmd *cobra.Command, imported *importing.Imported) error {
	snapshot, err := imported.Snapshot()
	if err != nil {
		return err
	}
	if err := f.output.write(cmd, snapshot); err != nil {
		return err
	}
	report.Import(cmd.OutOrStdout(), imported)
	return nil
}
