package series

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/sra/sra/model"
)

var (
	// A lifecycle that mounts, shrinks or downsamples an index gives it a new name, with a prefix.
	renamedPrefix = regexp.MustCompile(`^(?:partial-|restored-|shrink-(?:[a-z0-9_-]{4}-)?|downsample-\d+[a-z]+-)+`)
	// A rollover ends a name in six digits. A number with fewer may be a tenant's.
	numberSuffix = regexp.MustCompile(`^(.*[-_.])(\d{1,18})$`)
	weekInName   = regexp.MustCompile(`^(|.*\D)(20\d\d)[-_.]?[wW]([0-5]\d)(|\D.*)$`)
	// A date is a month, to which a day, an hour and a minute may be added.
	dateInName = regexp.MustCompile(`^(|.*?\D)(20\d\d)[-_.]?(0[1-9]|1[0-2])(?:[-_.]?([0-3]\d)(?:[-_.tT]?([01]\d|2[0-3])(?:[-_.]?([0-5]\d))?)?)?(|\D.*)$`)
)

const rolloverDigits = 6

// name is what an index's name says of its place in a series.
type name struct {
	pattern  string    // the name with * for its date and number, or "" if it has neither
	date     time.Time // or zero
	number   int64
	numbered bool
	rolled   bool // the number is written as a rollover writes it
}

func parseName(text string) name {
	text = renamedPrefix.ReplaceAllString(text, "")
	if match := numberSuffix.FindStringSubmatch(text); match != nil && !isDate(match[2]) {
		n := name{pattern: match[1] + "*", numbered: true, rolled: len(match[2]) >= rolloverDigits}
		n.number, _ = strconv.ParseInt(match[2], 10, 64) // it has at most 18 digits
		if n.rolled {
			if pattern, date := parseDate(match[1]); pattern != "" {
				n.pattern, n.date = pattern+"*", date
			}
			return n
		}
		if pattern, _ := parseDate(text); pattern == "" {
			return n
		}
	}
	pattern, date := parseDate(text)
	return name{pattern: pattern, date: date}
}

func isDate(digits string) bool {
	pattern, _ := parseDate(digits)
	return pattern == "*"
}

// parseDate returns the text with * for the date in it, or "" if there is none.
func parseDate(text string) (pattern string, date time.Time) {
	var match []string
	if strings.ContainsAny(text, "wW") { // a cluster may have tens of thousands of names
		match = weekInName.FindStringSubmatch(text)
	}
	if match != nil {
		year, _ := strconv.Atoi(match[2])
		week, _ := strconv.Atoi(match[3])
		fourth := time.Date(year, time.January, 4, 0, 0, 0, 0, time.UTC) // always in week 1
		sinceMonday := (int(fourth.Weekday()) + 6) % 7
		return match[1] + "*" + match[4], fourth.Add(time.Duration(7*(week-1)-sinceMonday) * model.Day)
	}
	match = dateInName.FindStringSubmatch(text)
	if match == nil {
		return "", time.Time{}
	}
	date, err := time.Parse("200601021504", match[2]+match[3]+cmp.Or(match[4], "01")+cmp.Or(match[5], "00")+cmp.Or(match[6], "00"))
	if err != nil {
		return "", time.Time{}
	}
	return match[1] + "*" + match[7], date
}
