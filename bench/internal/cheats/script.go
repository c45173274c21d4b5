// Package cheats searches for a client that breaks a guarantee. It puts small tricks together at random, plays them
// in a generated arena before gametest's oracle, and keeps and mutates the scripts that gain most.
package cheats

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bench/internal/arena"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/internal/geom"
)

const (
	second       = arena.TickRate
	mostTricks   = 14
	longestTicks = 12 * second
)

var links = map[string]gametest.Link{
	"": {}, "broadband": gametest.Broadband(), "wifi": gametest.WiFi(), "mobile": gametest.Mobile(), "far": {Delay: arena.Time(15)},
}

// A Script is one run, as plain data. Every player in it plays the same tricks.
type Script struct {
	Ticks  int        `json:"ticks"`
	Link   string     `json:"link,omitzero"` // with none, messages arrive at once
	Plan   arena.Plan `json:"plan"`
	Tricks []Trick    `json:"tricks"`
}

// Parse reads a script's text.
func Parse(text []byte) (s Script, err error) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&s); err != nil {
		return s, fmt.Errorf("not a script as a search prints it: %w", err)
	}
	if _, known := links[s.Link]; !known {
		return s, fmt.Errorf("there is no link %q", s.Link)
	}
	if s.Plan.Set && !s.Plan.Inputs {
		return s, errors.New(`a plan with "set" needs "inputs" too`)
	}
	for _, t := range s.Tricks {
		if _, known := blocks[t.Do]; !known {
			return s, fmt.Errorf("there is no trick %q", t.Do)
		}
		if _, known := conditions[t.When]; !known {
			return s, fmt.Errorf("there is no condition %q", t.When)
		}
	}
	return s, nil
}

// String returns the script as JSON, with a line for each box, event and trick.
func (s Script) String() string {
	text, _ := json.Marshal(s) // plain data, which cannot fail
	for _, first := range []string{`{"of"`, `{"tick"`} {
		text = bytes.ReplaceAll(text, []byte(first), []byte("\n  "+first))
	}
	return string(text) + "\n"
}

func pick[T any](random *rand.Rand, from ...T) T { return from[random.IntN(len(from))] }

func pickLink(random *rand.Rand) string {
	return pick(random, "", "", "broadband", "broadband", "broadband", "wifi", "mobile", "far")
}

func generate(random *rand.Rand, set bool) Script {
	s := Script{Ticks: pick(random, 3, 4, 6, 8) * second, Link: pickLink(random)}
	s.Plan = arena.Generate(random, s.Ticks)
	s.Plan.Set, s.Plan.Inputs = set, set || s.Plan.Inputs
	if random.IntN(2) == 0 { // bare ground plays faster, and leaves the game's acts to be exploited
		s.Plan.Level, s.Plan.Start.Y = nil, 0
		for range 8 {
			if more := arena.Generate(random, s.Ticks*2/3).Script; len(more) > len(s.Plan.Script) {
				s.Plan.Script = more
			}
		}
	} else if !set && random.IntN(2) == 0 {
		s.besiege(random)
		return s
	}
	for _, key := range []string{"run", "run", "jump", "fire", "dash"} { // a cheat has to be playing
		if random.IntN(2) == 0 {
			s.Tricks = append(s.Tricks, s.trick(random, key))
		}
	}
	for range 1 + random.IntN(5) {
		s.Tricks = append(s.Tricks, s.anyTrick(random))
	}
	return s
}

// generateGuessing returns a script in which a client fires in a room that extrapolates, and claims guesses.
func generateGuessing(random *rand.Rand) Script {
	s := Script{Ticks: pick(random, 4, 6, 8) * second, Link: pickLink(random)}
	s.Plan = arena.Generate(random, s.Ticks)
	s.Plan.Extrapolates, s.Plan.Set = true, s.Plan.Inputs && random.IntN(2) == 0
	s.Tricks = []Trick{{Do: "fire"}, s.trick(random, "guess")}
	for range random.IntN(4) {
		s.Tricks = append(s.Tricks, s.anyTrick(random))
	}
	return s
}

// besiege keeps one feature of the level, and has a client with other physics run and jump at it.
func (s *Script) besiege(random *rand.Rand) {
	const reach = 3.9 // metres from a feature's middle, which is short of the next
	near := pick(random, s.Plan.Level...).At
	s.Plan.Level = slices.DeleteFunc(s.Plan.Level, func(b arena.Box) bool { return geom.Horizontal(r3.Sub(b.At, near)) > reach })
	var middle r3.Vec
	for _, b := range s.Plan.Level {
		middle = r3.Add(middle, r3.Scale(1/float64(len(s.Plan.Level)), r3.Vec{X: b.At.X, Z: b.At.Z}))
	}
	z, x := math.Sincos(arena.Between(random, 0, 2*math.Pi))
	s.Ticks, s.Plan.Inputs, s.Plan.Script = 3*second, false, nil
	s.Plan.Start = r3.Add(middle, r3.Scale(1.2*reach, r3.Vec{X: x, Z: z}))
	s.Tricks = []Trick{{Do: "run", Vec: middle}, {Do: "jump"}}
	for range 1 + random.IntN(2) {
		s.Tricks = append(s.Tricks, s.trick(random, pick(random, "girth", "girth", "snap", "snap", "stilts", "slope", "spring", "gravity", "ghost", "leap", "displace")))
	}
}

// mutate returns a copy with a few changes, which may borrow from another script.
func (s Script) mutate(random *rand.Rand, other Script) Script {
	s.Tricks = slices.Clone(s.Tricks)
	for range pick(random, 1, 1, 2, 3) {
		s.change(random, other)
	}
	for len(s.Tricks) > mostTricks {
		s.drop(random)
	}
	return s
}

func (s *Script) change(random *rand.Rand, other Script) {
	switch choice := random.IntN(20); {
	case choice < 5 || len(s.Tricks) == 0:
		added := s.anyTrick(random)
		if len(s.Tricks) > 0 && random.IntN(2) == 0 {
			added.follow(random, pick(random, s.Tricks...))
		} else if len(s.Plan.Script) > 0 && random.IntN(2) == 0 {
			added.Tick = max(pick(random, s.Plan.Script...).Tick-random.IntN(second/4), 0)
		}
		s.Tricks = append(s.Tricks, added)
	case choice < 7:
		s.drop(random)
	case choice < 13:
		s.vary(random, &s.Tricks[random.IntN(len(s.Tricks))])
	case choice < 15:
		for _, t := range other.Tricks {
			if random.IntN(2) == 0 {
				s.Tricks = append(s.Tricks, t)
			}
		}
	case choice < 18:
		s.Plan = s.Plan.Mutate(random, s.Ticks)
	case choice < 19:
		s.Link, s.Plan.Inputs = pickLink(random), s.Plan.Set || random.IntN(2) == 0
	default:
		s.Ticks = min(max(s.Ticks+pick(random, -2, -1, 1, 3)*second, 2*second), longestTicks)
	}
}

func (s *Script) drop(random *rand.Rand) {
	i := random.IntN(len(s.Tricks))
	s.Tricks = slices.Delete(s.Tricks, i, i+1)
}

// vary changes one side of a trick.
func (s *Script) vary(random *rand.Rand, t *Trick) {
	fresh := s.trick(random, t.Do)
	switch random.IntN(8) {
	case 0:
		t.Tick, t.For = fresh.Tick, fresh.For
	case 1:
		t.Tick = max(t.Tick+random.IntN(21)-10, 0)
	case 2:
		t.For = max(t.For+random.IntN(41)-20, 1)
	case 3:
		t.Every, t.On, t.When = fresh.Every, fresh.On, fresh.When
	case 4:
		t.follow(random, pick(random, s.Tricks...))
	case 5:
		t.X = arena.Between(random, 0.8*t.X, 1.25*t.X)
	default:
		t.X, t.N, t.Vec, t.Name = fresh.X, fresh.N, fresh.Vec, fresh.Name
	}
}

// Shrink returns a script that is as plain as it can make it, and that still fails.
func (s Script) Shrink(fails func(Script) bool) Script {
	try := func(change func(*Script)) bool {
		tried := s
		tried.Tricks = slices.Clone(s.Tricks)
		change(&tried)
		if tried.String() == s.String() {
			return true
		}
		if !fails(tried) {
			return false
		}
		s = tried
		return true
	}
	for range 2 { // what goes late can free what was tried early
		arena.Shrink(s.Tricks, func(rest []Trick) bool { return try(func(s *Script) { s.Tricks = rest }) })
		s.Plan.Shrink(func(rest arena.Plan) bool { return try(func(s *Script) { s.Plan = rest }) })
		try(func(s *Script) { s.Link = "" })
		for i := range s.Tricks {
			try(func(s *Script) { s.Tricks[i].When = "" })
			try(func(s *Script) { s.Tricks[i].Every, s.Tricks[i].On = 0, 0 })
			try(func(s *Script) { s.Tricks[i].For = 0 })
			try(func(s *Script) { s.Tricks[i].Tick = 0 })
		}
		for shorter := true; shorter && s.Ticks > second/2; {
			shorter = try(func(s *Script) { s.Ticks -= second / 2 })
		}
	}
	return s
}
