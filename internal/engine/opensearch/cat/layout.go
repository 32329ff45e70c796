package cat

import (
	"slices"
	"strings"
	"unicode"
)

// word is text between spaces, and the characters of its line from start up to end.
type word struct {
	text       string
	start, end int
}

// splitWords appends those of a line.
func splitWords(words []word, line string) []word {
	position, from, start := 0, -1, 0
	for at, character := range line {
		switch space := unicode.IsSpace(character); {
		case space && from >= 0:
			words, from = append(words, word{line[from:at], start, position}), -1
		case !space && from < 0:
			from, start = at, position
		}
		position++
	}
	if from >= 0 {
		words = append(words, word{line[from:], start, position})
	}
	return words
}

func asWords(texts []string) (words []word) {
	for _, text := range texts {
		words = append(words, word{text: text})
	}
	return words
}

// layout is the columns of a file. Splitting a text at spaces does not find its cells, as one may be blank
// and another hold spaces.
type layout struct {
	place   string // the file and what its rows are called, for messages
	headers []word
	columns []column
	printed bool            // the headers stand in the text, and so show where the cells are
	failed  map[[2]int]bool // the dead ends of byContent in the line at hand, which would otherwise multiply
}

func (s *schema) newLayout(place string, headers []word, printed bool) *layout {
	l := &layout{place: place, headers: headers, printed: printed, failed: map[[2]int]bool{}}
	for _, header := range headers {
		l.columns = append(l.columns, s.column(header.text))
	}
	return l
}

func (l *layout) isHeader(words []word) bool {
	return slices.EqualFunc(words, l.headers, func(a, b word) bool { return a.text == b.text })
}

// parse returns the cells of a line, or nil if it does not fit.
func (l *layout) parse(words []word) []string {
	cells := make([]string, len(l.columns))
	if l.printed && l.byPosition(words, cells) {
		return cells
	}
	clear(l.failed)
	if l.byContent(words, cells, 0) {
		return cells
	}
	return nil
}

// byPosition works while the text is aligned: a cell begins or ends where its header does.
func (l *layout) byPosition(words []word, cells []string) bool {
	last := -1
	for _, w := range words {
		next := slices.IndexFunc(l.headers[last+1:], func(h word) bool { return h.start == w.start || h.end == w.end })
		switch {
		case next >= 0:
			last += 1 + next
			cells[last] = w.text
		case last >= 0 && (l.columns[last].spaces || l.columns[last].name == "") && (last+1 == len(cells) || w.end < l.headers[last+1].start):
			cells[last] += " " + w.text
		default:
			return false
		}
	}
	for i, cell := range cells {
		if !l.columns[i].admits(cell) {
			return false
		}
	}
	return true
}

// byContent gives the words to the columns from that one on, by what each may hold. It tries one word
// first, then more, then a blank.
func (l *layout) byContent(words []word, cells []string, from int) bool {
	if from == len(cells) || l.failed[[2]int{from, len(words)}] {
		return from == len(cells) && len(words) == 0
	}
	c, most := &l.columns[from], min(1, len(words))
	if c.spaces {
		most = min(mostWords, len(words))
	}
	for try := 1; try <= most+1; try++ {
		count := try % (most + 1)
		cells[from] = join(words[:count])
		if c.admits(cells[from]) && l.byContent(words[count:], cells, from+1) {
			return true
		}
	}
	l.failed[[2]int{from, len(words)}] = true
	return false
}

// mostWords bounds a cell. The longest is a relocation: two names, an arrow, an address and an id.
const mostWords = 20

func (c *column) admits(cell string) bool {
	if cell == "" {
		return !c.filled
	}
	return c.accepts == nil || c.accepts(cell)
}

func join(words []word) string {
	if len(words) == 1 {
		return words[0].text
	}
	texts := make([]string, len(words))
	for i, w := range words {
		texts[i] = w.text
	}
	return strings.Join(texts, " ")
}
