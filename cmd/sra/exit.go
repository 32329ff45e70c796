package main

import (
	"errors"
	"fmt"

	"github.com/sra/sra/datasets"
	"github.com/sra/sra/internal/execute"
	"github.com/sra/sra/planner"
)

// exitStatus is what the process returns. A command that has already said all there is to say
// returns one as its error, and nothing more is printed.
type exitStatus int

const (
	exitDone       exitStatus = 0
	exitFailed     exitStatus = 1
	exitUsage      exitStatus = 2 // wrong usage or input
	exitViolations exitStatus = 3 // a safe plan was written, but violations remain
	exitUnverified exitStatus = 4 // a plan does not verify
)

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// usageError is one of usage or input.
type usageError struct{ error }

// asUsage marks err as one of usage or input, unless it is nil.
func asUsage(err error) error {
	if err == nil {
		return nil
	}
	return usageError{err}
}

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func statusOf(err error) exitStatus {
	var bare exitStatus
	switch {
	case errors.As(err, &bare):
		return bare
	case errors.As(err, new(*execute.StaleError)):
		return exitUnverified
	case errors.As(err, new(usageError)), errors.As(err, new(*datasets.InputError)), errors.As(err, new(*planner.RequestError)):
		return exitUsage
	default:
		return exitFailed
	}
}
