package planner

import (
	"context"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/primary"
	"github.com/sra/sra/model"
)

// forSearch returns the options as a solver takes them. It knows nothing of promotions, so they are
// taken out of the checkpoint that it is given, and put into those that it offers if it is resumable.
func (pl *planning) forSearch(ctx context.Context, options model.Options, share float64, resumable bool) model.Options {
	if primary.Matters(pl.problem, &options) {
		share *= 1 - promotionShare
	}
	if options.Timed(pl.problem) {
		share *= 1 - scheduleShare
	}
	options.TimeLimit = pl.timeFor(share)
	options.BalancePrimaries = options.BalancePrimaries && !options.Promotes(pl.problem)
	done := 0.0
	if options.Resume != nil {
		resume := *options.Resume
		resume.Plan.Promotions = nil
		options.Resume, done = &resume, resume.Done
	}
	if resumable {
		pl.checkpoint = model.Checkpoint{Done: done, TrafficSeconds: options.TrafficSeconds}
	}
	options.Observe = func(progress model.Progress) {
		plan := progress.Checkpoint
		progress.Checkpoint = nil
		// An interrupted search reports that it is all done, which would leave nothing to resume.
		if plan != nil && resumable && ctx.Err() == nil {
			pl.checkpoint.Done = progress.Done
			progress.Checkpoint = func() model.Checkpoint { return pl.checkpointOf(plan().Plan) }
		}
		if pl.Options.Observe != nil {
			pl.Options.Observe(progress)
		}
	}
	return options
}

func (pl *planning) checkpointOf(plan model.Plan) model.Checkpoint {
	checkpoint := pl.checkpoint
	checkpoint.Plan = plan
	checkpoint.Plan.Promotions = pl.still.Plan.Promotions
	return checkpoint
}

// searchEnded notes the plan of a search, so that an interrupt in a later step loses no work.
func (pl *planning) searchEnded(ctx context.Context, plan model.Plan) {
	pl.checkpoint = pl.checkpointOf(plan)
	if ctx.Err() == nil {
		pl.checkpoint.Done = 1
	}
}

// withinRules returns what can be resumed of a checkpoint, which may be nil. An earlier release had
// another margin, so some of its moves may have to wait or go. The search then has that much more to do.
func (pl *planning) withinRules(saved *model.Checkpoint) *model.Checkpoint {
	if saved == nil {
		return nil
	}
	resume := *saved
	resume.Plan.Promotions = pl.still.Plan.Promotions
	if pl.allows(&resume.Plan) {
		return &resume
	}
	limits := constraints.NewLimits(pl.problem.Promoted(resume.Plan.Promotions), pl.rules())
	resume.Plan.Waves = salvage(limits, saved.Plan.Waves)
	resume.Done *= float64(resume.Plan.Moves()) / float64(1+saved.Plan.Moves())
	if pl.allows(&resume.Plan) {
		return &resume
	}
	return nil
}
