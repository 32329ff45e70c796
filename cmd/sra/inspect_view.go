package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/datasets"
	"github.com/sra/sra/internal/report/page"
	"github.com/sra/sra/model"
)

// listedLines bounds a list on the terminal; --json has more.
const listedLines = 20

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
	return snapshot, withStatus(exitUsage, v.options.Validate(snapshot.Problem))
}

// answer prints a report as JSON or for people.
func answer[T any](cmd *cobra.Command, asJSON bool, report T, forPeople func(io.Writer, T)) error {
	if asJSON {
		return printJSON(cmd, report)
	}
	forPeople(cmd.OutOrStdout(), report)
	return nil
}

// formats writes a value of each resource, by its name.
type formats map[string]func(float64) string

func formatsOf(p *model.Problem) formats {
	format := formats{}
	for _, resource := range p.Resources {
		format[resource.Name] = resource.FormatValue
	}
	return format
}

func ifAny(count int, what string) string {
	if count == 0 {
		return ""
	}
	return ", " + page.Count(count) + " " + what
}

func printField(w io.Writer, label, text string) { fmt.Fprintf(w, "%-11s %s\n", label, text) }

// printViolations lists the first few of each rule, so that a common one hides no other.
func printViolations(w io.Writer, violations []constraints.Violation) {
	const perRule = 5
	for len(violations) > 0 {
		end := slices.IndexFunc(violations, func(v constraints.Violation) bool { return v.Rule != violations[0].Rule })
		if end < 0 {
			end = len(violations)
		}
		shown := min(end, perRule)
		printSome(w, violations[:shown], constraints.CountViolations(violations[shown:end]))
		violations = violations[end:]
	}
}

// printTable writes a blank line, then rows under a header of tab-separated names.
func printTable(w io.Writer, header string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	table := page.Table{Rows: rows}
	table.AddText(strings.Split(header, "\t")...)
	fmt.Fprint(w, "\n", table.Text())
}

func orMissing[T any](value *T, format func(T) string) string {
	if value == nil {
		return page.Missing
	}
	return format(*value)
}

func nameOrMissing(name string) string {
	if name == "" {
		return page.Missing
	}
	return model.Printable(name)
}
