//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

// Next advances to the first pair, from (Row, Col) on, that fits and stays under every limit.
func (s *Scan) Next() bool {
	if cpu.X86.HasAVX2 {
		return nextAVX2(s)
	}
	return s.nextGeneric()
}

//go:noescape
func nextAVX2(s *Scan) bool
