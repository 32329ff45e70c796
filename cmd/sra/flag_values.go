package main

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sra/sra/datasets"
	"github.com/sra/sra/model"
)

// choice is a flag that takes one of a few words.
type choice[T ~string] struct {
	value   *T
	allowed []T
}

func newChoice[T ~string](value *T, allowed ...T) choice[T] { return choice[T]{value, allowed} }

func (c choice[T]) String() string { return string(*c.value) }

func (c choice[T]) Type() string {
	words := make([]string, len(c.allowed))
	for i, word := range c.allowed {
		words[i] = string(word)
	}
	return strings.Join(words, "|")
}

func (c choice[T]) Set(text string) error {
	word := T(strings.ToLower(text))
	if !slices.Contains(c.allowed, word) {
		return fmt.Errorf("give one of %q", c.allowed)
	}
	*c.value = word
	return nil
}

// pairs is a flag of NAME=VALUE pairs, which may be separated by commas or given flag by flag.
// Together they replace the map that was there.
type pairs[T any] struct {
	values *map[string]T
	given  map[string]T
	form   string // such as RES=AMOUNT
	parse  func(string) (T, error)
}

func newPairs[T any](values *map[string]T, form string, parse func(string) (T, error)) pairs[T] {
	return pairs[T]{values, map[string]T{}, form, parse}
}

func (p pairs[T]) String() string { return "" }
func (p pairs[T]) Type() string   { return p.form }

func (p pairs[T]) Set(text string) error {
	for pair := range strings.SplitSeq(text, ",") {
		name, written, found := strings.Cut(pair, "=")
		name = strings.TrimSpace(name)
		if !found || name == "" {
			return fmt.Errorf("%q is not %s", pair, p.form)
		}
		if _, repeated := p.given[name]; repeated {
			return fmt.Errorf("%s is given twice", name)
		}
		value, err := p.parse(strings.TrimSpace(written))
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		p.given[name] = value
	}
	*p.values = p.given
	return nil
}

func parseNumber(text string) (float64, error) {
	value, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return 0, fmt.Errorf("%q is not a number", text)
	}
	return value, nil
}

// parsePercent refuses what looks like a share, since 0.8 for 80% would put every machine in violation.
func parsePercent(text string) (float64, error) {
	number, explicit := strings.CutSuffix(text, "%")
	percent, err := parseNumber(number)
	if err == nil && !explicit && percent > 0 && percent <= 1 {
		return 0, fmt.Errorf("it is in percent: write %.6g, or %s%% if that is meant", 100*percent, text)
	}
	return percent, err
}

// parseFillLimit refuses an amount such as 850, which would turn the margin off unseen, and a 0 that
// was meant to turn it off.
func parseFillLimit(text string) (float64, error) {
	percent, err := parsePercent(text)
	if err == nil && (percent <= 0 || percent > 100) {
		return 0, errors.New("give a percentage above 0, such as 85, or 100 for no limit")
	}
	return percent, err
}

func parseName(text string) (string, error) {
	if text == "" {
		return "", errors.New("the new name is missing")
	}
	return text, nil
}

// budget is the value of --max-moved. It keeps each size's unit beside its bytes, since the unit of
// the snapshot is not known until that is read.
type budget struct {
	pairs[float64]
	units pairs[string]
}

func newBudget(rules *model.Rules) budget {
	return budget{
		newPairs(&rules.MaxMoved, "RES=AMOUNT", func(text string) (float64, error) {
			value, _, err := datasets.ParseAmount(text)
			return value, err
		}),
		newPairs(&rules.MaxMovedUnit, "RES=AMOUNT", func(text string) (string, error) {
			_, unit, err := datasets.ParseAmount(text)
			return unit, err
		}),
	}
}

func (b budget) Set(text string) error {
	if err := b.pairs.Set(text); err != nil {
		return err
	}
	return b.units.Set(text)
}

// wavesFlag takes the most waves that a plan may have, or "auto" for as many as pay.
type wavesFlag struct{ waves *int }

func (w wavesFlag) Type() string { return "N" }

func (w wavesFlag) String() string {
	if *w.waves == model.AutoWaves {
		return "auto"
	}
	return strconv.Itoa(*w.waves)
}

// Set spells "auto" as a number, so that it lifts the one wave of --pure too.
func (w wavesFlag) Set(text string) (err error) {
	*w.waves = model.MaxWaves
	if text == "auto" {
		return nil
	}
	*w.waves, err = strconv.Atoi(text)
	if err != nil || *w.waves < 1 || *w.waves > model.MaxWaves {
		return fmt.Errorf("give auto, or 1 to %d", model.MaxWaves)
	}
	return nil
}

// timeFlag is a length of time, which may be given in days. Where a 0 stands for a flag that was not
// given, the user may not type one.
type timeFlag struct {
	value     *time.Duration
	mayBeZero bool
}

func (f timeFlag) Type() string { return "TIME" }

func (f timeFlag) String() string {
	if *f.value == 0 {
		return ""
	}
	return datasets.FormatDuration(*f.value)
}

func (f timeFlag) Set(text string) (err error) {
	*f.value, err = datasets.ParseDuration(text)
	switch {
	case err != nil:
		return errors.New("give a time with its unit, such as 4h, 90s or 3d")
	case *f.value == 0 && !f.mayBeZero:
		return errors.New("give a time above 0, or leave the flag out")
	}
	return nil
}

// countFlag is a number from 1, whose 0 stands for a flag that was not given.
type countFlag struct{ value *int }

func (f countFlag) Type() string   { return "N" }
func (f countFlag) String() string { return strconv.Itoa(*f.value) }

func (f countFlag) Set(text string) (err error) {
	*f.value, err = strconv.Atoi(text)
	if err != nil || *f.value < 1 {
		return errors.New("give a whole number, 1 or more")
	}
	return nil
}

// additions is the value of --add. Its uses together replace the list that was there, so --add= empties it.
type additions struct {
	list  *[]datasets.Addition
	given []datasets.Addition
}

var additionForm = regexp.MustCompile(`^\s*(.+?)\s*=\s*([0-9]{1,9})(?:@(.+))?$`)

func (a *additions) String() string { return "" }
func (a *additions) Type() string   { return "MACHINE=N" }

func (a *additions) Set(text string) error {
	for item := range strings.FieldsFuncSeq(text, func(c rune) bool { return c == ',' }) {
		parts := additionForm.FindStringSubmatch(item)
		if parts == nil {
			return fmt.Errorf("%q is not a machine and a number, such as node-1=3", item)
		}
		count, _ := strconv.Atoi(parts[2]) // nine digits fit
		a.given = append(a.given, datasets.Addition{Like: parts[1], Count: count, Zone: parts[3]})
	}
	*a.list = a.given
	return nil
}
