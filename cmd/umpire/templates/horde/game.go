package main

import (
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
	},
	Setup: setup,
}

// A match is what the systems of one room share.
type match struct {
	*game.Room
	status Status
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
	again.Handle(r, m.playAgain)

	add := func(name string, system func()) {
		r.AddSystem(name, systems.Gameplay, func(*game.Room) { system() }, game.SyncOnly)
	}
	add("swarm", m.moveSwarm)
	add("weapons", m.fireWeapons)
	add("deaths", m.buryEnemies)
	add("health", m.tendHeroes)
	add("pickups", m.gatherPickups)
	add("waves", m.runWaves)
}
