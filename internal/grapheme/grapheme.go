// Package grapheme shortens text without splitting what a reader sees as one character.
package grapheme

import (
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/graphemes"
)

// Cut returns the whole grapheme clusters of text that fit in limit bytes.
func Cut(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	// The code point after a boundary decides it, so an endless cluster need not be read to its end.
	clusters := graphemes.FromString(text[:min(len(text), limit+utf8.UTFMax)])
	end := 0
	for clusters.Next() && clusters.End() <= limit {
		end = clusters.End()
	}
	return text[:end]
}
