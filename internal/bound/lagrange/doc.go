// Package lagrange bounds a pool's objective with shards kept whole. It relaxes "every shard ends on
// one machine" with a price on each shard, which leaves one subproblem per machine.
//
// It works in a plane of two resources; more are split into pairs, whose bounds add up. Prices are
// interpolated on a grid, so their number does not grow with the shards, and the grid doubles while
// the budget lasts. One knapsack table bounds the value of whatever can arrive on a machine. A
// subproblem first solves for fractions of its shards (fractional.go), then tries whole sets (whole.go).
// On a large cluster a sample of the machines finds the prices, and all take part in the proof.
package lagrange
