package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// suggestFlag adds to the error of an unknown flag the one that was probably meant.
func suggestFlag(cmd *cobra.Command, err error) error {
	var unknown *pflag.NotExistError
	if !errors.As(err, &unknown) || unknown.GetSpecifiedShortnames() != "" {
		return err
	}
	var names []string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if !flag.Hidden {
			names = append(names, flag.Name)
		}
	})
	meant, likely := nearest(unknown.GetSpecifiedName(), names)
	if !likely {
		return err
	}
	return fmt.Errorf("%w; did you mean --%s?", err, meant)
}

// nearest returns the name that is most like what was typed. It is likely the one meant if it takes
// two edits at most, or if one of the two starts with the other.
func nearest(typed string, names []string) (name string, likely bool) {
	const mostEdits, unlikely = 2, 1000
	typed = strings.ToLower(typed)
	distance := func(name string) int {
		edits := levenshtein.ComputeDistance(typed, name)
		if edits <= mostEdits || strings.HasPrefix(typed, name) || strings.HasPrefix(name, typed) {
			return edits
		}
		return unlikely + edits
	}
	name = slices.MinFunc(names, func(a, b string) int { return distance(a) - distance(b) })
	return name, distance(name) < unlikely
}

// refuseSingleDash refuses a long flag with one dash, as Go's own tools take it. pflag would read
// "-out" as "-o ut", and write there.
func refuseSingleDash(cmd *cobra.Command, args []string) error {
	for _, arg := range args {
		if arg == "--" {
			break
		}
		flag, _, _ := strings.Cut(arg, "=")
		if name, dashed := strings.CutPrefix(flag, "-"); dashed && cmd.Flag(name) != nil {
			return fmt.Errorf("%s needs two dashes: --%s", flag, name)
		}
	}
	return nil
}

// refuseUnknownTopic makes "sra help slove" an error of usage. Cobra would exit 0.
func refuseUnknownTopic(help *cobra.Command, args []string) error {
	_, _, err := help.Root().Find(args)
	return err
}
