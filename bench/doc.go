// Package bench runs solvers many times and reports on the runs.
//
// A [Study] repeats the paper's experiments, a [Comparison] is the benchmark of solvers side by
// side, and [Advise] searches for how many machines and waves a cluster needs. The first two list
// their runs as a [Batch], which a [Runner] carries out, whole or one [Part] of it. Every run is
// kept in a [Cache], so that none is made twice.
package bench
