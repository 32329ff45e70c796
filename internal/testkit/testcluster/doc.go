// Package testcluster makes problems for tests: written by hand with [Parse], or drawn from a seed
// with [Random]. [Exhaustive] finds the best plan of a tiny one.
//
// Only tests import it, so it panics on a mistake in its arguments.
package testcluster
