// Package bench runs solvers many times and reports on the runs.
//
// A [Study] repeats the paper's experiments, and a [Comparison] is the benchmark of solvers side by
// side. Each lists its runs as a [Batch], which is carried out whole or one [Part] at a time.
// A [Runner] makes each run through the planner, and keeps it in a [Cache] so that none is made twice.
package bench
