// Package search is what the two solvers share: the state of a plan under construction, edits to
// it, repair, pacing, threads, and the last passes over a finished plan.
//
// A [State] is always a plan that is safe at every step. It changes only through an [Edit], which
// is applied, judged on exact integer loads, and then committed or rolled back. A neighbourhood
// therefore only proposes; it cannot break a rule.
//
// [Run] repairs a snapshot, hands the [Search] to a solver, and finishes the best plan found.
package search
