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
	const mostEdits = 2
	typed := unknown.GetSpecifiedName()
	var near []string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		shortened := strings.HasPrefix(typed, flag.Name) || strings.HasPrefix(flag.Name, typed)
		if !flag.Hidden && (shortened || levenshtein.ComputeDistance(typed, flag.Name) <= mostEdits) {
			near = append(near, flag.Name)
		}
	})
	if near == nil {
		return err
	}
	return fmt.Errorf("%w; did you mean --%s?", err, nearest(typed, near))
}

// nearest returns the name that takes the fewest edits from what was typed.
func nearest(typed string, names []string) string {
	typed = strings.ToLower(typed)
	return slices.MinFunc(names, func(a, b string) int {
		return levenshtein.ComputeDistance(typed, a) - levenshtein.ComputeDistance(typed, b)
	})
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
