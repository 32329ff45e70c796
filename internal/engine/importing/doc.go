// Package importing holds what the importers of all engines share. Each describes its nodes and
// copies to a [Builder], which chooses nodes by the user's options, makes labels, zones, pools and
// load of them, and gathers what the user should be told.
package importing
