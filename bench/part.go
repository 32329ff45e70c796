package bench

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// Part is a share of a batch: every Of-th run, starting at the Index-th. The zero Part is the whole.
// It is a flag's value.
type Part struct{ Index, Of int }

// Set reads "I/N".
func (p *Part) Set(text string) error {
	first, second, _ := strings.Cut(text, "/")
	index, indexErr := strconv.Atoi(first)
	of, ofErr := strconv.Atoi(second)
	if indexErr != nil || ofErr != nil || index < 1 || index > of {
		return errors.New("give I/N with I from 1 to N, such as 2/4")
	}
	*p = Part{Index: index, Of: of}
	return nil
}

// String writes what Set reads, and nothing for the whole.
func (p *Part) String() string {
	if p.Whole() {
		return ""
	}
	return fmt.Sprintf("%d/%d", p.Index, p.Of)
}

// Type names the value in a command's help.
func (*Part) Type() string { return "I/N" }

// Whole reports whether the batch is not split.
func (p *Part) Whole() bool { return p.Of == 0 }

// owns reports whether the run at a position, counted from 0, belongs to the part. Dealing runs
// out in turn gives each part some of the long ones.
func (p *Part) owns(position int) bool { return p.Whole() || position%p.Of == p.Index-1 }
