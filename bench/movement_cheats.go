package main

import (
	"math"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/wire"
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
	var step wire.Op
	p.rewrite(func(op wire.Op, _ func(...wire.Op)) {
		switch op.Kind {
		case wire.OpStep:
			step = op
		case wire.OpMove:
			for i := 1.0; i <= parts; i++ {
				part := op
				part.Position = r3.Sub(op.Position, r3.Scale((1-i/parts)*step.Time.Seconds(), p.Controlled()[0].Control().Velocity))
				p.SendRaw(appendOps(nil, wire.Op{Kind: wire.OpStep, Time: step.Time / parts}, part))
			}
		case wire.OpInput:
			op.Number *= parts
			for tiny := step; op.Number%parts != parts-1; tiny.Time = time.Microsecond {
				p.SendRaw(appendOps(nil, tiny, op))
				op.Number++
			}
		default:
			p.SendRaw(appendOps(nil, op))
		}
	})
}

// blink holds its updates for nearly the grace period, and sends them at once.
func (p *movementPlayer) blink() {
	var held [][]byte
	release := p.room.Game.Now()
	p.Tamper = func(update []byte) []byte {
		if held = append(held, append([]byte(nil), update...)); p.room.Game.Now() >= release {
			for _, update := range held {
				p.SendRaw(update)
			}
			held, release = nil, p.room.Game.Now()+900*time.Millisecond
		}
		return nil
	}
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
	p.rewrite(func(op wire.Op, send func(...wire.Op)) {
		if send(op); op.Kind != wire.OpInput {
			return
		}
		if offset := by(); offset != (r3.Vec{}) {
			to := r3.Add(p.Entity(op.Entity).Drawn().Position, offset)
			send(wire.Op{Kind: wire.OpMove, Entity: op.Entity, Epoch: op.Epoch, Has: wire.HasPosition, Position: to})
		}
	})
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
	var forged uint64
	p.rewrite(func(op wire.Op, send func(...wire.Op)) {
		if op.Kind == wire.OpMove || op.Kind == wire.OpInput {
			forged += 4 * wire.ProgressUnit
			op.Has, op.Number = op.Has|wire.HasProgress, forged
		}
		send(op)
	})
}

// withholdAcks never acknowledges a correction. Inputs are corrected by syncs, so there it acknowledges none of those.
func (p *movementPlayer) withholdAcks() {
	p.ignoreCorrections()
	p.rewrite(func(op wire.Op, send func(...wire.Op)) {
		if op.Has &^= wire.HasProgress; op.Kind != wire.OpAck || !p.inputs {
			send(op)
		}
	})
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
