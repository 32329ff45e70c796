// Package nls is the baseline: the noising local search of Gavranović and Buljubašić, team S41 of
// the ROADEF/EURO 2012 challenge. It borrows no machine.
//
// Shards enter by size in five growing ranges, largest first. In each range the search descends by
// three moves: put a big shard on a machine and shift others off it, shift, and swap. It escapes a
// local optimum by weighting one resource ten times, descending, and descending again with the true
// weights. It keeps the best plan and restarts with other random choices.
//
// It shares its evaluator, threads, rules, repair and last passes with package sra.
package nls
