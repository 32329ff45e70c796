// Package series infers the forecast of a cluster's shards. A series is the indexes that take the same
// writes one after another, such as one for each day. Its past tells how large the newest will grow and
// how fast it is written, and its length tells when each member will leave its pool.
//
// Names and sizes are enough. The facts that an engine has besides replace the guesses, one by one.
package series
