package main

import (
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
)

const (
	magnetReach = 4.5 // metres; between waves, embers come from anywhere
	magnetSpeed = 20  // m/s
	pickupLife  = 30 * time.Second
)

// A PickupKind says what a Pickup does.
type PickupKind uint8

const (
	ember PickupKind = iota // counts toward the next level
	heart                   // heals
	flare                   // burns the hunters all around
)

// A Pickup is left by a dead enemy.
type Pickup struct {
	Kind    PickupKind
	Expires time.Duration `umpire:"-"`
}

var (
	pickups   = game.Replicate[Pickup]("pickup")
	collected = game.NewEvent[PickupKind]("collected", game.Fleeting) // on a hero
)

func (m *match) dropLoot(at r3.Vec, from uint8) {
	switch luck := m.Rand().Float64(); {
	case from == brute && luck < 0.1:
		m.drop(at, flare)
	case from == brute && luck < 0.5, luck < 0.004:
		m.drop(at, heart)
	case luck < 0.5:
		m.drop(at, ember)
	}
}

func (m *match) drop(at r3.Vec, kind PickupKind) {
	m.Spawn(ecs.With(components.Transform{Position: at}), ecs.With(Pickup{Kind: kind, Expires: m.clock + pickupLife}))
}

func (m *match) gatherPickups() {
	m.loot.Each(func(id ecs.Entity, t *components.Transform, p *Pickup) {
		h, distance := m.nearestHero(t.Position)
		switch {
		case m.clock > p.Expires:
			m.Despawn(id)
		case h == nil:
		case distance < magnetSpeed*turn:
			m.collect(h, p.Kind)
			m.Despawn(id)
		case distance < magnetReach, p.Kind == ember && m.status.Resting:
			direction, _ := toward(t.Position, h.position())
			t.Position = r3.Add(t.Position, r3.Scale(magnetSpeed*turn, direction))
		}
	})
}

func (m *match) collect(h *hero, kind PickupKind) {
	switch kind {
	case ember:
		m.addEmber()
	case heart:
		h.heal(35)
	case flare:
		m.blast(h.position(), 20, 3*h.damage)
	}
	collected.Send(h, kind)
}
