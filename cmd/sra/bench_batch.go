package main

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sra/sra/bench"
	"github.com/sra/sra/datasets"
	"github.com/sra/sra/internal/report/page"
	"github.com/sra/sra/model"
)

// cacheFlags say where finished runs are kept.
type cacheFlags struct {
	dir   string
	fresh bool
}

func (c *cacheFlags) add(flags *pflag.FlagSet) {
	flags.StringVar(&c.dir, "cache", "", "keep finished runs in `DIR` (default sra/runs in the user's cache folder)")
	flags.BoolVar(&c.fresh, "fresh", false, "make every run again, even if it is cached")
}

// withRunner does work with a runner that shows its progress, and then says how much was cached.
func (c *cacheFlags) withRunner(cmd *cobra.Command, out bench.Folder, work func(*bench.Runner) error) error {
	if c.dir == "" {
		home, err := os.UserCacheDir()
		if err != nil {
			return usagef("give --cache DIR: %w", err)
		}
		c.dir = filepath.Join(home, "sra", "runs")
	}
	cache, err := bench.OpenCache(c.dir)
	if err == nil && out != "" {
		err = out.Prepare()
	}
	if err != nil {
		return asUsage(err)
	}
	bar, log := startProgress(cmd), newLogger(cmd)
	defer bar.Stop()
	runner := &bench.Runner{Cache: cache, Fresh: c.fresh}
	runner.Starting = func(step bench.Step) {
		bar.Update(fmt.Sprintf("run %d of %d", step.Number, step.Of), float64(step.Number-1)/float64(step.Of), step.Name)
	}
	runner.Observe = func(step bench.Step) {
		log.Info("run", "name", step.Name, "cached", step.Cached, "imbalance", step.Outcome.Imbalance, "key", step.Outcome.Key)
	}
	if err := work(runner); err != nil {
		return err
	}
	bar.Notef("%s made, %s from the cache (%s)", page.Counted(runner.Made, "run"), page.Count(runner.Reused), c.dir)
	return nil
}

// batchFlags are what `sra bench` and `sra bench compare` share.
type batchFlags struct {
	out    string
	part   bench.Part
	asJSON bool
	cache  cacheFlags
	source datasets.Source
}

func (b *batchFlags) add(flags *pflag.FlagSet) {
	flags.StringVar(&b.out, "out", "bench-results", "write the raw rows, the report and its tables to `DIR`")
	addJSONFlag(flags, &b.asJSON)
	flags.Var(&b.part, "part", "make only this share of the runs, and no report; a last call without it reports")
	b.cache.add(flags)
	addSnapshotFlags(flags, &b.source)
}

// subjects reads each snapshot once, so that a fault in the last shows before the first run, and
// checks it against options, if given.
func (b *batchFlags) subjects(cmd *cobra.Command, dirs []string, options *model.Options) ([]*bench.Subject, error) {
	if len(dirs) == 0 && !reflect.ValueOf(b.source).IsZero() {
		return nil, usagef("the flags that describe a snapshot need a SNAPSHOT")
	}
	for _, dir := range dirs {
		snapshot, err := readSnapshot(cmd, b.source, dir)
		if err != nil {
			return nil, err
		}
		if options != nil {
			if err := options.Validate(snapshot.Problem); err != nil {
				return nil, usagef("%s: %w", dir, err)
			}
		}
	}
	return bench.OnDisk(b.source, dirs), nil
}

// design is a study or a comparison.
type design interface {
	Batch() *bench.Batch
	Document(*bench.Results) *page.Document
}

func (b *batchFlags) run(cmd *cobra.Command, design design, reach bench.Level) error {
	out := bench.Folder(b.out)
	if !b.part.Whole() {
		out = ""
	} else if out == "" {
		return usagef("--out is empty; give a folder")
	}
	var results *bench.Results
	err := b.cache.withRunner(cmd, out, func(runner *bench.Runner) (err error) {
		results, err = design.Batch().Run(cmd.Context(), runner, b.part)
		return err
	})
	if err != nil || !b.part.Whole() {
		return err
	}
	rows, err := results.Rows(reach)
	if err != nil {
		return err
	}
	document := design.Document(results)
	if err := bench.Write(out, rows, document); err != nil {
		return err
	}
	if b.asJSON {
		return printJSON(cmd, rows)
	}
	if err := document.WriteText(cmd.OutOrStdout()); err != nil {
		return err
	}
	_, err = fmt.Fprintf(cmd.OutOrStdout(), "\nReport  %s\nTables  %s\nRows    %s\n",
		out.Path(bench.ReportFile), out.Path(bench.TablesFile), out.Path(bench.RowsFile))
	return err
}
