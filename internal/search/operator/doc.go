// Package operator holds the kinds of move that a solver schedules, a file for each. An operator is a
// value made for one search. It proposes an edit, which the state checks against every rule, and it
// counts its tries and gains in [search.Search.Counter].
//
// The trades between two machines, which do most of the work, are in packages relocate and trade.
package operator
