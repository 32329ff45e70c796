package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"go.yaml.in/yaml/v3"

	"github.com/sra/sra/datasets"
)

// setting is a flag in the file of --config.
type setting struct {
	key, value *yaml.Node
	section    string // the command that it is meant for, or "" for any
}

// applyConfig sets the flags of cmd that the file of --config has and the command line lacks. One
// file serves many commands, so it passes over the flags of the others.
func applyConfig(cmd *cobra.Command, _ []string) error {
	path := cmd.Flag("config").Value.String()
	if path == "" {
		return nil
	}
	settings, err := readConfig(path, cmd.Root())
	if err != nil {
		return fmt.Errorf("--config %s: %w", path, err)
	}
	closed := decidedByCommandLine(cmd)
	for _, section := range sectionsFor(cmd) {
		for _, s := range settings {
			flag := cmd.Flag(s.key.Value)
			if s.section != section || flag == nil || closed[flag.Name] || s.namesNodesForTable(flag) {
				continue
			}
			closed[flag.Name] = true
			if err := s.set(cmd.Flags(), flag); err != nil {
				return fmt.Errorf("--config %s: line %d: %s: %w", path, s.key.Line, flag.Name, err)
			}
		}
	}
	return nil
}

// sectionsFor lists the sections that a command reads, the one that wins first.
func sectionsFor(cmd *cobra.Command) []string {
	for cmd.Parent().HasParent() {
		cmd = cmd.Parent()
	}
	if cmd.Name() == "rebalance" {
		return []string{"rebalance", "apply", "solve", "import", ""}
	}
	return []string{cmd.Name(), ""}
}

// decidedByCommandLine marks the flags that were typed, and those that they rule out, as --status does --yes.
func decidedByCommandLine(cmd *cobra.Command) map[string]bool {
	const exclusiveSets = "cobra_annotation_mutually_exclusive" // set by MarkFlagsMutuallyExclusive
	decided := map[string]bool{}
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		decided[flag.Name] = true
		for name := range strings.FieldsSeq(strings.Join(flag.Annotations[exclusiveSets], " ")) {
			decided[name] = true
		}
	})
	return decided
}

// namesNodesForTable tells the --exchangeable of import, which names nodes, from that of solve, which names a table.
func (s setting) namesNodesForTable(flag *pflag.Flag) bool {
	return flag.Name == "exchangeable" && flag.Value.Type() == "string" && s.section == "" && !datasets.NamesTable(s.value.Value)
}

// set gives the flag each value of a list, and each pair of a mapping as NAME=VALUE.
func (s setting) set(flags *pflag.FlagSet, flag *pflag.Flag) error {
	kind := flag.Value.Type()
	takesPairs := strings.Contains(kind, "=") || kind == "stringArray"
	var (
		on    bool
		text  string
		texts []string
		pairs map[string]string
	)
	switch {
	case s.value.ShortTag() == "!!null":
		return errors.New("it has no value; give one, or remove the line")
	case kind == "bool" && s.value.Decode(&on) == nil: // YAML also has yes and no
		texts = []string{strconv.FormatBool(on)}
	case s.value.Decode(&text) == nil:
		texts = []string{text}
	case (takesPairs || kind == "stringSlice") && s.value.Decode(&texts) == nil:
	case takesPairs && s.value.Decode(&pairs) == nil:
		for i := 0; i < len(s.value.Content); i += 2 {
			name := s.value.Content[i].Value
			texts = append(texts, name+"="+pairs[name])
		}
	default:
		return fmt.Errorf("give it as on the command line: %s", flag.Usage)
	}
	for _, text := range texts {
		if err := flags.Set(flag.Name, text); err != nil {
			return err
		}
	}
	return nil
}

func readConfig(path string, root *cobra.Command) ([]setting, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	var document, second yaml.Node
	err = decoder.Decode(&document)
	switch {
	case errors.Is(err, io.EOF):
		return nil, nil
	case err != nil:
		return nil, err
	case !errors.Is(decoder.Decode(&second), io.EOF):
		return nil, errors.New("it holds more than one YAML document; remove the --- between them")
	}
	return settingsIn(document.Content[0], root)
}

// settingsIn lists the keys of a mapping, which have to be flags of cmd or of a command below it.
// At the top, a key may also be a command, with a section of its own.
func settingsIn(mapping *yaml.Node, cmd *cobra.Command) (settings []setting, err error) {
	if mapping.Kind != yaml.MappingNode && mapping.ShortTag() != "!!null" {
		return nil, fmt.Errorf("line %d: give flags and their values, one a line, as in `window: 4h`", mapping.Line)
	}
	known, sections, section := configKeys(cmd), map[string]*cobra.Command{}, cmd.Name()
	if !cmd.HasParent() {
		section = ""
		for _, child := range cmd.Commands() {
			known, sections[child.Name()] = append(known, child.Name()), child
		}
	}
	lines := map[string]int{}
	for pair := range slices.Chunk(mapping.Content, 2) {
		key, value := pair[0], pair[1]
		switch {
		case !slices.Contains(known, key.Value):
			meant, _ := nearest(key.Value, known)
			return nil, fmt.Errorf("line %d: %q is no flag of %s; the nearest is %s", key.Line, key.Value, cmd.CommandPath(), meant)
		case lines[key.Value] > 0:
			return nil, fmt.Errorf("line %d: %s is also in line %d; give it once, with a list for several values", key.Line, key.Value, lines[key.Value])
		case sections[key.Value] != nil:
			inner, err := settingsIn(value, sections[key.Value])
			if err != nil {
				return nil, err
			}
			settings = append(settings, inner...)
		default:
			settings = append(settings, setting{key, value, section})
		}
		lines[key.Value] = key.Line
	}
	return settings, nil
}

func configKeys(cmd *cobra.Command) (keys []string) {
	add := func(flag *pflag.Flag) {
		if !slices.Contains([]string{"config", "help", "version"}, flag.Name) {
			keys = append(keys, flag.Name)
		}
	}
	cmd.InheritedFlags().VisitAll(add)
	walk(cmd, func(cmd *cobra.Command) { cmd.LocalFlags().VisitAll(add) })
	return keys
}
