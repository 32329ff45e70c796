package datasets

import (
	"strconv"

	"github.com/sra/sra/datasets/table"
	"github.com/sra/sra/model"
)

// ParseRate reads a bandwidth as a table may hold it: 100mb/s, or a bare number in the snapshot's
// unit a second.
func ParseRate(text string) (model.Rate, error) {
	number, err := table.ParseRate(text)
	if err != nil {
		return model.Rate{}, InputErrorf("%q %v", text, err)
	}
	return rateOf(number), nil
}

func rateOf(n table.Number) model.Rate { return model.Rate{PerSecond: n.Float(), Bytes: n.Bytes} }

func readBandwidths(t *inputTable, machines []model.Machine) {
	t.bools("half_duplex", func(row int, value bool) { machines[row].HalfDuplex = value })
	each(t, "bandwidth", (*table.Column).Rate, func(row int, n table.Number) error {
		machines[row].Bandwidth = rateOf(n)
		return nil
	})
}

// optionalBandwidth writes numbers, unless a rate has to say that it is in bytes.
func (l *layout) optionalBandwidth(rate func(row int) model.Rate) {
	if l.any(func(row int) bool { return rate(row).Bytes }) {
		l.optionalText("bandwidth", func(row int) string { return formatRate(rate(row)) })
	} else {
		l.optionalFloat("bandwidth", func(row int) float64 { return rate(row).PerSecond })
	}
}

// formatRate writes a rate so that ParseRate reads it back. An unknown one is empty.
func formatRate(rate model.Rate) string {
	text := strconv.FormatFloat(rate.PerSecond, 'f', -1, 64)
	switch {
	case rate.PerSecond == 0:
		return ""
	case rate.Bytes:
		return text + "b/s"
	}
	return text
}
