// Package primary chooses which copy of each group is its primary, for a placement that is fixed.
//
// The choice is an assignment of roles to machines under the plan's own cost. A few roles are assigned
// by trying every choice, and more by chains of promotions, which are the augmenting paths of the assignment.
package primary
