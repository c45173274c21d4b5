// Package arena generates what the searches play in: a level, and a game that
// changes the rules around one avatar as a script says. A [Plan] is plain data,
// to be mutated, shrunk and printed as JSON, and [Open] plays one.
package arena

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"gonum.org/v1/gonum/spatial/r3"
)

// TickRate is the room's ticks a second. A plan gives its times in ticks.
const TickRate = 60

// Time returns the length of some ticks.
func Time(ticks int) time.Duration { return time.Duration(ticks) * time.Second / TickRate }

// A Plan is all that a game does. Any of its boxes and events may be left out.
type Plan struct {
	Inputs       bool    `json:"inputs,omitzero"`       // input-driven movement, rather than owner-sent
	Set          bool    `json:"set,omitzero"`          // with Inputs, the avatar is a member of a set
	Extrapolates bool    `json:"extrapolates,omitzero"` // the room does, for as long as it may
	CatchUp      float64 `json:"catchUp,omitzero"`      // the room's; 0 is the default
	Start        r3.Vec  `json:"start,omitzero"`        // of the avatar
	Level        []Box   `json:"level,omitzero"`        // on top of a floor at height 0, which has no end
	Mesh         bool    `json:"mesh,omitzero"`         // the boxes that are still are one mesh, in the type's level
	Script       []Event `json:"script,omitzero"`       // in order of time
}

// An Action is something that the game does to the avatar or the level.
type Action string

// The actions, with the fields of an [Event] that each reads.
const (
	Grant       Action = "grant"        // a dash of For ticks, unasked
	Push        Action = "push"         // by the velocity Vec
	Teleport    Action = "teleport"     // to Vec, or the first free place above it
	Nudge       Action = "nudge"        // by Vec, as far as the solids allow
	SetSpeed    Action = "set-speed"    // to Speed, unless a second limit is on
	SecondLimit Action = "second-limit" // a second script with Speed, detached after For ticks
	Rearm       Action = "rearm"        // detaches the weapon and attaches it again
	Doors       Action = "doors"        // shuts every door for For ticks
	Freeze      Action = "freeze"       // for For ticks
	HandOver    Action = "hand-over"    // to the next player
)

var actions = []Action{Grant, Push, Push, Teleport, Nudge, SetSpeed, SecondLimit, Rearm, Doors, Freeze, HandOver}

// An Event is an action at a time.
type Event struct {
	Tick  int     `json:"tick"` // since Game.Start
	Do    Action  `json:"do"`
	For   int     `json:"for,omitzero"`
	Speed float64 `json:"speed,omitzero"` // m/s
	Vec   r3.Vec  `json:"vec,omitzero"`
	// Called marks the Grant that a call of Dash has led to. No script has one.
	Called bool `json:"-"`
}

// Mode returns the mode that a Grant opens.
func (e Event) Mode() string {
	if e.Called {
		return DashMode
	}
	return OfferMode
}

// Generate returns a plan whose script fits in some ticks. A third of them have no script.
func Generate(random *rand.Rand, ticks int) Plan {
	p := Plan{Inputs: random.IntN(2) == 0, Level: generateLevel(random), Mesh: random.IntN(3) == 0}
	p.Start, p.CatchUp = p.Spot(random), []float64{0, 0, 0, 1, 1.1, 1.25}[random.IntN(6)]
	for range random.IntN(3) * (1 + random.IntN(1+ticks/(3*TickRate))) {
		p.Script = append(p.Script, p.event(random, random.IntN(ticks)))
	}
	p.sort()
	return p
}

func (p *Plan) sort() {
	slices.SortStableFunc(p.Script, func(a, b Event) int { return cmp.Compare(a.Tick, b.Tick) })
}

// Spot returns a place worth going to: the top of a box, or somewhere on the floor among them.
func (p *Plan) Spot(random *rand.Rand) r3.Vec {
	if len(p.Level) == 0 || random.IntN(3) == 0 {
		return r3.Vec{X: Between(random, -reach, reach), Z: Between(random, -reach, reach)}
	}
	b := p.Level[random.IntN(len(p.Level))]
	return r3.Vec{X: b.At.X, Y: rounded(b.At.Y + b.Size.Y/2), Z: b.At.Z}
}

func (p *Plan) event(random *rand.Rand, tick int) Event {
	e := Event{Tick: tick, Do: actions[random.IntN(len(actions))]}
	within := func(across, down, up float64) r3.Vec {
		v := r3.Vec{X: Between(random, -across, across), Y: Between(random, -down, up), Z: Between(random, -across, across)}
		return []r3.Vec{v, {X: v.X, Z: v.Z}, {Y: v.Y}}[random.IntN(3)]
	}
	switch e.Do {
	case Grant:
		e.For = 6 + random.IntN(TickRate)
	case Push:
		e.Vec = within(20, 10, 15)
	case Teleport:
		e.Vec = p.Spot(random)
		e.Vec.Y += float64(random.IntN(2) * random.IntN(12))
	case Nudge:
		e.Vec = within(1.5, 1, 2)
	case SetSpeed:
		e.Speed = Between(random, 1, 14) * float64(min(random.IntN(6), 1)) // now and then 0
	case SecondLimit:
		e.Speed, e.For = Between(random, 1, 14), 1+random.IntN(3*TickRate)
	case Doors, Freeze:
		e.For = 1 + random.IntN(4*TickRate)
	}
	return e
}

// Mutate returns a copy with one small change, whose script fits in some ticks.
func (p Plan) Mutate(random *rand.Rand, ticks int) Plan {
	p.Level, p.Script = slices.Clone(p.Level), slices.Clone(p.Script)
	switch choice := random.IntN(8); {
	case choice == 0:
		p.Start = p.Spot(random)
	case choice == 1:
		p.Level = generateLevel(random)
	case choice == 2 && len(p.Level) > 0:
		i := random.IntN(len(p.Level))
		p.Level = slices.Delete(p.Level, i, i+1)
	case choice == 3 && len(p.Script) > 0:
		i := random.IntN(len(p.Script))
		p.Script = slices.Delete(p.Script, i, i+1)
	case choice <= 5 && len(p.Script) > 0:
		e := &p.Script[random.IntN(len(p.Script))]
		e.Tick = min(max(e.Tick+random.IntN(61)-30, 0), ticks-1)
	default:
		p.Script = append(p.Script, p.event(random, random.IntN(ticks)))
	}
	p.sort()
	return p
}

// Shrink returns the plan without the events and boxes that it fails as well without.
func (p Plan) Shrink(fails func(Plan) bool) Plan {
	p.Script = Shrink(p.Script, func(script []Event) bool {
		tried := p
		tried.Script = script
		return fails(tried)
	})
	p.Level = Shrink(p.Level, func(level []Box) bool {
		tried := p
		tried.Level = level
		return fails(tried)
	})
	usual := p
	usual.CatchUp = 0
	if p.CatchUp != 0 && fails(usual) {
		return usual
	}
	return p
}

// Shrink leaves out of a list that fails whatever it can, in ever shorter runs, so that it still fails.
func Shrink[T any](items []T, fails func([]T) bool) []T {
	for run := len(items); run > 0; run /= 2 {
		for i := 0; i < len(items); {
			if rest := slices.Concat(items[:i], items[min(i+run, len(items)):]); fails(rest) {
				items = rest
			} else {
				i += run
			}
		}
	}
	return items
}

// Between returns a number in a range, in hundredths so that it prints briefly.
func Between(random *rand.Rand, low, high float64) float64 {
	return rounded(low + (high-low)*random.Float64())
}

func rounded(x float64) float64 { return math.Round(x*100) / 100 }
