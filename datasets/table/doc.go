// Package table reads and writes flat tables as Parquet or CSV, and knows nothing of shards.
//
// [Read] turns every cell into text, whatever type the file gave it, so that a caller has one
// path for all formats and the same values mean the same in each. A null is the empty text.
package table
