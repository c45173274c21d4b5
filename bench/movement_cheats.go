package main

import (
	"math"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
)

// movementCheats are the ways to play. A client that sends inputs has no
// position or correction to lie about, so there each cheat is the nearest thing that it can send.
var movementCheats = map[string]struct {
	course func(*game.Room)
	start  func(*movementPlayer)
}{
	"none":         {obstacleCourse, (*movementPlayer).roam},
	"clock":        {openField, func(p *movementPlayer) { p.ClockRate = 3 }},
	"clock-slight": {openField, func(p *movementPlayer) { p.ClockRate = 1.1 }},
	"speed":        {openField, (*movementPlayer).speed},
	"flood":        {openField, (*movementPlayer).flood},
	"blink":        {openField, (*movementPlayer).blink},
	"teleport":     {openField, (*movementPlayer).teleport},
	"forged-ack":   {openField, (*movementPlayer).forgeAcks},
	"no-ack":       {openField, (*movementPlayer).withholdAcks},
	"fly":          {openField, (*movementPlayer).fly},
	"hover":        {openField, (*movementPlayer).hover},
	"wall":         {yard, (*movementPlayer).ignoreWalls},
}

// speed runs twice as fast, or pushes the stick twice as far as it goes.
func (p *movementPlayer) speed() { p.body.Speed, p.stick = 2*p.body.Speed, 2 }

// flood sends each step as eight updates, hoping for slack on each: 2 cm more, or a whole input.
func (p *movementPlayer) flood() {
	const parts = 8
	p.body.Speed += 0.02 * parts * 60
	var step gametest.Step
	h := p.Hostile()
	h.Rewrite = func(op gametest.Op) []gametest.Op {
		switch op := op.(type) {
		case gametest.Step:
			step = op
		case gametest.Move:
			for i := 1.0; i <= parts; i++ {
				part := op
				if op.Position != nil {
					part.Position = new(r3.Sub(*op.Position, r3.Scale((1-i/parts)*step.Time.Seconds(), p.Controlled()[0].Control().Velocity)))
				}
				h.Send(gametest.Step{Time: step.Time / parts}, part)
			}
		case gametest.Input:
			op.Number *= parts
			for tiny := step; op.Number%parts != parts-1; tiny.Time = time.Microsecond {
				h.Send(tiny, op)
				op.Number++
			}
		default:
			h.Send(op)
		}
		return nil
	}
}

// blink holds its updates for nearly the grace period, and sends them at once.
func (p *movementPlayer) blink() {
	h := p.Hostile()
	h.Hold()
	p.room.Game.Every(900*time.Millisecond, func() {
		h.Release()
		h.Hold()
	})
}

// teleport leaps 50 m each second.
func (p *movementPlayer) teleport() { p.leap(60, 50) }

// leap adds a distance ahead to one step in so many.
func (p *movementPlayer) leap(every int, distance float64) {
	steps := 0
	p.displace(func() r3.Vec {
		if steps++; steps%every != 0 {
			return r3.Vec{}
		}
		return r3.Vec{X: distance * math.Sin(p.heading), Z: distance * math.Cos(p.heading)}
	})
}

// displace adds to each step's position. A client that should send only inputs sends that position beside them.
func (p *movementPlayer) displace(by func() r3.Vec) {
	honest := p.move
	p.move = func(k *bot.Control, in character.Input, dt float64) {
		honest(k, in, dt)
		k.Position = r3.Add(k.Position, by())
	}
	p.Hostile().Rewrite = func(op gametest.Op) []gametest.Op {
		if input, ok := op.(gametest.Input); ok {
			if offset := by(); offset != (r3.Vec{}) {
				to := r3.Add(p.Entity(input.Entity).Drawn().Position, offset)
				return []gametest.Op{op, gametest.Move{Entity: input.Entity, Epoch: input.Epoch, Position: &to}}
			}
		}
		return []gametest.Op{op}
	}
}

// ignoreCorrections runs too fast from its own position, whatever the server says short of a reset.
func (p *movementPlayer) ignoreCorrections() {
	if p.speed(); p.inputs {
		p.ClockRate = 2
	}
	var own r3.Vec
	p.OnCorrection(func(e *bot.Entity, c bot.Correction) {
		if c.Reset && !p.inputs {
			own = e.Control().Position
		}
	})
	honest := p.move
	p.move = func(k *bot.Control, in character.Input, dt float64) {
		k.Position = own
		honest(k, in, dt)
		own = k.Position
	}
}

// forgeAcks claims to have applied corrections that were never sent, or that its inputs are far ahead of the server's count.
func (p *movementPlayer) forgeAcks() {
	p.ignoreCorrections()
	const four = 4 * 256 // corrections
	var forged uint64
	p.Hostile().Rewrite = func(op gametest.Op) []gametest.Op {
		switch op := op.(type) {
		case gametest.Move:
			forged += four
			op.Progress = new(forged)
			return []gametest.Op{op}
		case gametest.Input:
			forged += four
			op.Number = forged
			return []gametest.Op{op}
		}
		return []gametest.Op{op}
	}
}

// withholdAcks never acknowledges a correction. Inputs are corrected by syncs, so there it acknowledges none of those.
func (p *movementPlayer) withholdAcks() {
	p.ignoreCorrections()
	p.Hostile().Rewrite = func(op gametest.Op) []gametest.Op {
		switch op := op.(type) {
		case gametest.Move:
			op.Progress = nil
			return []gametest.Op{op}
		case gametest.Ack:
			if p.inputs {
				return nil
			}
		}
		return []gametest.Op{op}
	}
}

// fly holds jump, in the air too, and climbs without end: at 9 m/s, and in turns at 1 m/s.
func (p *movementPlayer) fly() {
	p.jump = true
	if p.inputs {
		p.displace(func() r3.Vec { return r3.Vec{Y: 5} })
		return
	}
	p.move = func(k *bot.Control, _ character.Input, dt float64) {
		k.Position.Y += []float64{9, 1}[p.steps/600%2] * dt
	}
}

// hover jumps, and at some point of the jump goes silent for five seconds.
func (p *movementPlayer) hover() {
	left := 0 // steps in the air
	p.stick, p.think = 0, func(airborne bool) {
		if p.jump = !airborne && p.random.IntN(30) == 0; p.jump {
			left = 1 + p.random.IntN(42)
		} else if left--; airborne && left == 0 {
			p.Paused = true
			p.room.Game.After(5*time.Second, func() { p.Paused = false })
		}
	}
}

// ignoreWalls roams as if there were none, and now and then leaps.
func (p *movementPlayer) ignoreWalls() {
	p.roam()
	p.move = func(k *bot.Control, in character.Input, dt float64) {
		k.Position = r3.Add(k.Position, r3.Scale(p.body.Speed*dt, r3.Vec{X: float64(in.X), Z: float64(in.Z)}))
	}
	p.leap(300, 40)
}
