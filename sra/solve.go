// Package sra plans a rebalance.
package sra

import (
	"context"

	"github.com/sra/sra/model"
)

// Solve has no search yet: it returns the empty plan.
func Solve(_ context.Context, p *model.Problem, options model.Options) (*model.Solution, error) {
	if err := options.Validate(p); err != nil {
		return nil, err
	}
	return &model.Solution{Plan: model.Plan{Returned: p.Borrowed()}, Stopped: model.StopConverged}, nil
}
