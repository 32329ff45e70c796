package datasets

import (
	"errors"
	"fmt"
	"strings"

	"github.com/sra/sra/datasets/table"
)

// A flood of faults in one column must not hide the only fault of another.
const (
	maxFaults          = 100
	maxFaultsPerColumn = 8
)

// Fault is one thing wrong with the input: where it is, the value, and the remedy.
type Fault = table.Fault

// InputError lists what is wrong with a user's files or arguments.
type InputError struct {
	Faults []Fault
	More   int // faults found but not listed
}

// InputErrorf returns an *InputError of one fault that has no place in a table.
func InputErrorf(format string, args ...any) error {
	return &InputError{Faults: []Fault{{Problem: fmt.Sprintf(format, args...)}}}
}

// Error returns a line for each fault.
func (e *InputError) Error() string {
	if len(e.Faults) == 1 && e.More == 0 {
		return e.Faults[0].Error()
	}
	var text strings.Builder
	fmt.Fprintf(&text, "the input has %d faults:", len(e.Faults)+e.More)
	for i := range e.Faults {
		text.WriteString("\n  " + e.Faults[i].Error())
	}
	if e.More > 0 {
		fmt.Fprintf(&text, "\n  and %d more", e.More)
	}
	return text.String()
}

// faults gathers an InputError.
type faults struct {
	found     InputError
	perColumn map[[2]string]int
}

// admit counts a fault in a column of a table, and reports whether it should also be listed.
func (f *faults) admit(path, column string) bool {
	if f.perColumn == nil {
		f.perColumn = map[[2]string]int{}
	}
	key := [2]string{path, column}
	if len(f.found.Faults) >= maxFaults || column != "" && f.perColumn[key] >= maxFaultsPerColumn {
		f.found.More++
		return false
	}
	f.perColumn[key]++
	return true
}

// addf adds a fault of a whole file or, if path is empty, of the arguments.
func (f *faults) addf(path, format string, args ...any) {
	f.add(&Fault{File: path, Problem: fmt.Sprintf(format, args...)})
}

// add passes over nil.
func (f *faults) add(err error) {
	if err == nil {
		return
	}
	fault, ok := errors.AsType[*Fault](err)
	if !ok {
		fault = &Fault{Problem: err.Error()}
	}
	if f.admit(fault.File, "") {
		f.found.Faults = append(f.found.Faults, *fault)
	}
}

func (f *faults) err() error {
	if len(f.found.Faults) == 0 {
		return nil
	}
	return &f.found
}

func (f *faults) count() int { return len(f.found.Faults) + f.found.More }

// inputError returns an *InputError whose only fault is err.
func inputError(err error) error {
	var f faults
	f.add(err)
	return f.err()
}
