// Package journal keeps the folder of a job that changes a live cluster: its audit log, its metrics,
// and the snapshot and the result of each plan that it has made.
package journal
