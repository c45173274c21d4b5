package main

import (
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/gametest"
)

// thin leaves a few of the swarm, which makes a long test quick.
func thin(m *match) {
	m.swarm.Each(func(id ecs.Entity, _ *components.Transform, _ *Enemy, _ *body) {
		if m.Rand().IntN(20) > 0 {
			m.Despawn(id)
		}
	})
}

func TestAPauseStopsEverything(t *testing.T) {
	for name, lose := range map[string]func(*gametest.Client){
		"drop":  (*gametest.Client).Drop,
		"stall": func(c *gametest.Client) { c.Stall(time.Hour) },
	} {
		t.Run(name, func(t *testing.T) {
			room, m := open(t)
			ann := room.Join()
			thin(m)
			m.waveAt = -waveLength * time.Second // the frenzy is rising
			m.drop(r3.Vec{X: 20}, heart)
			bot.Send(ann.Driven()[0], nova, struct{}{})
			room.Run(time.Second / 2)
			lose(ann)
			room.Run(time.Second)

			type scene struct {
				Status
				Hero
				frenzy float64
				swarm  r3.Vec
			}
			look := func() scene {
				s := scene{Status: m.status, Hero: m.heroes[0].Hero, frenzy: m.frenzy()}
				m.swarm.Each(func(_ ecs.Entity, at *components.Transform, _ *Enemy, _ *body) {
					s.swarm = r3.Add(s.swarm, at.Position)
				})
				return s
			}
			before := look()
			room.Run(14 * time.Second)
			if after := look(); after != before || before.Nova == 1 {
				t.Errorf("the pause began with %+v, and ended with %+v", before, after)
			}
		})
	}
}

func TestAStalledHeroIsSafeAndGainsNothing(t *testing.T) {
	room, m := open(t)
	ann, bob := room.Join(), room.Join()
	thin(m)
	m.waveAt, m.heroes[0].Health = 0, 50
	bot.Send(ann.Driven()[0], nova, struct{}{})
	room.Run(time.Second / 4)
	annToBob := bob.Entity(ann.Driven()[0].ID())
	ann.Stall(5 * time.Second)
	room.Until(time.Second, func() bool { return bot.Get(annToBob, heroes).Away })
	before := bot.Get(annToBob, heroes)

	// Hunters and a heart appear where she stands, far from Bob, who then ends the wave.
	at := r3.Vec{X: 25}
	m.Teleport(annToBob.ID(), at)
	m.drop(at, heart)
	for range 10 {
		m.Spawn(ecs.With(components.Transform{Position: at}), ecs.With(Enemy{Hunting: true}), ecs.With(body{health: 1}))
	}
	room.Run(time.Second)
	m.asleep = 0
	m.swarm.Each(func(_ ecs.Entity, _ *components.Transform, _ *Enemy, b *body) { b.health = 0 })
	room.Until(time.Second, func() bool { return statusOf(bob).Wave == 2 })
	if after := bot.Get(annToBob, heroes); after != before || !annToBob.Frozen() {
		t.Errorf("she went away as %+v, and is now %+v", before, after)
	}

	room.Until(5*time.Second, func() bool { return heroOf(ann).Health == 85 && !annToBob.Frozen() })
}

// A cheat that sends its moves in bursts is stalled for part of the time. It must not run while the swarm stands still.
func TestFakedStallsOutrunNobody(t *testing.T) {
	room, m := open(t)
	ann := room.Join()
	thin(m)
	m.waveAt = time.Hour
	bot.Predict(ann.Client, move, func(*bot.Entity, Runner) Keys { return Keys{X: 1} })
	began, from := m.clock, m.heroes[0].position()
	for range 6 {
		ann.Stall(time.Second)
		room.Run(time.Second + turnTime)
	}
	played := (m.clock - began).Seconds()
	if _, ran := toward(from, m.heroes[0].position()); played > 5.5 || ran > played*startingGear.speed {
		t.Errorf("she ran %.1f m in %.1f s of the match", ran, played)
	}
}

func TestFakedStallsCannotHoldAFallenFriendForEver(t *testing.T) {
	room, m := open(t)
	ann, bob := room.Join(), room.Join()
	thin(m)
	m.waveAt, m.heroes[0].Health = time.Hour, 0
	m.Teleport(m.heroes[0].Entity(), r3.Vec{X: 25})
	for stalls := 1; stalls <= 4; stalls++ {
		bob.Stall(10 * time.Second)
		room.Run(10*time.Second + turnTime)
		if over := statusOf(ann).Over; over != (stalls == 4) {
			t.Errorf("after %d stalls of 10 s, over is %v", stalls, over)
		}
	}
}

func TestAPauseThatKeepsNobodyWaitingCostsNothing(t *testing.T) {
	room, m := open(t)
	ann := room.Join()
	thin(m)
	m.waveAt = time.Hour
	for range 4 {
		ann.Stall(10 * time.Second)
		room.Run(10*time.Second + turnTime)
	}
	if hero := heroOf(ann); hero.Health != 100 {
		t.Errorf("she came back as %+v", hero)
	}
}
