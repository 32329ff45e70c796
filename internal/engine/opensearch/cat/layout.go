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

func splitWords(line string) (words []word) {
	characters := []rune(line)
	for start := 0; start < len(characters); start++ {
		end := start
		for end < len(characters) && !unicode.IsSpace(characters[end]) {
			end++
		}
		if end > start {
			words = append(words, word{string(characters[start:end]), start, end})
		}
		start = end
	}
	return words
}

// layout is the columns of a text. Splitting at spaces does not find its cells, as one may be blank
// and another hold spaces.
type layout struct {
	headers []word
	columns []column
	printed bool // the headers stand in the text, and so show where the cells are
}

func (s *schema) newLayout(header string, printed bool) *layout {
	l := &layout{headers: splitWords(header), printed: printed}
	for _, header := range l.headers {
		c, _ := s.column(header.text)
		l.columns = append(l.columns, c)
	}
	return l
}

func (l *layout) String() string { return join(l.headers) }

func (l *layout) isHeader(words []word) bool {
	return slices.EqualFunc(words, l.headers, func(a, b word) bool { return a.text == b.text })
}

// parse returns the cells of a line by column, or nil if it does not fit.
func (l *layout) parse(words []word) map[string]string {
	cells := make([]string, len(l.columns))
	if !l.printed || !l.byPosition(words, cells) {
		clear(cells)
		if !l.byContent(words, cells, 0, map[[2]int]bool{}) {
			return nil
		}
	}
	named := map[string]string{}
	for i, cell := range cells {
		if name := l.columns[i].name; name != "" && cell != "" {
			named[name] = cell
		}
	}
	return named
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
// first, then more, then a blank. failed remembers the dead ends, which would otherwise multiply.
func (l *layout) byContent(words []word, cells []string, from int, failed map[[2]int]bool) bool {
	if from == len(cells) || failed[[2]int{from, len(words)}] {
		return from == len(cells) && len(words) == 0
	}
	c, most := l.columns[from], min(1, len(words))
	if c.spaces {
		most = min(mostWords, len(words))
	}
	for try := 1; try <= most+1; try++ {
		count := try % (most + 1)
		cells[from] = join(words[:count])
		if c.admits(cells[from]) && l.byContent(words[count:], cells, from+1, failed) {
			return true
		}
	}
	failed[[2]int{from, len(words)}] = true
	return false
}

// mostWords bounds a cell. The longest is a relocation: two names, an arrow, an address and an id.
const mostWords = 20

func (c column) admits(cell string) bool {
	if cell == "" {
		return !c.filled
	}
	return c.accepts == nil || c.accepts(cell)
}

func join(words []word) string {
	texts := make([]string, len(words))
	for i, w := range words {
		texts[i] = w.text
	}
	return strings.Join(texts, " ")
}
