// Package planner makes the plan that `sra solve` makes: the promotions, the moves, the fit to a
// window, the schedule, the bounds, the verdict and the figures.
//
// [Solve] plans in memory, and a [Job] goes from a snapshot on disk to a result folder. Wherever the
// planner chooses between plans, it takes the one with fewer violations, and then the cheaper.
package planner
