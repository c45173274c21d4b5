package outline_test

import (
	"math"
	"reflect"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/outline"
)

type touchy int

func (touchy) String() string { panic("a method was called") }

func flat(v host.Value) string {
	text := v.Name + "=" + v.Text
	for _, part := range v.Parts {
		text += "(" + flat(part) + ")"
	}
	return text
}

func TestEveryKindOfFieldIsShown(t *testing.T) {
	got := flat(outline.Of("c", reflect.ValueOf(struct {
		target ecs.Entity
		at     r3.Vec
		wait   time.Duration
		level  float64
		mood   touchy
		bag    map[string]bool
		none   []int
		shared *int
		what   any
		done   func()
	}{
		target: ecs.FromBits(2<<32 | 7), at: r3.Vec{X: 1.5}, wait: time.Second, level: math.NaN(), mood: 3,
		bag: map[string]bool{"b": true, "a": false}, shared: new(1), what: [1]uint8{9},
	})))
	const want = `c=(target=7v2)(at=1.500, 0.000, 0.000)(wait=1s)(level=NaN)(mood=3)(bag=("a"=false)("b"=true))` +
		`(none=empty)(shared=*int)(what=(0=9))(done=nil)`
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestLargeAndEndlessValuesAreCutShort(t *testing.T) {
	loop := make([]any, 2)
	loop[0], loop[1] = loop, loop
	for _, value := range []any{loop, make([][1000]int, 1000), strings.Repeat("€", 1<<20)} {
		if got := flat(outline.Of("", reflect.ValueOf(value))); len(got) > 5000 || !utf8.ValidString(got) {
			t.Errorf("a %T gave %d bytes: %.100s", value, len(got), got)
		}
	}
	if got := outline.Of("", reflect.ValueOf(make([]int, 100))).Text; got != "32 of 100" {
		t.Errorf("a long list says %q", got)
	}
}
