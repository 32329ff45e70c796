// Package report writes report.html: one offline page for the engineer who must approve a plan.
//
// Every list and chart has a cap, so the page stays small for a snapshot of any size. Where a cap
// cuts a list, the page keeps the entries that matter most and says how many it left out.
package report
