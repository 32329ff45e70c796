// Package failure says what the loss of machines would do to a placement: which groups have no
// copy left, how hot the survivors run, and whether the lost copies can be rebuilt.
//
// [Each] lists the losses of a kind, and [Assess] tries them in turn. After a few passes over the
// cluster, a loss costs time in proportion to the shards that it takes. A [Table] keeps the cost of
// all the losses up to date while a search moves shards.
package failure
