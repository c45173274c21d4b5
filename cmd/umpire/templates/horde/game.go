package main

import (
	"slices"
	"time"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/systems"
)

const (
	maxHeroes = 4
	// The rules run once a sync, since nobody would see the ticks between. Heroes move on every tick.
	ticksPerTurn = 3
	turnTime     = ticksPerTurn * time.Second / 60
	turn         = ticksPerTurn / 60.0 // seconds
)

var horde = game.Type{
	Name:          "horde",
	MaxPlayers:    maxHeroes,
	FramesPerSync: ticksPerTurn,
	Interest:      game.Interest{Radius: 36, Cell: 8},
	Precision:     components.Precision{Position: 0.04},
	Schema: game.Schema{
		move, status, again, stones, enemies, pickups, collected,
		heroes, offer, choose, nova, blasted, arced,
		// `umpire gen` builds these into the page.
		game.Constants{
			"ARENA_RADIUS": arenaRadius, "DASH_SPEED": dashSpeed, "DASH_RECHARGE": dashRecharge,
			"ORB_ORBIT": orbOrbit, "ORB_SPIN": orbSpin, "REVIVE_REACH": reviveReach,
		},
		game.Enum[PickupKind]{"Ember": ember, "Heart": heart, "Flare": flare},
	},
	Setup: setup,
}

// A match is what the systems of one room share.
type match struct {
	*game.Room
	status Status
	// clock is the time that has been played. Every rule goes by it and none by Now, so a pause stops them all.
	clock  time.Duration
	heroes []*hero
	swarm  *ecs.Query3[components.Transform, Enemy, body]
	loot   *ecs.Query2[components.Transform, Pickup]
	crowd  crowd
	asleep float64       // how many of this wave's enemies have yet to wake
	waveAt time.Duration // when it starts, or started
}

func setup(r *game.Room) {
	m := &match{
		Room:  r,
		swarm: ecs.NewQuery3[components.Transform, Enemy, body](r.World()),
		loot:  ecs.NewQuery2[components.Transform, Pickup](r.World()),
	}
	ecs.SetResource(r.World(), m) // for tests to set a scene
	buildArena(r)
	r.OnJoin(m.addHero)
	r.OnStall(m.markAway)
	r.OnRecover(m.markAway)
	again.Handle(r, m.playAgain)

	r.AddSystem("turn", systems.Gameplay, func(*game.Room) { m.playTurn() }, game.SyncOnly)
}

func (m *match) playTurn() {
	if m.paused() {
		m.waitForTheAway()
		return
	}
	m.clock += turnTime
	m.moveSwarm()
	m.fireWeapons()
	m.buryEnemies()
	m.tendHeroes()
	m.gatherPickups()
	m.runWaves()
}

// paused reports whether the match is waiting for a player: nobody is fighting, and it is not lost.
func (m *match) paused() bool {
	return !m.lost() && !slices.ContainsFunc(m.heroes, (*hero).fighting)
}

// lost reports whether every hero is down.
func (m *match) lost() bool {
	return len(m.heroes) > 0 && !slices.ContainsFunc(m.heroes, func(h *hero) bool { return h.Health > 0 })
}
