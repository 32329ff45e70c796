// Package planner takes a problem through one whole run: a lower bound, a solver, Verify, the metrics
// and the files of a result. The command and the studies share it.
package planner
