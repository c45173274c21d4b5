package scripts_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/scripts"
)

func ExampleCleanText() {
	fmt.Println(scripts.CleanText("  good\n\tgame <3 \u202eall of you", 16))
	// Output: good game <3 all
}

func TestCleanText(t *testing.T) {
	const wales = "🏴\U000e0067\U000e0062\U000e0077\U000e006c\U000e0073\U000e007f"
	for _, c := range []struct{ name, text, want string }{
		{"markup", "<b>&amp;", "<b>&amp;"},
		{"controls", "a\x00\x1b\u0085b\r\nc", "a b c"},
		{"invalid UTF-8", "a\xff\xc3b", "ab"},
		{"nothing visible", "\u200b\u3164 \u2800\u200d\ufe0f\u00a0\ufeff", ""},
		{"reordering", "\u202eabc\u2066", "abc"},
		{"stacked accents", "e" + strings.Repeat("\u0301\u200b", 50) + "x", "e\u0301\u0301\u0301\u0301x"},
		{"joined emoji", "\U0001f3f3\ufe0f\u200d\U0001f308", "\U0001f3f3\ufe0f\u200d\U0001f308"},
		{"Hindi", "नमस्ते", "नमस्ते"},
		{"too long", "あいうえおかきくけこさ", "あいうえおかきくけこ"},
		{"a flag at the limit", "12345678🇩🇪🇫🇷", "12345678🇩🇪"},
		{"half a flag", "123456789🇩🇪", "123456789"},
		{"half a family", "1234567👩\u200d👩\u200d👧", "1234567"},
		{"a skin tone", "123456789👍🏽", "123456789"},
		{"an accent past a hidden character", "123456789e\u200b\u0301", "123456789"},
		{"a conjunct", "1234567नमस्ते", "1234567नम"},
		{"endless accents", "e" + strings.Repeat("\u0301", 1<<16), "e\u0301\u0301\u0301\u0301"},
		{"an endless cluster", "a" + strings.Repeat("👩\u200d", 1<<16), "a"},
		{"Wales", wales + wales, wales},
		{"text hidden in tags", "🏴\U000e0068\U000e0069\U000e007f!", "🏴!"},
		{"cut at a space", "123456789 1", "123456789"},
	} {
		if got := scripts.CleanText(c.text, 10); got != c.want {
			t.Errorf("%s: got %+q, want %+q", c.name, got, c.want)
		}
	}
}

func TestTextCleansWritesAndKeepsTheLastGoodOne(t *testing.T) {
	name := game.NewProp[string]("name", game.Writable)
	room := gametest.Open(t, game.Type{Name: "names", Schema: game.Schema{name}, Setup: func(r *game.Room) {
		r.OnJoin(func(p *game.Player) {
			r.Give(p.Entity(), p, components.MayWrite)
			r.Attach(p.Entity(), scripts.Text{Prop: name, Max: 5})
		})
	}})
	c := room.Join()
	for _, typed := range []string{" a\nb cdef", "\u200b "} {
		bot.Set(c.Me(), name, typed)
		room.Run(time.Second)
		if got := bot.Get(c.Me(), name); got != "a b c" {
			t.Errorf("after %+q the name is %+q", typed, got)
		}
	}
}
