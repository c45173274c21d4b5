package trace

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// withoutComments blanks the lines that are comments, so that the others keep their numbers.
func (l *layout) withoutComments(body string) string {
	var kept strings.Builder
	kept.Grow(len(body))
	for line := range strings.Lines(body) {
		if l.isComment(line) {
			line = "\n"
		}
		kept.WriteString(line)
	}
	return kept.String()
}

// isComment reports whether a line starts with # and is no row. A first column of text may
// start so too, as an entity named #1 does, and then the line is a row if any other field is
// a number. So a row that is malformed gives an error, and is not passed over. Prose may have
// a number too, so with a space after the # it also takes as many fields as a row.
func (l *layout) isComment(line string) bool {
	if !strings.HasPrefix(line, "#") {
		return false
	}
	if first := slices.Index(l.index[:], 0); first >= 0 && first != entityColumn {
		return true
	}
	reader := l.reader(line)
	reader.LazyQuotes = true
	fields, _ := reader.Read() // with lazy quotes, any line is CSV
	if spaced(line) && len(fields) <= slices.Max(l.index[:]) {
		return true
	}
	return !slices.ContainsFunc(fields[1:], numeric.MatchString)
}

// spaced reports whether text starts as comments do and names do not.
func spaced(text string) bool { return strings.HasPrefix(strings.TrimLeft(text, "#"), " ") }

// fault says where a row is wrong, and why it is a row if it looks like a comment.
func (r record) fault(err error) error {
	if strings.HasPrefix(strings.TrimSpace(r.fields[0]), "#") {
		return fmt.Errorf("line %d: %w (a name may start with #, so it was read as a row; if it is a comment, delete it)", r.line, err)
	}
	return fmt.Errorf("line %d: %w", r.line, err)
}

var numeric = regexp.MustCompile(`^\PL*\d\PL*$`)

// hashes finds rows that start with # and may have been meant as comments.
type hashes struct {
	lines map[string]int // the first of each first field that starts with #
	plain bool           // some row does not
}

func (h *hashes) note(r record) {
	first := strings.TrimSpace(r.fields[0])
	switch {
	case !strings.HasPrefix(first, "#"):
		h.plain = true
	case h.lines == nil:
		h.lines = map[string]int{strings.Clone(first): r.line}
	case h.lines[first] == 0:
		h.lines[strings.Clone(first)] = r.line
	}
}

// doubt names the first row that looks commented out: a space follows the #, its entity has other
// rows without the #, or the # is in a column that is not read and other rows have none there.
func (h *hashes) doubt(l *layout, entities map[string]int32) error {
	for _, first := range slices.SortedFunc(maps.Keys(h.lines), func(a, b string) int { return h.lines[a] - h.lines[b] }) {
		_, doubtful := entities[strings.TrimLeft(first, "# ")]
		if l.index[entityColumn] != 0 {
			doubtful = h.plain
		}
		if doubtful || spaced(first) {
			return fmt.Errorf("line %d: %.40q may start a row or a comment: delete the line, or write the name without its #", h.lines[first], first)
		}
	}
	return nil
}
