// Package honest searches for harm to honest players. It generates play in an
// arena under bad links, slow pages and a slow server, and counts the blame, the
// corrections and the lost movement. docs/testing.md defines each count.
package honest

import (
	"cmp"
	"encoding/json"
	"math/rand/v2"
	"slices"

	"github.com/umpire/umpire/bench/internal/arena"
	"github.com/umpire/umpire/gametest"
)

const (
	second = arena.TickRate
	grace  = second // arena.Grace, in ticks
)

var links = map[string]gametest.Link{"direct": {}, "broadband": gametest.Broadband(), "wifi": gametest.WiFi(), "mobile": gametest.Mobile()}

// A Case is one run, as plain data. Its own times are in ticks of real time, which go on through a hitch.
type Case struct {
	Link     string     `json:"link"`          // its delay and jitter; its stalls are among the Troubles
	Seed     uint64     `json:"seed"`          // of the jitter
	Ease     bool       `json:"ease,omitzero"` // corrections are eased in over 100 ms, as the SDK does by default
	Ticks    int        `json:"ticks"`         // after which the player lets go of the keys
	Plan     arena.Plan `json:"plan"`
	Presses  []Press    `json:"presses,omitzero"`  // in order of time
	Troubles []Trouble  `json:"troubles,omitzero"` // likewise
}

// String returns the case as JSON.
func (c Case) String() string {
	text, _ := json.Marshal(c) // plain data, which cannot fail
	return string(text)
}

// A Press is what the player does from a time on.
type Press struct {
	Tick int `json:"tick"`
	arena.Keys
}

// The kinds of trouble. All but a hitch befall whoever owns the avatar when they start.
const (
	Stall  = "stall"
	Drop   = "drop" // and then a reconnect
	Slow   = "slow"
	Hidden = "hidden"
	Paused = "paused"
	Hitch  = "hitch"
)

// A Trouble is something that is not the player's fault.
type Trouble struct {
	Tick  int    `json:"tick"`
	Is    string `json:"is"`
	For   int    `json:"for"`
	Frame int    `json:"frame,omitzero"` // the length of a slow page's frames
}

// Generate returns a numbered case of a seed.
func Generate(seed, number uint64) Case {
	random := rand.New(rand.NewPCG(seed, number))
	c := Case{
		Link: []string{"direct", "broadband", "wifi", "mobile"}[random.IntN(4)], Seed: uint64(random.Uint32()),
		Ease: random.IntN(3) > 0, Ticks: (6 + random.IntN(10)) * second,
	}
	c.Plan = arena.Generate(random, c.Ticks)

	// Each run has its own habits, so that some never jump and others do nothing else.
	habit := func() float64 { return []float64{0, 0.4, 1}[random.IntN(3)] }
	jumps, fires, dashes, patience := habit(), habit(), habit()*habit(), (1+random.IntN(4))*second
	for tick := 0; tick < c.Ticks; tick += 1 + random.IntN(patience) {
		keys := arena.Keys{Run: random.IntN(8) > 0, Jump: random.Float64() < jumps, Fire: random.Float64() < fires, Dash: random.Float64() < dashes}
		keys.Goal = c.Plan.Spot(random)
		if random.IntN(4) == 0 { // far enough to run flat out all the while
			keys.Goal.X, keys.Goal.Z = arena.Between(random, -60, 60), arena.Between(random, -60, 60)
		}
		c.Presses = append(c.Presses, Press{tick, keys})
	}

	if link := links[c.Link]; link.Stall > 0 {
		every, length := int(link.StallEvery/arena.Time(1)), int(link.Stall/arena.Time(1))
		for tick := random.IntN(every); tick < c.Ticks; tick += length + every/2 + random.IntN(every) {
			c.Troubles = append(c.Troubles, Trouble{Tick: tick, Is: Stall, For: length})
		}
	}
	for range random.IntN(5) {
		c.Troubles = append(c.Troubles, trouble(random, c.Ticks))
	}
	slices.SortStableFunc(c.Troubles, func(a, b Trouble) int { return cmp.Compare(a.Tick, b.Tick) })
	return c
}

func trouble(random *rand.Rand, ticks int) Trouble {
	t := Trouble{Tick: random.IntN(ticks), Is: []string{Stall, Stall, Stall, Drop, Slow, Slow, Hidden, Paused, Hitch}[random.IntN(9)]}
	t.For = []int{1 + random.IntN(grace), grace*3/4 + random.IntN(grace/2), grace + 1 + random.IntN(4*second)}[random.IntN(3)]
	if t.Is == Slow {
		t.Tick, t.For = t.Tick*random.IntN(2), second+random.IntN(ticks)
		t.Frame = second / []int{20, 10, 5, 3, 3}[random.IntN(5)]
	}
	return t
}

// Shrink returns a case that is as plain as it can make it, and that still fails.
func (c Case) Shrink(fails func(Case) bool) Case {
	try := func(change func(*Case)) bool {
		tried := c
		tried.Troubles = slices.Clone(c.Troubles)
		tried.Presses = slices.Clone(c.Presses)
		change(&tried)
		if !fails(tried) {
			return false
		}
		c = tried
		return true
	}
	for range 2 { // what goes late can free what was tried early
		arena.Shrink(c.Troubles, func(rest []Trouble) bool { return try(func(c *Case) { c.Troubles = rest }) })
		c.Plan.Shrink(func(rest arena.Plan) bool { return try(func(c *Case) { c.Plan = rest }) })
		arena.Shrink(c.Presses, func(rest []Press) bool { return try(func(c *Case) { c.Presses = rest }) })
		for i := range c.Presses {
			for _, release := range []func(*Press){
				func(p *Press) { p.Fire = false }, func(p *Press) { p.Dash = false }, func(p *Press) { p.Jump = false },
			} {
				released := c.Presses[i]
				release(&released)
				if released != c.Presses[i] {
					try(func(c *Case) { c.Presses[i] = released })
				}
			}
		}
		try(func(c *Case) { c.Link, c.Seed = "direct", 0 })
		try(func(c *Case) { c.Ease = false })
	}
	for shorter := true; shorter && c.Ticks > second; {
		shorter = try(func(c *Case) { c.Ticks -= second })
	}
	return c
}
