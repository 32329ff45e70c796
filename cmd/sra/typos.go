package main

import (
	"errors"
	"fmt"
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
	meant, fewest := "", 0
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		edits := levenshtein.ComputeDistance(typed, flag.Name)
		near := edits <= mostEdits || strings.HasPrefix(typed, flag.Name) || strings.HasPrefix(flag.Name, typed)
		if near && !flag.Hidden && (meant == "" || edits < fewest) {
			meant, fewest = flag.Name, edits
		}
	})
	if meant == "" {
		return err
	}
	return fmt.Errorf("%w; did you mean --%s?", err, meant)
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
