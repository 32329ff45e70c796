// Package diagnose answers "why": what refuses a shard, what keeps a machine from the target, how
// much room is left, and what a plan could not repair.
//
// [Outcome] explains a verified plan for a summary or a report. [Snapshot] opens a cluster as it
// stands, for [Cluster.Shard], [Cluster.Machine] and [Cluster.Inspect]. The answers are data, which
// package report puts into words.
//
// A cause is named only with a witness: moves that would help, and that nothing but the named
// obstacles stops. The rules come from package constraints, and the cost from package model.
package diagnose
