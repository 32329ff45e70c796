package page

import (
	"fmt"
	"math"
	"strconv"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/sra/sra/model"
)

// Missing fills a cell that has no value.
const Missing = "–"

// Fixed formats a number with that many decimals, and commas between its thousands.
func Fixed(value float64, decimals int) string {
	if math.Abs(value) < 0.5*math.Pow10(-decimals) {
		value = 0 // never "-0"
	}
	return message.NewPrinter(language.English).Sprintf("%.*f", decimals, value)
}

// Count formats a number of things.
func Count(count int) string { return Fixed(float64(count), 0) }

// Counted puts a count before a noun, which takes an s unless the count is 1.
func Counted(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return Count(count) + " " + noun
}

// Points formats an imbalance, with fewer decimals as it grows.
func Points(value float64) string {
	switch size := math.Abs(value); {
	case size >= 1000 || size < 1e-9:
		return Fixed(value, 0)
	case size >= 100:
		return Fixed(value, 1)
	default:
		return Fixed(value, 2)
	}
}

// Percent formats a percentage with one decimal.
func Percent(percent float64) string { return Fixed(percent, 1) + "%" }

// Compact formats a number of any size to four digits: in full below 10,000, then with the
// suffixes k, M, G, T, P and E for powers of 1,000.
func Compact(value float64) string {
	const suffixes = "kMGTPE"
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'e', 3, 64), 64)
	if math.Abs(rounded) < 1000 {
		return strconv.FormatFloat(rounded, 'g', 4, 64)
	}
	if math.Abs(rounded) < 10_000 {
		return Fixed(rounded, 0)
	}
	power := 1
	for power < len(suffixes) && math.Abs(rounded) >= math.Pow10(3*power+3) {
		power++
	}
	return strconv.FormatFloat(rounded/math.Pow10(3*power), 'g', 4, 64) + suffixes[power-1:power]
}

// Shorten cuts the middle out of a text that has more than most characters. Long ids tend to
// differ at their ends.
func Shorten(text string, most int) string {
	if len(text) <= most {
		return text
	}
	runes := []rune(text)
	if len(runes) <= most {
		return text
	}
	return string(runes[:most/2]) + "…" + string(runes[len(runes)-(most-1)/2:])
}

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

// Name makes an id safe to print, and fills the cell of an empty one.
func Name(id string) string {
	if id == "" {
		return Missing
	}
	return model.Printable(id)
}
