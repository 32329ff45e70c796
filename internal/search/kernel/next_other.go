//go:build !amd64 || purego

package kernel

// Next advances to the first pair, from (Row, Col) on, that fits and stays under every limit.
func (s *Scan) Next() bool { return s.nextGeneric() }
