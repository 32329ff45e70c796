// Package bound proves how low the imbalance of a plan can be, and writes the problem as an
// integer program for other solvers.
//
// [Compute] takes the better of two Lagrangian relaxations of each pool:
//
//   - fluid is the linear relaxation, in all resources. Machines have prices, and each shard
//     goes where it pays least.
//   - market keeps shards whole, in a plane of two resources. Shards have prices, and each machine
//     (a stall) picks its best trade with the help of one table of what can arrive.
//
// Any prices give a valid bound, which each relaxation's prove method computes from scratch. The
// search for good prices (master, auction, schedule) can make a bound weak, but never wrong.
package bound
