// Package report writes report.html: one offline page for the engineer who must approve a plan.
package report
