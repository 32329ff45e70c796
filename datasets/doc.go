// Package datasets keeps snapshots and the tables of results on disk, and generates snapshots.
//
// [Read] gives a [model.Problem] in canonical order, so that a plan never depends on the order or
// the types of a file's rows and columns. Whatever a user can put right is an [*InputError].
// Nothing is written in place: a folder appears whole or not at all.
package datasets
