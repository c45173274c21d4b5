package main

import (
	"math"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
)

const (
	swarmSize   = 5000 // at all times: each death is a birth at the rim
	rimRadius   = 95   // metres, which is out of every hero's sight
	lightRadius = 12   // metres; only hunters come closer
)

// Enemy is what clients see of one, besides where it is. They work out which way it faces.
type Enemy struct {
	Kind    uint8 // an index into kinds
	Hunting bool  // until then it circles in the dark, and can neither bite nor be hurt
	Wounds  uint8 // counts up and wraps, for the page to flash on
}

var enemies = game.Replicate[Enemy]("enemy")

// body is not in the schema, so it stays on the server.
type body struct {
	velocity r3.Vec
	health   float64
	orbit    float64       // metres from the nearest hero, while it circles
	burnedAt time.Duration // when an orb last touched it
}

const (
	crawler = iota
	skitter
	brute
)

var kinds = [...]struct {
	radius, speed, health, bite float64
	firstWave                   uint16
}{
	crawler: {radius: 0.45, speed: 3.6, health: 0.7, bite: 9, firstWave: 1},
	skitter: {radius: 0.35, speed: 6.2, health: 0.5, bite: 6, firstWave: 2},
	brute:   {radius: 1.1, speed: 2.8, health: 10, bite: 30, firstWave: 3},
}

func (m *match) spawnEnemy(kind uint8, distance, orbit float64) {
	at := around(r3.Vec{}, m.Rand().Float64()*2*math.Pi, distance)
	m.Spawn(ecs.With(components.Transform{Position: at}), ecs.With(Enemy{Kind: kind}), ecs.With(body{orbit: orbit}))
}

func (m *match) spawnSwarm() {
	for i := range swarmSize {
		kind := uint8(crawler)
		if i%50 == 0 {
			kind = brute
		} else if i%6 == 0 {
			kind = skitter
		}
		orbit := lightRadius + 1 + 65*m.Rand().Float64()
		m.spawnEnemy(kind, orbit, orbit)
	}
}

// A quarry is a fighting hero and where they are, looked up once for the whole swarm.
type quarry struct {
	*hero
	at r3.Vec
}

func (m *match) moveSwarm() {
	quarries := make([]quarry, 0, maxHeroes)
	for _, h := range m.heroes {
		if h.fighting() {
			quarries = append(quarries, quarry{h, h.position()})
		}
	}
	m.crowd.clear()
	m.swarm.Each(func(_ ecs.Entity, t *components.Transform, e *Enemy, _ *body) {
		m.crowd.add(t.Position, kinds[e.Kind].radius)
	})

	now, level, frenzy := m.clock.Seconds(), m.Level(), m.frenzy()
	m.swarm.Each(func(_ ecs.Entity, t *components.Transform, e *Enemy, b *body) {
		kind := &kinds[e.Kind]
		var prey *hero
		ahead, distance := toward(t.Position, r3.Vec{}) // with nobody to hunt, they circle the centre
		for _, q := range quarries {
			if direction, d := toward(t.Position, q.at); prey == nil || d < distance {
				prey, ahead, distance = q.hero, direction, d
			}
		}

		var want r3.Vec
		if e.Hunting && prey != nil {
			want = r3.Scale(kind.speed*frenzy+max(distance-lightRadius, 0)/2, ahead) // stragglers hurry
			if distance < kind.radius+0.6 {
				prey.bitten += kind.bite
				want = r3.Vec{}
			}
		} else {
			ripple := 3 * math.Sin(0.16*t.Position.X+0.5*now) * math.Sin(0.16*t.Position.Z-0.3*now)
			want = circle(ahead, distance, b.orbit+ripple)
		}
		want = r3.Add(want, r3.Scale(5, m.crowd.push(t.Position, kind.radius)))

		// Easing the velocity looks alive, and smooth paths cost the fewest bytes.
		b.velocity = r3.Add(b.velocity, r3.Scale(5*turn, r3.Sub(want, b.velocity)))
		t.Position = r3.Add(t.Position, r3.Scale(turn, b.velocity))
		if distance > 3*lightRadius {
			return // nobody sees it walk through a stone
		}
		ball := collision.Collider{Shape: collision.Sphere(kind.radius), Position: r3.Add(t.Position, r3.Vec{Y: 2})}
		if out, inStone := level.Penetration(ball); inStone {
			t.Position = r3.Add(t.Position, r3.Vec{X: out.X, Z: out.Z})
		}
	})
}

// circle returns the velocity that keeps to an orbit around what is ahead, and flees its light.
func circle(ahead r3.Vec, distance, orbit float64) r3.Vec {
	inward := min(max((distance-orbit)/2, -2), 4) - 2.5*max(lightRadius-distance, 0)
	return r3.Add(r3.Scale(inward, ahead), r3.Scale(2, r3.Vec{X: -ahead.Z, Z: ahead.X}))
}

func (m *match) buryEnemies() {
	m.swarm.Each(func(id ecs.Entity, t *components.Transform, e *Enemy, b *body) {
		if e.Hunting && b.health <= 0 {
			m.status.Kills++
			m.dropLoot(t.Position, e.Kind)
			m.spawnEnemy(e.Kind, rimRadius, b.orbit)
			m.Despawn(id)
		}
	})
}
