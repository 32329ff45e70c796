package table

import "strings"

// guard keeps a spreadsheet from taking a cell for a formula, and the reader from changing it.
const guard = "'"

// encodeCell returns the CSV cell from which decodeCell gives text back.
func encodeCell(text string) string {
	if needsGuard(text) {
		return guard + text
	}
	return text
}

// decodeCell drops the padding of a cell, the guards of its text, and the words for null.
func decodeCell(cell string) string {
	if text, found := strings.CutPrefix(cell, guard); found && needsGuard(text) {
		return text
	}
	cell = strings.TrimSpace(cell)
	if isNullWord(cell) {
		return ""
	}
	if len(cell) > 2 && strings.HasPrefix(cell, `="`) && strings.HasSuffix(cell, `"`) {
		return cell[2 : len(cell)-1] // ="007" is how exports keep zeros in a spreadsheet
	}
	return cell
}

func needsGuard(text string) bool {
	text = strings.TrimLeft(text, guard)
	switch {
	case text == "":
		return false
	case text[0] == '-' && len(text) > 1 && strings.Trim(text[1:], "0123456789") == "":
		return false // a negative integer is no formula
	}
	return strings.IndexByte("=+-@", text[0]) >= 0 || strings.TrimSpace(text) != text || isNullWord(text)
}

func isNullWord(text string) bool {
	switch text {
	case "NULL", "null", `\N`, "N/A", "n/a", "#N/A", "<NA>":
		return true
	}
	return false
}
