package main

import (
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
)

const (
	worstBite   = 40 // health a second, however many are biting
	reviveReach = 3  // metres
	reviveTime  = 2  // seconds
	dashSafety  = 400 * time.Millisecond
	patience    = 30 * time.Second // that fallen friends have, in each wave, for a hero who is away
)

// Hero is what everyone sees of a player's character.
type Hero struct {
	Seat              uint8   // picks the colour
	Health, MaxHealth float32 // down at 0
	Revival           float32 // from 0 to 1, while a friend stands by
	Away              bool    // their player's link is silent or lost
	Orbs              uint8
	Nova              float32 // its charge, from 0 to 1
}

var heroes = game.Replicate[Hero]("hero")

// A hero is the server's side of a Hero.
type hero struct {
	*game.Scope
	Hero
	gear
	picks     int     // upgrades earned and not yet chosen
	bitten    float64 // health a second, in this turn
	dashes    uint32
	safeUntil time.Duration
	arcAt     time.Duration
	unfreeze  func()        // while Away
	awaited   time.Duration // by fallen friends, in this wave
}

func (h *hero) position() r3.Vec { return h.Transform().Position }

// fighting is false for a hero who is down or away. The swarm ignores them, and they strike, gather and raise nothing.
func (h *hero) fighting() bool { return h.Health > 0 && !h.Away }

// markAway takes a player's hero out of the fight for as long as they are stalled. A cheat can fake that, so it buys
// nothing but the wait: the hero cannot move, heal or charge the nova, and what bit them before it was noticed stays bitten.
func (m *match) markAway(p *game.Player) {
	for _, h := range m.heroes {
		if h.Owner() != p {
			continue
		}
		h.Away = p.Stalled()
		if h.Away {
			h.unfreeze = m.Freeze(h.Entity())
		} else {
			h.unfreeze()
		}
		h.publish()
	}
}

// waitForTheAway runs in each turn of a pause. A hero who keeps fallen friends waiting for too long falls too,
// or a cheat could hold them there for ever. A pause that keeps nobody waiting costs nothing.
func (m *match) waitForTheAway() {
	if !slices.ContainsFunc(m.heroes, func(h *hero) bool { return !h.Away }) {
		return
	}
	for _, h := range m.heroes {
		if h.Health == 0 {
			continue
		}
		h.awaited += turnTime
		if h.awaited >= patience {
			h.Health = 0
			h.publish()
		}
	}
}

func (m *match) addHero(p *game.Player) {
	if p.Spectator {
		return
	}
	if len(m.heroes) == 0 || m.lost() {
		m.start() // a newcomer does not inherit a match that others have left or lost
	}
	h := &hero{}
	for slices.ContainsFunc(m.heroes, func(other *hero) bool { return other.Seat == h.Seat }) {
		h.Seat++
	}
	beside, _ := m.nearestHero(r3.Vec{})
	at := h.startingPlace()
	if beside != nil {
		at = beside.position()
	}
	h.Scope = m.On(p.Spawn(0,
		ecs.With(components.Transform{Position: at}),
		ecs.With(components.Precision{Position: 0.01}),
		ecs.With(components.Groups{components.Everyone}), // so that friends can find each other
	))
	move.Drive(h, Runner{})
	choose.Handle(h, h.choose)
	nova.Handle(h, func(c *game.Call, _ struct{}) error { return m.castNova(h, c.Position) })
	h.OnDetach(func() { m.heroes = slices.DeleteFunc(m.heroes, func(other *hero) bool { return other == h }) })
	m.heroes = append(m.heroes, h)

	h.reset(int(m.status.Level) - 1) // a latecomer catches up
	h.publish()
}

func (h *hero) startingPlace() r3.Vec {
	return around(r3.Vec{}, float64(h.Seat)*2*math.Pi/maxHeroes, 1.5)
}

func (h *hero) reset(picks int) {
	h.Hero = Hero{Seat: h.Seat, Away: h.Away, Health: 100, MaxHealth: 100, Orbs: 2, Nova: 1}
	h.gear, h.picks = startingGear, picks
	h.deal()
}

func (h *hero) heal(amount float32) {
	h.Health, h.Revival = min(h.Health+amount, h.MaxHealth), 0
}

// publish copies to the entity what clients see and predict with.
func (h *hero) publish() {
	ecs.Set(h.Room().World(), h.Entity(), h.Hero)
	runner := move.State(h)
	runner.Speed = h.speed
	if h.Health == 0 {
		runner.Speed = 0
	}
}

// nearestHero returns the nearest one who is fighting, or nil.
func (m *match) nearestHero(to r3.Vec) (nearest *hero, distance float64) {
	distance = math.Inf(1)
	for _, h := range m.heroes {
		if _, d := toward(to, h.position()); d < distance && h.fighting() {
			nearest, distance = h, d
		}
	}
	return nearest, distance
}

func (m *match) tendHeroes() {
	for _, h := range m.heroes {
		// A dash is safe for a span of the match's time, so going silent in the middle of one gains nothing.
		if dashes := move.State(h).Dashes; dashes != h.dashes {
			h.dashes, h.safeUntil = dashes, m.clock+dashSafety
		}
		if h.Health == 0 {
			m.revive(h)
		} else if m.clock >= h.safeUntil {
			h.Health = max(h.Health-float32(min(h.bitten, worstBite)*turn), 0)
		}
		h.bitten = 0
		h.publish()
	}
}

func (m *match) revive(h *hero) {
	if _, distance := m.nearestHero(h.position()); distance > reviveReach {
		h.Revival = 0
		return
	}
	if h.Revival += turn / reviveTime; h.Revival >= 1 {
		h.heal(h.MaxHealth / 2)
		h.safeUntil = m.clock + 2*time.Second
	}
}
