// Package reconcile lays a written plan on a snapshot that may be newer than the plan. [Lay] finds
// which moves are done and whether the rest is still safe; [Compare] finds what else has changed.
// [Open] and [Result.Check] do both for a result on disk.
package reconcile
