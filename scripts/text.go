package scripts

import (
	"regexp"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/graphemes"

	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/validate"
)

// maxMarks is how many accents and joiners may follow one character. Real
// writing and emoji need a few; a long stack spills over the lines around it.
const maxMarks = 4

const blackFlag = '\U0001f3f4'

// taggedFlag matches a black flag, with the invisible tags that make it England's, Scotland's or Wales's. Any other tags hide text.
var taggedFlag = regexp.MustCompile(`^\x{1f3f4}(\x{e0067}\x{e0062}(\x{e0065}\x{e006e}\x{e0067}|\x{e0073}\x{e0063}\x{e0074}|\x{e0077}\x{e006c}\x{e0073})\x{e007f})?`)

// CleanText makes what a player typed fit to show to others, as one line of at
// most limit code points. It cuts only between whole characters, so never inside a flag or before an accent.
// It trims and collapses white space, and drops invalid
// UTF-8, control characters, and invisible ones that hide or reorder text. The
// result is empty if nothing visible is left.
//
// It escapes nothing: "<b>" stays as it is, so show the result as text and never as HTML.
func CleanText(text string, limit int) string {
	var whole strings.Builder
	for clusters := graphemes.FromString(visible(text, limit)); clusters.Next(); {
		limit -= utf8.RuneCountInString(clusters.Value())
		if limit < 0 {
			break
		}
		whole.WriteString(clusters.Value())
	}
	return strings.TrimSuffix(whole.String(), " ")
}

// visible cleans text as far as one code point past the limit, which shows whether the last character is whole.
func visible(text string, limit int) string {
	var clean []rune
	marks := maxMarks // a mark needs something to sit on
	text = strings.ToValidUTF8(text, "")
	for i, c := range text {
		if len(clean) > limit {
			break
		}
		switch {
		case unicode.IsSpace(c) || c == '\u2800': // the blank braille pattern
			if len(clean) > 0 && clean[len(clean)-1] != ' ' {
				clean = append(clean, ' ')
			}
			marks = maxMarks
		case unicode.IsMark(c) || unicode.Is(unicode.Join_Control, c):
			if marks++; marks <= maxMarks {
				clean = append(clean, c)
			}
		case c == blackFlag:
			clean, marks = append(clean, []rune(taggedFlag.FindString(text[i:]))...), 0
		case !unicode.In(c, unicode.Cc, unicode.Cf, unicode.Other_Default_Ignorable_Code_Point):
			clean, marks = append(clean, c), 0
		}
	}
	return string(clean)
}

// Text passes the owner's writes to a property, such as a name, through
// [CleanText], and rejects those that leave nothing.
type Text struct {
	Prop *game.Prop[string]
	Max  int // code points
}

// Attach implements game.Script.
func (t Text) Attach(s *game.Scope) {
	if t.Prop == nil || t.Max <= 0 {
		panic("umpire: scripts.Text needs a Prop, and a Max above 0")
	}
	t.Prop.Validate(s, func(text *string, _ time.Duration) validate.Result {
		if *text = CleanText(*text, t.Max); *text == "" {
			return validate.Fail
		}
		return validate.Pass
	})
}
