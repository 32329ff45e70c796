// Package schedule runs a plan without waiting for its waves. A [Graph] says which moves each move
// must wait for, [Check] proves that such a graph is safe, and a [Schedule] gives each move a time.
//
// A graph is safe if every limit holds in any order that respects it, at any speeds, with each shard
// in flight counted at both ends. Waves do not hold every limit in that way: the ceiling of a resource
// that is not transient binds only between them. So the limit that a graph keeps is, for every rule alike,
// the rule's own or, if that is higher, the most that the place could hold during one of the waves. As
// in the waves, a place that starts over its limit gains nothing until it is under it.
package schedule
