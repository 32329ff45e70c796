// Package search runs a local search: its pace, its threads, the shadow prices of its budgets and the
// best plan so far. A solver calls [New], package repair, its own schedule of operators, and package
// finish, in that order.
//
// The plan itself is in package state, and the kinds of move are in packages operator, relocate and trade.
package search
