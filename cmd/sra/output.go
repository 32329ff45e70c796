package main

import (
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"math"
	"os"
	"runtime/pprof"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/sra/sra/datasets"
	"github.com/sra/sra/internal/report/meter"
	"github.com/sra/sra/model"
)

// addOutputFlags declares the flags that every command has.
func addOutputFlags(flags *pflag.FlagSet) {
	flags.String("config", "", "read flags from the YAML `FILE`, under their own names; the command line wins")
	flags.BoolP("quiet", "q", false, "show no progress")
	flags.Var(newChoice(new(string), "text", "json"), "log", "write progress and errors as structured log records")
	flags.String("cpu-profile", "", "write a CPU profile to `FILE`")
	flags.Lookup("cpu-profile").Hidden = true
}

// addJSONFlag declares --json, for a command that can answer with printJSON.
func addJSONFlag(flags *pflag.FlagSet, asJSON *bool) {
	flags.BoolVar(asJSON, "json", false, "print the answer as JSON, for scripts")
}

func addFormatFlag(flags *pflag.FlagSet, format *datasets.Format) {
	*format = datasets.Parquet
	flags.Var(newChoice(format, datasets.Parquet, datasets.CSV), "format", "write the tables in this format")
}

// answer prints a value as JSON, or else for people.
func answer[T any](cmd *cobra.Command, asJSON bool, value T, forPeople func(io.Writer, T)) error {
	if asJSON {
		return printJSON(cmd, value)
	}
	forPeople(cmd.OutOrStdout(), value)
	return nil
}

func printJSON(cmd *cobra.Command, value any) error {
	encoder := json.NewEncoder(cmd.OutOrStdout())
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

func logging(cmd *cobra.Command) bool { return cmd.Flag("log").Changed }

// newLogger returns the log that --log asks for, or one that discards its records.
func newLogger(cmd *cobra.Command) *slog.Logger {
	switch cmd.Flag("log").Value.String() {
	case "json":
		return slog.New(slog.NewJSONHandler(cmd.ErrOrStderr(), nil))
	case "text":
		return slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
	default:
		return slog.New(slog.DiscardHandler)
	}
}

func startProgress(cmd *cobra.Command) *meter.Bar {
	quiet := cmd.Flag("quiet").Value.String() == "true"
	if logging(cmd) {
		return meter.Start(newLogger(cmd), quiet)
	}
	return meter.Start(nil, quiet)
}

// profiled does work, under the profiler if --cpu-profile asks for it.
func profiled(cmd *cobra.Command, work func() error) error {
	path := cmd.Flag("cpu-profile").Value.String()
	if path == "" {
		return work()
	}
	file, err := os.Create(path)
	if err != nil {
		return asUsage(err)
	}
	err = pprof.StartCPUProfile(file)
	if err == nil {
		err = work()
		pprof.StopCPUProfile()
	}
	return errors.Join(err, file.Close())
}

// plainWriter escapes all that is printed, so that no text from a snapshot or a cluster can command
// the terminal. It remembers a failure, so that printing code need not check each write.
type plainWriter struct {
	to     io.Writer
	failed error
}

func (w *plainWriter) Write(text []byte) (int, error) {
	if _, err := io.WriteString(w.to, model.Escape(string(text), "\t\n")); err != nil {
		w.failed = err
		return 0, err
	}
	return len(text), nil
}

// terminalWidth returns the columns of a terminal, and no limit for anything else.
func terminalWidth(file *os.File) int {
	if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
		return width
	}
	return math.MaxInt
}
