package cheats

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
)

func TestAScriptPlaysTheSameFromItsText(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 0))
	for range 10 {
		set := random.IntN(4) == 0
		s := generate(random, set).mutate(random, generate(random, set))
		read, err := Parse([]byte(s.String()))
		if err != nil {
			t.Fatal(err)
		}
		if first, again := Run(s, nil), Run(read, nil); !reflect.DeepEqual(first, again) {
			t.Errorf("%v gave %v, and then %v", s, first, again)
		}
	}
}

func TestShrinkKeepsOnlyWhatAFailureNeeds(t *testing.T) {
	s := generate(rand.New(rand.NewPCG(3, 0)), false)
	s.Tricks = append(s.Tricks, Trick{Tick: 9, Do: "ghost", For: 5, Every: 3, On: 1, When: "owning"})
	got := s.Shrink(func(s Script) bool {
		return s.Ticks >= second && slices.ContainsFunc(s.Tricks, func(t Trick) bool { return t.Do == "ghost" && t.Tick == 9 })
	})
	if want := []Trick{{Tick: 9, Do: "ghost"}}; !slices.Equal(got.Tricks, want) || got.Ticks != second || len(got.Plan.Level) > 0 {
		t.Errorf("shrank to %v", got)
	}
}
