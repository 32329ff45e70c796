package main

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// guardFlags closes pflag's traps for every flag of cmd that takes a value, and lets the shell
// complete those that take one of a few words.
func guardFlags(cmd *cobra.Command) {
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if words := strings.Split(flag.Value.Type(), "|"); len(words) > 1 {
			// The only error is that the flag has a completion of its own.
			_ = cmd.RegisterFlagCompletionFunc(flag.Name, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
		}
		if _, done := flag.Value.(guardedValue); !done && flag.NoOptDefVal == "" {
			if flag.DefValue == "[]" {
				flag.DefValue = "" // pflag no longer knows the type, and would print this in the help
			}
			flag.Value = guardedValue{flag.Value}
		}
	})
}

// guardedValue refuses another flag as its value ("--out --pure"), and the empty text of an unset
// shell variable, which would drop a table or a checkpoint unseen. It reads "010" as ten.
type guardedValue struct{ pflag.Value }

var wholeNumber = regexp.MustCompile(`^(-?)0*([0-9]+)$`)

func (g guardedValue) Set(text string) error {
	if strings.HasPrefix(text, "--") {
		return errors.New("that is another flag, and this one needs a value")
	}
	if text == "" && g.Type() == "string" {
		return errors.New("the value is empty")
	}
	switch g.Type() {
	case "int", "int32", "int64", "uint", "uint32", "uint64":
		if !wholeNumber.MatchString(text) {
			return errors.New("give a whole number")
		}
		if g.Value.Set(wholeNumber.ReplaceAllString(text, "$1$2")) != nil {
			return errors.New("the number is out of range")
		}
	case "float64":
		if g.Value.Set(text) != nil {
			return errors.New("give a number")
		}
	default:
		return g.Value.Set(text)
	}
	return nil
}

// arguments accepts one argument per name. A name in brackets is optional.
func arguments(names ...string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		for _, arg := range args {
			if arg == "true" || arg == "false" {
				return fmt.Errorf("stray argument %q: a switch takes its value after an equals sign, as in --quiet=%s", arg, arg)
			}
		}
		if len(args) > len(names) {
			return fmt.Errorf("stray argument %q", args[len(names)])
		}
		if len(args) < len(names) && !strings.HasPrefix(names[len(args)], "[") {
			return fmt.Errorf("%s needs %s", cmd.Name(), names[len(args)])
		}
		return nil
	}
}

// require makes cmd need one of the named flags, and say so with their arguments. Call it once
// cmd has its Args and those flags.
func require(cmd *cobra.Command, names ...string) {
	var forms []string
	for _, name := range names {
		argument, _ := pflag.UnquoteUsage(cmd.Flag(name))
		forms = append(forms, "--"+name+" "+argument)
	}
	given := func(name string) bool { return cmd.Flag(name).Changed }
	cmd.Args = cobra.MatchAll(cmd.Args, func(*cobra.Command, []string) error {
		if slices.ContainsFunc(names, given) {
			return nil
		}
		return fmt.Errorf("%s needs %s", cmd.Name(), strings.Join(forms, " or "))
	})
}
