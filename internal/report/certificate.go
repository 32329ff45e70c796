package report

import (
	"fmt"
	"io"
	"math"

	"github.com/sra/sra/internal/report/page"
	"github.com/sra/sra/internal/result"
)

const (
	// widestGap is the share of a figure beyond which its distance from a bound says little about the plan.
	widestGap = 0.5
	// hotExcess is the points above the target from which an approver asks why a machine stays so full.
	hotExcess = 3
)

// bound says what the lower bound proves, if anything. A bound of 0 proves nothing, and the gap to it
// would be 100% however good the plan.
func (v *view) bound() string {
	switch m := v.Metrics; {
	case m.LowerBound == nil:
		return ""
	case page.Points(*m.LowerBound) == page.Points(m.ImbalanceAfter):
		return "no plan ends lower"
	case page.Points(*m.LowerBound) == page.Points(0):
		return ""
	default:
		return "no plan ends below " + page.Points(*m.LowerBound)
	}
}

// cost says how much better any plan could be, where the bound is close enough to tell.
func (v *view) cost() []field {
	m := v.Metrics
	if m.Options.Pure || m.CostBound == nil || m.Moves == 0 || *m.CostBound <= (1-widestGap)*m.Cost {
		return nil
	}
	gap := max(1, math.Ceil(100*(1-*m.CostBound/m.Cost)))
	return []field{{"Cost", fmt.Sprintf("%s points, moves included; no plan is over %.0f%% cheaper", page.Points(m.Cost), gap)}}
}

// peakBounds explains the highest peaks that stay well above their target, where most of that is proven.
func (v *view) peakBounds(most int) (sentences []string) {
	for _, h := range highest(only(v.Metrics.Hottest, func(h result.Hottest) bool {
		if h.Bound == nil {
			return false
		}
		excess := h.After.Percent - h.Target
		return excess >= hotExcess && h.After.Percent-h.Bound.Percent <= widestGap*excess
	}), most) {
		level := math.Floor(10*h.Bound.Percent+1e-4) / 10 // rounding up would claim more than is proven
		sentences = append(sentences, fmt.Sprintf("No plan brings the hottest %s under %s: %s.", v.subject(h), page.Percent(level), h.Bound.Reason))
	}
	return sentences
}

// Bound is the answer of sra bound.
type Bound struct {
	ImbalanceBefore float64  `json:"imbalance_before"`
	LowerBound      *float64 `json:"lower_bound"` // nil if every plan leaves a violation
	Interrupted     bool     `json:"interrupted"`
	Seconds         float64  `json:"seconds"`
}

// PrintBound writes the answer for a terminal.
func PrintBound(w io.Writer, b *Bound) {
	page.Field(w, "Imbalance", page.Points(b.ImbalanceBefore)+" points now")
	switch {
	case b.LowerBound == nil:
		page.Field(w, "Lower bound", "none: under these rules, every plan leaves a violation")
	case b.Interrupted:
		page.Field(w, "Lower bound", page.Points(*b.LowerBound)+" points, when interrupted")
	default:
		page.Field(w, "Lower bound", page.Points(*b.LowerBound)+" points")
	}
}
