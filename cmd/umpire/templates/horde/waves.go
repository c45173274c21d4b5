package main

import (
	"math"
	"strconv"
	"time"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
)

const (
	rest       = 4 * time.Second  // before each wave
	waveLength = 16               // seconds over which a wave wakes
	resultTime = 10 * time.Second // for which no newcomer can cut short the result of a match
)

// Status is how the match stands.
type Status struct {
	Wave           uint16 // under way, or coming
	Resting, Over  bool
	Left, Kills    uint32 // Left is of this wave, awake or not
	Level          uint16
	Embers, Needed uint32 // for the next level
}

var (
	status = game.NewProp[Status]("status")
	again  = game.NewRPC[struct{}]("again")
)

// start sets up a new match, at the wave that the room was asked for with ?wave= in the page's address.
func (m *match) start() {
	wave, _ := strconv.Atoi(m.Metadata("wave")) // a client's text; anything but a number means the first
	m.SetLocked(false)
	m.status = Status{Level: 1, Needed: embersFor(1)}
	m.restBefore(uint16(min(max(wave, 1), 50)))
	m.swarm.Each(func(id ecs.Entity, _ *components.Transform, _ *Enemy, _ *body) { m.Despawn(id) })
	m.loot.Each(func(id ecs.Entity, _ *components.Transform, _ *Pickup) { m.Despawn(id) })
	m.spawnSwarm()
	for _, h := range m.heroes {
		h.reset(0)
		m.Teleport(h.Entity(), h.startingPlace())
	}
	status.Set(m, m.status)
}

func (m *match) playAgain(*game.Call, struct{}) error {
	if !m.status.Over {
		return &game.Error{Code: "not-over", Message: "The match is not over."}
	}
	m.start()
	return nil
}

func (m *match) restBefore(wave uint16) {
	m.status.Wave, m.status.Resting, m.waveAt = wave, true, m.clock+rest
	for _, h := range m.heroes {
		h.awaited = 0
	}
}

func (m *match) waveSize() float64 {
	wave := float64(m.status.Wave)
	return math.Round((30 + 45*wave*wave) * (0.5 + 0.5*float64(len(m.heroes))))
}

// frenzy multiplies hunters' speed. It rises with each wave, and as one drags on, so nobody can run for ever.
func (m *match) frenzy() float64 {
	overdue := (m.clock - m.waveAt).Seconds() - waveLength
	return min(0.95+0.05*float64(m.status.Wave)+max(overdue/20, 0), 2.5)
}

func (m *match) runWaves() {
	s := &m.status
	switch {
	case s.Over:
	case m.lost():
		s.Over = true
		m.SetLocked(true) // so matchmaking finds newcomers another room
		m.After(resultTime, func() { m.SetLocked(false) })
	case !s.Resting:
		if s.Left = m.wake(); s.Left == 0 {
			m.restBefore(s.Wave + 1)
			for _, h := range m.heroes {
				if !h.Away {
					h.heal(h.MaxHealth / 4) // which also raises the fallen
				}
			}
		}
	case m.clock >= m.waveAt:
		s.Resting, m.asleep = false, m.waveSize()
		s.Left = uint32(m.asleep)
	}
	status.Set(m, *s)
}

// wake turns this turn's share of the wave into hunters, and returns how many of the wave are left.
func (m *match) wake() (left uint32) {
	wave := float64(m.status.Wave)
	due := m.waveSize()/waveLength*turn - m.Rand().Float64() // so that a fraction is a chance
	reach := 15 + 3*wave                                     // later waves draw on the outer orbits too
	m.swarm.Each(func(_ ecs.Entity, _ *components.Transform, e *Enemy, b *body) {
		kind := &kinds[e.Kind]
		if due > 0 && m.asleep > 0 && !e.Hunting && b.orbit < reach && m.status.Wave >= kind.firstWave {
			e.Hunting, b.health = true, kind.health*(0.9+0.05*wave*wave)
			due--
			m.asleep--
		}
		if e.Hunting {
			left++
		}
	})
	return left + uint32(m.asleep)
}
