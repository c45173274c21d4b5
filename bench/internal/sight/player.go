package sight

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/scripts"
)

// A player hunts enemies or roams at full speed. It jumps, stops, and peeks through doorways from beside them.
type player struct {
	maze   *maze
	random *rand.Rand
	enemy  func() r3.Vec // where one is

	at    r3.Vec
	goal  int // a cell
	legs  []leg
	spent float64 // seconds on the first leg
	slow  int     // steps in a row with no headway
}

// A leg is a run to a place, and then seconds of standing.
type leg struct {
	to   r3.Vec
	wait float64
}

// play has a client send its own positions, or else inputs.
func (p *player) play(c *bot.Client, inputs bool) {
	if inputs {
		bot.Predict(c, scripts.Walk, func(_ *bot.Entity, state scripts.WalkState) scripts.WalkInput {
			in := p.choose(state.Position, 1.0/tickRate)
			return scripts.WalkInput{X: in.X, Z: in.Z, Jump: in.Jump, FaceX: in.X, FaceZ: in.Z}
		})
		return
	}
	control := c.Controlled()[0].Control()
	var state character.State
	c.OnStep(func(dt float64) {
		in := p.choose(control.Position, dt)
		state.Position = control.Position
		character.Config{}.Step(c.Level(), &state, in, dt)
		control.Position = state.Position
		if in.X != 0 || in.Z != 0 {
			control.Rotation = quat.Number(r3.NewRotation(math.Atan2(float64(in.X), float64(in.Z)), r3.Vec{Y: 1}))
		}
	})
}

func (p *player) choose(at r3.Vec, dt float64) character.Input {
	moved := math.Hypot(at.X-p.at.X, at.Z-p.at.Z)
	p.at, p.spent = at, p.spent+dt
	if len(p.legs) == 0 || p.spent > 5 || moved > 2 {
		p.plan()
	}
	next := &p.legs[0]
	way := r3.Vec{X: next.to.X - at.X, Z: next.to.Z - at.Z}
	if r3.Norm(way) < 0.45 {
		next.wait -= dt
		if next.wait <= 0 {
			p.legs, p.spent = p.legs[1:], 0
		}
		return character.Input{}
	}
	p.slow++
	if moved > 2*dt {
		p.slow = 0
	}
	way = r3.Unit(way)
	return character.Input{X: float32(way.X), Z: float32(way.Z), Jump: p.slow > 10 || p.random.Float64() < dt/3}
}

// plan makes the legs that lead into the next cell.
func (p *player) plan() {
	here := p.maze.cellAt(p.at)
	p.legs, p.spent = nil, 0
	if p.random.IntN(4) == 0 {
		p.legs = append(p.legs, leg{p.maze.somewhere(here, 0.6, p.random), 1.5 * p.random.Float64()})
	}
	for p.goal == here {
		p.goal = p.random.IntN(len(p.maze.doors))
		if p.random.IntN(3) > 0 {
			p.goal = p.maze.cellAt(p.enemy())
		}
	}
	d := p.maze.toward(here, p.goal)
	before := r3.Sub(d.at, r3.Scale(0.8, d.across))
	cover := r3.Add(before, r3.Scale(float64(p.random.IntN(2)*2-1)*1.8, r3.Vec{X: d.across.Z, Z: d.across.X}))
	if d.narrow && p.maze.cellAt(r3.Add(cover, r3.Scale(0.2, r3.Sub(cover, before)))) == here && p.random.IntN(3) == 0 {
		p.legs = append(p.legs, leg{cover, p.random.Float64()}, leg{before, 0.2 * p.random.Float64()}, leg{cover, p.random.Float64()})
	}
	p.legs = append(p.legs, leg{to: before}, leg{to: r3.Add(d.at, r3.Scale(1.2, d.across))})
}
