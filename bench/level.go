package bench

import (
	"errors"
	"math"
	"strconv"
	"strings"
)

// Level is an imbalance to reach, in points or as a share of the imbalance at the start. The zero
// Level is none. It is a flag's value.
type Level struct {
	Given   bool
	Value   float64
	Percent bool
}

// Set reads "250" or "5%".
func (l *Level) Set(text string) error {
	number, percent := strings.CutSuffix(text, "%")
	value, err := strconv.ParseFloat(number, 64)
	if err != nil || !(value >= 0) || math.IsInf(value, 0) {
		return errors.New("give points of imbalance, such as 250, or a share of the imbalance at the start, such as 5%")
	}
	*l = Level{Given: true, Value: value, Percent: percent}
	return nil
}

// String writes what Set reads.
func (l *Level) String() string {
	if !l.Given {
		return ""
	}
	text := strconv.FormatFloat(l.Value, 'f', -1, 64)
	if l.Percent {
		text += "%"
	}
	return text
}

// Type names the value in a command's help.
func (*Level) Type() string { return "IMBALANCE" }

// Points returns the level, given the imbalance at the start.
func (l *Level) Points(before float64) float64 {
	if l.Percent {
		return l.Value / 100 * before
	}
	return l.Value
}
