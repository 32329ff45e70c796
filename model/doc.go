// Package model holds a rebalancing problem and its plans as plain data, and the formulas that
// measure them: utilization, target, imbalance and the price of a move.
//
// Machines, shards, groups, indexes, zones and pools are dense indices into the slices of a
// [Problem]. Amounts are integers, so that no rule depends on the order of a sum.
package model
