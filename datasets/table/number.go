package table

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"unicode"

	"github.com/docker/go-units"
)

const (
	// significantDigits is what a fraction keeps. Any such decimal survives a float64, and the
	// noise of binary arithmetic, as in 0.30000000000000004, lies beyond it.
	significantDigits = 15
	maxDecimals       = 40
)

// Number is the exact decimal Digits / 10^Decimals. It is not negative, and Decimals is as small
// as it can be, from 0.
type Number struct {
	Digits   int64
	Decimals uint8
	Bytes    bool // it was written with a unit
	// Vague marks a size whose unit is a bare K or M, which could as well be a thousand, a million
	// or a thousandth of a core.
	Vague bool
}

// Float returns the nearest float64.
func (n Number) Float() float64 { return Float(n.Digits, int(n.Decimals)) }

// Float returns the float64 nearest to digits / 10^decimals.
func Float(digits int64, decimals int) float64 {
	if decimals == 0 || digits < 1<<53 && decimals > 0 && decimals <= 22 { // exact operands round once
		return float64(digits) / math.Pow10(decimals)
	}
	value, _ := strconv.ParseFloat(strconv.FormatInt(digits, 10)+"e"+strconv.Itoa(-decimals), 64)
	return value
}

var (
	errNotNumber = errors.New("is not a finite number; give one such as 12, 0.5 or 1.5gb")
	errNegative  = errors.New("is negative; give 0 or more")
	errTooLarge  = errors.New("is too large; give at most 9e18, in a larger unit if need be")
	errUnit      = errors.New("has an unknown unit; use b, kb, mb, gb, tb or pb, or none")
	errAmbiguous = errors.New("may be a fraction or have a thousands separator, and no other number settles it; drop the separator, or give a fraction a fourth decimal")
)

// ParseNumber reads an amount such as 12, 0.5, 3e9 or 1.5gb. Units are powers of 1024 bytes. The
// error completes a sentence that begins with the text.
func ParseNumber(text string) (Number, error) { return parseNumber(text, marks{}) }

func parseNumber(text string, decimal marks) (Number, error) {
	if decimal.readsPointAsDecimal() || strings.IndexByte(text, '.') < 0 {
		if n, err := parsePlain(text); err == nil {
			return n, nil
		}
	}
	sign, digits, exponent, unit := splitNumber(text)
	if digits == "" {
		return Number{}, errNotNumber
	}
	plain, err := decimal.ungroup(digits)
	if err != nil {
		return Number{}, err
	}
	n, err := parsePlain(plain + exponent)
	switch {
	case sign != "" && sign != "+" && (n.Digits > 0 || errors.Is(err, errTooLarge)):
		return Number{}, errNegative
	case err != nil || unit == "":
		return n, err
	}
	return applyUnit(n, strings.ToLower(unit))
}

// splitNumber takes apart text such as "-1,234.5e3 kb". Digits keep their separators.
func splitNumber(text string) (sign, digits, exponent, unit string) {
	text = strings.TrimSpace(text)
	body := strings.TrimRightFunc(text, unicode.IsLetter)
	unit = text[len(body):]
	digits = strings.TrimSpace(body)
	for _, prefix := range []string{"+", "-", "−"} {
		if rest, found := strings.CutPrefix(digits, prefix); found && sign == "" {
			sign, digits = prefix, rest
		}
	}
	if at := strings.IndexAny(digits, "eE"); at >= 0 {
		digits, exponent = digits[:at], digits[at:]
	}
	return sign, digits, exponent, unit
}

// parsePlain reads digits with an optional decimal point and exponent.
func parsePlain(text string) (Number, error) {
	var digits uint64
	exponent, seen, point := 0, false, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c >= '0' && c <= '9':
			seen = true
			if digits < 1e18 {
				digits = digits*10 + uint64(c-'0')
			} else {
				exponent++
			}
			if point {
				exponent--
			}
		case c == '.' && !point:
			point = true
		case c == 'e' || c == 'E':
			power, err := strconv.ParseInt(text[i+1:], 10, 16)
			if err != nil {
				return Number{}, errNotNumber
			}
			exponent, i = exponent+int(power), len(text)
		default:
			return Number{}, errNotNumber
		}
	}
	if !seen {
		return Number{}, errNotNumber
	}
	return newNumber(digits, -exponent)
}

// newNumber returns digits / 10^decimals in its shortest form.
func newNumber(digits uint64, decimals int) (Number, error) {
	if digits == 0 {
		return Number{}, nil
	}
	var dropped uint64
	for decimals > maxDecimals || decimals > 0 && digits >= uint64(math.Pow10(significantDigits)) {
		digits, dropped, decimals = digits/10, digits%10, decimals-1
	}
	if dropped >= 5 {
		digits++
	}
	for decimals > 0 && digits%10 == 0 {
		digits, decimals = digits/10, decimals-1
	}
	for decimals < 0 && digits <= math.MaxInt64/10 {
		digits, decimals = digits*10, decimals+1
	}
	if decimals < 0 || digits > math.MaxInt64 {
		return Number{}, errTooLarge
	}
	return Number{Digits: int64(digits), Decimals: uint8(decimals)}, nil
}

func applyUnit(n Number, unit string) (Number, error) {
	if strings.HasSuffix(unit, "i") {
		unit += "b"
	}
	factor, err := units.RAMInBytes("1" + unit)
	if err != nil {
		return Number{}, errUnit
	}
	size, err := n.InBytes(factor)
	size.Vague = unit == "k" || unit == "m"
	return size, err
}

// InBytes returns n units of so many bytes, rounded to whole bytes.
func (n Number) InBytes(unit int64) (Number, error) {
	bytes := math.Round(n.Float() * float64(unit))
	switch {
	case bytes >= math.MaxInt64:
		return Number{}, errTooLarge
	case n.Decimals == 0:
		return Number{Digits: n.Digits * unit, Bytes: true}, nil
	}
	return Number{Digits: int64(bytes), Bytes: true}, nil
}

// Share returns one of so many equal parts of n. That of a size is in whole bytes.
func (n Number) Share(parts int) Number {
	if n.Bytes || n.Digits%int64(parts) == 0 {
		n.Digits /= int64(parts)
		return n
	}
	share, _ := parsePlain(strconv.FormatFloat(n.Float()/float64(parts), 'e', significantDigits-1, 64)) // it is less than n, so it fits
	return share
}

// text spells n without a decimal mark, so that it reads the same in any table.
func (n Number) text() string {
	digits := strconv.FormatInt(n.Digits, 10)
	switch {
	case n.Bytes:
		return digits + "b"
	case n.Decimals > 0:
		return digits + "e-" + strconv.Itoa(int(n.Decimals))
	}
	return digits
}
