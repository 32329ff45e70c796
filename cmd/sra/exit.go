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

// statusError is an error to print, with the status to exit with.
type statusError struct {
	status exitStatus
	err    error
}

func (e *statusError) Error() string { return e.err.Error() }
func (e *statusError) Unwrap() error { return e.err }

// withStatus makes err, unless it is nil, end the process with status.
func withStatus(status exitStatus, err error) error {
	if err == nil {
		return nil
	}
	return &statusError{status, err}
}

// usagef returns an error of usage or input.
func usagef(format string, args ...any) error {
	return withStatus(exitUsage, fmt.Errorf(format, args...))
}

func statusOf(err error) exitStatus {
	var (
		bare    exitStatus
		marked  *statusError
		input   *datasets.InputError
		request *planner.RequestError
	)
	switch {
	case errors.As(err, &bare):
		return bare
	case errors.As(err, &marked):
		return marked.status
	case errors.As(err, new(*execute.StaleError)):
		return exitUnverified
	case errors.As(err, &input), errors.As(err, &request):
		return exitUsage
	default:
		return exitFailed
	}
}
