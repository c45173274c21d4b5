package main

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/scripts"
)

func placeSolid(r *game.Room, at r3.Vec, rotation quat.Number, shape collision.Shape) {
	r.Spawn(ecs.With(components.Transform{Position: at, Rotation: rotation}), ecs.With(components.Solid{Shape: shape}))
}

// openField has room to run straight for as long as any cheat could.
func openField(r *game.Room) {
	placeSolid(r, r3.Vec{Y: -0.5}, quat.Number{}, collision.Box(r3.Vec{X: 1e7, Y: 1, Z: 1e7}))
}

// yard is closed in by walls 2 cm thick.
func yard(r *game.Room) {
	openField(r)
	for side := range 4 {
		angle := float64(side) * math.Pi / 2
		at := r3.Vec{X: 15 * math.Sin(angle), Y: 10, Z: 15 * math.Cos(angle)}
		placeSolid(r, at, components.Yaw(angle), collision.Box(r3.Vec{X: 31, Y: 20, Z: 0.02}))
	}
}

// obstacleCourse fills the yard with crates, pillars, boulders, slopes and low roofs, from the room's seed.
func obstacleCourse(r *game.Room) {
	yard(r)
	between := func(low, high float64) float64 { return low + (high-low)*r.Rand().Float64() }
	for i := range 25 {
		angle, distance := between(0, 2*math.Pi), between(5, 15)
		at, turn := r3.Vec{X: distance * math.Sin(angle), Z: distance * math.Cos(angle)}, components.Yaw(between(0, math.Pi))
		shape := collision.Box(r3.Vec{X: between(0.1, 4), Y: between(0.2, 4), Z: between(1, 4)})
		switch i % 5 {
		case 1:
			shape = collision.Capsule(between(0.2, 1), 8)
		case 2:
			shape = collision.Sphere(between(0.5, 2))
		case 3:
			shape = collision.Box(r3.Vec{X: 3, Y: 0.2, Z: 7})
			turn = quat.Mul(turn, quat.Number(r3.NewRotation(between(0.2, 1.3), r3.Vec{X: 1})))
		case 4:
			shape, at.Y = collision.Box(r3.Vec{X: 3, Y: 0.2, Z: 3}), between(1, 3.5)
		}
		placeSolid(r, at, turn, shape)
	}
}

// A movementPlayer plays either kind of movement by the keys that it holds. Cheats change it, and its bytes.
type movementPlayer struct {
	*gametest.Client
	room   *gametest.Room
	inputs bool
	random *rand.Rand

	heading float64
	jump    bool
	stick   float64 // how far it is pushed; an honest one stops at 1
	steps   int
	think   func(airborne bool) // runs before each step
	// move takes an owner's step.
	move func(k *bot.Control, in character.Input, dt float64)
	body character.Config
}

func newMovementPlayer(room *gametest.Room, client *gametest.Client, c movementCase) *movementPlayer {
	p := &movementPlayer{Client: client, room: room, inputs: c.inputs, random: rand.New(rand.NewPCG(c.seed, 2)), stick: 1, body: movementBody}
	p.heading, p.think = p.random.Float64()*2*math.Pi, func(bool) {}
	airborne := false
	p.move = func(k *bot.Control, in character.Input, dt float64) {
		s := character.State{Position: k.Position, Velocity: k.Velocity}
		p.body.Step(p.Level(), &s, in, dt)
		k.Position, k.Velocity, airborne = s.Position, s.Velocity, s.Airborne
	}
	bot.Predict(client.Client, scripts.Walk, func(_ *bot.Entity, s scripts.WalkState) scripts.WalkInput {
		in := p.keys(s.Airborne)
		return scripts.WalkInput{X: in.X, Z: in.Z, Jump: in.Jump, FaceX: in.X, FaceZ: in.Z}
	})
	client.OnStep(func(dt float64) {
		for _, e := range client.Controlled() {
			p.move(e.Control(), p.keys(airborne), dt)
			e.Control().Rotation = components.Yaw(p.heading)
		}
	})
	return p
}

func (p *movementPlayer) keys(airborne bool) character.Input {
	p.steps++
	p.think(airborne)
	x, z := math.Sincos(p.heading)
	return character.Input{X: float32(x * p.stick), Z: float32(z * p.stick), Jump: p.jump}
}

// roam runs flat out, with curves, sharp turns and jumps, into whatever is there.
func (p *movementPlayer) roam() {
	curve := 0.0
	p.think = func(bool) {
		if p.heading += curve; p.random.IntN(45) == 0 {
			p.heading, curve = p.heading+p.random.NormFloat64(), p.random.NormFloat64()*0.02
		}
		if p.random.IntN(30) == 0 {
			p.jump = p.random.IntN(3) == 0
		}
	}
}
