// Package report tells the engineer who must approve a plan what it does: as a summary on the
// terminal, and as report.html, one offline page. The page's first screen is for anyone: the purpose,
// the verdict, the assumptions and a picture of the machines. The package also words what the other commands find.
//
// Every list and chart has a cap, so the page stays small for a snapshot of any size. Where a cap
// cuts a list, the page keeps the entries that matter most and says how many it left out.
package report
