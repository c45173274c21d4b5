package grapheme_test

import (
	"strings"
	"testing"

	"github.com/umpire/umpire/internal/grapheme"
)

func TestEveryLimitKeepsTheClustersThatFit(t *testing.T) {
	clusters := []string{"a", "🇩🇪", "🇫🇷", "e\u0301", "👩\u200d👩\u200d👧", "👍🏽", "1\ufe0f\u20e3", "\u1112\u1161\u11ab", "\r\n", "界", "x" + strings.Repeat("\u0301", 99)}
	text, fits := strings.Join(clusters, ""), ""
	for _, next := range clusters {
		for limit := len(fits); limit < len(fits+next); limit++ {
			if got := grapheme.Cut(text, limit); got != fits {
				t.Fatalf("%d bytes keep %+q, want %+q", limit, got, fits)
			}
		}
		fits += next
	}
	if got := grapheme.Cut(text, len(text)); got != text {
		t.Errorf("a text that fits became %+q", got)
	}
}
