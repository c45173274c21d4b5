package paint

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/character"
)

// A brain plays for a bot. It has only a client, as a page does: it sees what
// it is sent, a little late, and the server checks its every move and shot.
type brain struct {
	*bot.Client
	random *rand.Rand
	weapon bot.Weapon
	tiles  [tileCount]*bot.Entity
	body   *bot.Entity
	clock  float64 // seconds

	route     route
	goal      r3.Vec
	replanAt  float64
	refilling bool

	foe    *bot.Entity
	lookAt float64 // when to look for one again
	aim    r3.Vec  // from the feet, along the ground
	wobble float64 // metres by which this bot's hand shakes
	phase  float64 // so that bots do not sway in step
}

const reactionTime = 0.35 // seconds

// Play has a client play the game, as the room's own bots do.
func Play(c *bot.Client, random *rand.Rand) {
	b := &brain{Client: c, random: random, weapon: bot.Weapon{Trigger: fire}, wobble: 1.2 + random.Float64(), phase: 9 * random.Float64()}
	c.OnAdd(func(e *bot.Entity) {
		if bot.Has(e, tile) {
			b.tiles[bot.Get(e, tile).Index] = e
		} else if e.Mine() && bot.Has(e, painter) {
			b.body, b.replanAt, b.aim = e, 0, r3.Vec{X: width/2 - e.Latest().Position.X}
		}
	})
	c.OnStep(b.step)
}

func (b *brain) step(dt float64) {
	b.clock += dt
	if b.body == nil || !b.body.Visible() || b.body.Control() == nil {
		return
	}
	control := b.body.Control()
	if b.clock >= b.lookAt {
		b.foe, b.lookAt = b.nearestFoe(control.Position), b.clock+reactionTime
	}
	if level := bot.Get(b.body, ink); b.refilling && level > 0.9*fullInk || !b.refilling && level < 1 {
		b.refilling, b.replanAt = !b.refilling, 0
	}
	if b.clock >= b.replanAt || !b.refilling && apart(control.Position, b.goal) < 1 {
		b.goal, b.replanAt = b.chooseGoal(control.Position), b.clock+1+b.random.Float64()
		b.route.plan(b.goal)
	}
	b.move(control, dt)
	b.shoot(control, dt)
}

func (b *brain) move(control *bot.Control, dt float64) {
	var input character.Input
	feet := control.Position
	if next := b.route.next(feet); apart(feet, next) > 0.3 && bot.Get(b.Room(), match).Phase != Results {
		way := r3.Unit(r3.Vec{X: next.X - feet.X, Z: next.Z - feet.Z})
		dodge := b.foe != nil && !b.refilling && b.random.Float64() < dt/2
		input = character.Input{X: float32(way.X), Z: float32(way.Z), Jump: next.Y > feet.Y+0.3 || dodge}
	}
	// A lower speed holds at once, and not after braking.
	speed := bot.Get(b.body, painter).Speed
	if now := apart(control.Velocity, r3.Vec{}); now > speed {
		control.Velocity.X *= speed / now
		control.Velocity.Z *= speed / now
	}
	state := character.State{Position: feet, Velocity: control.Velocity}
	character.Config{Speed: speed}.Step(b.Level(), &state, input, dt)
	control.Position, control.Velocity = state.Position, state.Velocity
}

// shoot swings the aim toward a foe, or else from side to side over the way ahead, and fires if that would do any good.
func (b *brain) shoot(control *bot.Control, dt float64) {
	feet, sway := control.Position, b.clock*5+b.phase
	fighting := b.foe != nil && b.foe.Visible()
	target := r3.Add(b.goal, r3.Vec{X: 4 * math.Cos(sway), Z: 4 * math.Sin(sway)})
	if fighting {
		target = r3.Add(b.foe.Drawn().Position, r3.Vec{X: b.wobble * math.Cos(sway), Z: b.wobble * math.Sin(1.3*sway)})
	}
	wanted := r3.Vec{X: target.X - feet.X, Z: target.Z - feet.Z}
	b.aim = r3.Add(b.aim, r3.Scale(8*dt, r3.Sub(wanted, b.aim)))
	control.Rotation = facing(b.aim)

	distance := max(r3.Norm(b.aim), 0.01)
	at := r3.Add(feet, r3.Scale(min(distance+1, reach)/distance, b.aim))
	at.Y = min(heightAt(at.X, at.Z), platformHeight)
	if weapon := bot.Get(b.body, fire.State); weapon.Rounds > 0 && !b.refilling && (fighting || b.worth(cellAt(at)) > 0) {
		b.weapon.Fire(b.body, lob(weapon, feet, at))
	}
}
