// Package relocate is the neighbourhood of a search in which moves have a price.
//
// A plan then moves few of the shards, and most of its gain lies in choosing those few well. So a step
// does not list what two machines could trade. It begins with a move of the plan, or with a costly
// machine, and looks up the one shard that would complete a good trade. There are four kinds:
//
//   - pass on: send an arrival to another machine, for one of its arrivals or for none;
//   - take back: send an arrival home, for the shard of that machine that does its job best;
//   - add: trade between a costly machine and another;
//   - rehouse: move a very large shard, and as many others as must make way for it.
//
// The shards are sorted by one resource, and a machine's cost is convex. So the shards that can pay
// their price lie in a narrow range, which a bisection finds. A step therefore takes about as long on a
// machine with thousands of shards as on one with ten.
package relocate
