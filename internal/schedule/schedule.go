package schedule

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

// Schedule says when each move of a plan runs. A copy has one speed from its start to its end, and
// the copies in flight on a machine share its bandwidth.
type Schedule struct {
	*Graph
	Start, End []float64 // per row, in seconds
	Duration   float64
	Bottleneck Bottleneck

	waited []int32 // see holds
}

const (
	// shortEnough is the duration, as a multiple of the least possible, for which no relief is put off.
	shortEnough = 1.05
	// Beyond largePlan rows a pass takes seconds, and is made only for a duration above tooLong.
	largePlan, tooLong = 200_000, 1.2
	// A plan gets at most mostPasses passes to shorten it, and these handle about passRows rows in all.
	mostPasses, passRows = 200, 500_000
	// They end after fruitlessPasses that have not shortened it by a hundredth.
	fruitlessPasses = 30
	// A move is late if it keeps the schedule from ending by aim times the best duration so far.
	aim = 0.9
	// mostAdvance is the most that a late move is brought forward, as a multiple of its lateness.
	mostAdvance = 3
)

// New schedules a plan whose moves each take a shard from where it is. It starts with relief for the
// hottest machines first, and then brings forward only the moves that make the whole end late.
// When ctx ends, it returns the best schedule so far.
func New(ctx context.Context, limits *constraints.Limits, plan *model.Plan, network *model.Network) *Schedule {
	return build(ctx, limits, plan, network, nil)
}

// build is New, with the rows that are marked vital before all others.
func build(ctx context.Context, limits *constraints.Limits, plan *model.Plan, network *model.Network, vital []bool) *Schedule {
	rows := newRows(plan)
	routes := newRoutes(limits.Problem, rows.moves, network)
	bottleneck := routes.bottleneck()
	urgency := sourceExcess(limits, rows.moves)
	for row, first := range vital {
		if first {
			urgency[row] = math.Inf(1)
		}
	}
	order := rows.order(limits, network)
	graph := order.graph(ranks(descending(urgency)))
	waiters := graph.needs.inverse()
	holds := newHolds(limits, plan, rows)
	now := routes.list(graph.needs, waiters, descending(graph.inherit(urgency)), holds)
	best := &Schedule{graph, now.start, now.end, now.duration, bottleneck, now.waited}

	least := max(bottleneck.Seconds, now.copying/float64(network.MaxConcurrent))
	rng := rand.New(rand.NewPCG(1, 1))
	passes, lastGain, marked := min(mostPasses, max(1, passRows/(1+len(rows.moves)))), 0, best.Duration
	for pass := 0; pass < passes && pass < lastGain+fruitlessPasses; pass++ {
		if ctx.Err() != nil || best.Duration <= shortEnough*least || len(rows.moves) > largePlan && best.Duration <= tooLong*least {
			break
		}
		// Run backwards, the schedule tells how long the rest must take once a move has started.
		tails := routes.list(waiters, graph.needs, descending(now.end), nil).end
		due, goal := slices.Clone(now.start), max(least, aim*best.Duration)
		for row, start := range due {
			if end := start + tails[row]; end > goal {
				due[row] -= float64(mostAdvance * rng.Float64() * (end - least))
			}
		}
		for row, first := range graph.withNeeds(vital) {
			if first {
				due[row] -= best.Duration
			}
		}
		// Room goes, in turns, to the moves that ended first and to those that are due first.
		graph = order.graph(ranks(ascending([][]float64{now.end, due}[pass%2])))
		waiters = graph.needs.inverse()
		now = routes.list(graph.needs, waiters, ascending(due), holds)
		if now.duration < best.Duration {
			best = &Schedule{graph, now.start, now.end, now.duration, bottleneck, now.waited}
		}
		if best.Duration < 0.99*marked {
			lastGain, marked = pass, best.Duration
		}
	}
	return best
}

// Order returns the rows by their start, so the most urgent first.
func (s *Schedule) Order() []int32 { return ascending(s.Start) }
