// Package execute carries a plan out on a live cluster. It knows no engine: a [Driver] reads the
// cluster and starts its moves, and package drivertest holds the scenarios that every driver passes.
//
// [Load] reads a result, [Plan.Status] compares it with the cluster and changes nothing, and
// [Plan.Run] does what is left. A move starts when the moves that it needs have ended. Progress is
// always read from the cluster, and so is whatever must be undone, so a run may be killed at any
// moment; [FindLeftovers] cleans up after one.
//
// The cluster does not stand still. Each check of the plan drops the moves that no longer verify, that
// would pass the budget, or that would leave a machine fuller than any was. A restart or a recovery
// is waited for.
//
// The files, in the order in which to read them:
//
//	driver, placement          what an engine gives
//	plan, marker, task         a result in the cluster's terms
//	check, amend, peaks, graph one check: what is left, what must be dropped, and in which order
//	limits                     the plan's own limits, put to the live cluster
//	status, run, loop, watch   the poll, which checks, follows and sends while the cluster is well
//	send, swap, window         which move may start
//	flight, speed, traffic     the copies under way
//	promote, release           what follows the last move
//	stop, abort                a run that does not finish
//	allowance                  whether a job plans again
//
// A cluster names a copy only by its group and its node, and so does this package. Nodes go by the
// engine's ids, and "" is no node.
package execute
