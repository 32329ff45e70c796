// Package constraints states the rules that a plan must obey.
//
// [Limits] holds each rule once, as a fast check for the solvers. [Verify] is a plain replay of a
// finished plan that shares no state with them.
package constraints
