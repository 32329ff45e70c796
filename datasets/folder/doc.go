// Package folder makes a folder appear whole or not at all, and replaces only its own earlier work.
//
// Files are written to a hidden [Stage] beside the destination, flushed, and swapped in by one
// rename. A manifest of checksums travels with them. It is how a later run knows that the folder
// holds nothing that a person added or edited.
package folder
