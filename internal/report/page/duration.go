package page

import (
	"fmt"
	"math"
)

// Duration formats seconds in their two largest units, as in "5 h 42 min".
func Duration(seconds float64) string {
	const minute, hour, day = 60, 3600, 86_400
	two := func(large, small float64, largeName, smallName string) string {
		rounded := math.Round(seconds/small) * small
		text := Fixed(math.Floor(rounded/large), 0) + " " + largeName
		if rest := math.Mod(rounded, large) / small; rest > 0 {
			text += fmt.Sprintf(" %.0f %s", rest, smallName)
		}
		return text
	}
	switch {
	case seconds < 10:
		return fmt.Sprintf("%.2g s", seconds)
	case seconds < minute-0.5:
		return Fixed(seconds, 0) + " s"
	case seconds < hour-0.5:
		return two(minute, 1, "min", "s")
	case seconds < 2*day:
		return two(hour, minute, "h", "min")
	}
	return two(day, hour, "days", "h")
}
