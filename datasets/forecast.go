package datasets

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sra/sra/datasets/table"
	"github.com/sra/sra/model"
)

// mostDays keeps a duration within what the type can hold.
const mostDays = 100_000

var (
	leadingDays = regexp.MustCompile(`^(\d+(?:\.\d*)?)d(.*)$`)
	errDuration = errors.New("is no length of time; give one with its unit, such as 45m, 22h or 3d")
)

// ParseDuration reads a length of time as Go writes it, which may also start with days: 3d or 1d12h.
func ParseDuration(text string) (time.Duration, error) {
	text = strings.ToLower(strings.ReplaceAll(text, " ", ""))
	days := 0.0
	if match := leadingDays.FindStringSubmatch(text); match != nil {
		days, _ = strconv.ParseFloat(match[1], 64) // too large a number is infinite, and refused below
		text = "0s" + match[2]
	}
	rest, err := time.ParseDuration(text)
	if err != nil || rest < 0 || days+rest.Hours()/24 > mostDays {
		return 0, errDuration
	}
	return time.Duration(days*float64(model.Day)) + rest, nil
}

// FormatDuration is the reverse of ParseDuration, and leaves out the units of which there are none.
func FormatDuration(d time.Duration) string {
	text := ""
	for i, unit := range []time.Duration{model.Day, time.Hour, time.Minute} {
		if d >= unit {
			text += strconv.Itoa(int(d/unit)) + "dhm"[i:i+1]
		}
		d %= unit
	}
	if d > 0 || text == "" {
		text += d.String()
	}
	return text
}

// finalDemands returns a matrix for the final_ columns, in which NoLimit stands for an empty cell. One that
// names no resource is listed as ignored.
func (r *reader) finalDemands() (final model.Matrix) {
	for _, name := range r.shards.resources(finalPrefix) {
		if r.problem.ResourceNamed(name) < 0 {
			r.shards.ignored = append(r.shards.ignored, finalPrefix+name)
		} else if final.Values == nil {
			final = model.Matrix{Width: len(r.problem.Resources), Values: slices.Repeat([]int64{model.NoLimit}, len(r.problem.Demand.Values))}
		}
	}
	return final
}

// readForecasts needs the demands without those of the primaries' role.
func (r *reader) readForecasts(final model.Matrix) {
	p := r.problem
	of := func(row int) *model.Forecast {
		if p.Shards[row].Forecast == nil {
			p.Shards[row].Forecast = &model.Forecast{}
		}
		return p.Shards[row].Forecast
	}
	for i, amount := range final.Values {
		if amount == model.NoLimit || amount == p.Demand.Values[i] {
			continue
		}
		forecast := of(i / final.Width)
		if forecast.Change == nil {
			forecast.Change = make([]int64, final.Width)
		}
		forecast.Change[i%final.Width] = amount - p.Demand.Values[i]
	}
	duration := func(column *table.Column, row int) (time.Duration, error) { return ParseDuration(column.Text(row)) }
	each(r.shards, "grows_for", duration, func(row int, d time.Duration) error {
		if d > 0 {
			of(row).GrowsFor = d
		}
		return nil
	})
	each(r.shards, "stays_for", duration, func(row int, d time.Duration) error {
		of(row).StaysFor = max(d, time.Second) // only an empty cell means for good
		return nil
	})
}

func (l *layout) optionalForecasts(p *model.Problem) {
	if !p.HasForecast() {
		return
	}
	for r := range p.Resources {
		changes := func(s int) bool { return p.Shards[s].Forecast.ChangeOf(r) != 0 }
		l.addIf(changes, l.amounts(finalPrefix+p.Resources[r].Name, &p.Resources[r], func(s int) int64 {
			if !changes(s) {
				return model.NoLimit
			}
			return max(0, p.OwnDemand(model.ShardID(s), r)+p.Shards[s].Forecast.Change[r])
		}))
	}
	durations := func(name string, of func(*model.Forecast) time.Duration) {
		l.optionalText(name, func(s int) string {
			if forecast := p.Shards[s].Forecast; forecast != nil && of(forecast) > 0 {
				return FormatDuration(of(forecast))
			}
			return ""
		})
	}
	durations("grows_for", func(f *model.Forecast) time.Duration { return f.GrowsFor })
	durations("stays_for", func(f *model.Forecast) time.Duration { return f.StaysFor })
}

// swapChanges follows a swap of two resources. Shards may share a forecast, so each gets a new one.
func swapChanges(p *model.Problem, a, b int) {
	for s := range p.Shards {
		old := p.Shards[s].Forecast
		if old.ChangeOf(a) == old.ChangeOf(b) {
			continue
		}
		swapped := *old
		swapped.Change = make([]int64, len(p.Resources))
		copy(swapped.Change, old.Change)
		swapped.Change[a], swapped.Change[b] = swapped.Change[b], swapped.Change[a]
		p.Shards[s].Forecast = &swapped
	}
}
