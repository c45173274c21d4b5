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
	arcReach = 9   // metres to the first target
	arcLeap  = 4.5 // metres to each of the next
	orbOrbit = 2.8 // metres
	orbSpin  = 3   // radians a second of server time
)

// A Blast is a ring of fire.
type Blast struct {
	At     r3.Vec
	Radius float32
}

var (
	nova    = game.NewRPC[struct{}]("nova")
	blasted = game.NewEvent[Blast]("blasted", game.Fleeting)
	arced   = game.NewEvent[[][2]float32]("arced", game.Fleeting) // on a hero: the x and z of each enemy struck
)

// A target is a living hunter. Its pointers are good until something spawns or despawns.
type target struct {
	at r3.Vec
	*Enemy
	*body
}

func (m *match) targets(near r3.Vec, within float64) (found []target) {
	m.swarm.Each(func(_ ecs.Entity, t *components.Transform, e *Enemy, b *body) {
		if e.Hunting && b.health > 0 && r3.Norm2(r3.Sub(t.Position, near)) < within*within {
			found = append(found, target{t.Position, e, b})
		}
	})
	return found
}

// hurt wounds the target, and throws it back at a speed that is less for the big ones.
func (t target) hurt(damage float64, from r3.Vec, speed float64) {
	away, _ := toward(from, t.at)
	t.velocity = r3.Scale(speed*kinds[crawler].radius/kinds[t.Kind].radius, away)
	t.health -= damage
	t.Wounds++
}

// fireWeapons works the two that aim themselves, and charges the nova.
func (m *match) fireWeapons() {
	for _, h := range m.heroes {
		if h.fighting() {
			near := m.targets(h.position(), 2*arcReach)
			m.spinOrbs(h, near)
			m.castArc(h, near)
			h.Nova = min(h.Nova+float32(turn/h.novaEvery.Seconds()), 1)
		}
	}
}

func (m *match) spinOrbs(h *hero, near []target) {
	centre, now := h.position(), m.clock
	angle := orbSpin * m.Now().Seconds() // by the room's time, which is what the page draws them by
	for i := range h.Orbs {
		orb := around(centre, angle+2*math.Pi*float64(i)/float64(h.Orbs), orbOrbit)
		for _, t := range near {
			if _, d := toward(orb, t.at); d < 0.6+kinds[t.Kind].radius && now-t.burnedAt > time.Second/4 {
				t.burnedAt = now
				t.hurt(h.damage, centre, 9)
			}
		}
	}
}

// castArc sends lightning to the nearest hunter, and on from each to the next nearest.
func (m *match) castArc(h *hero, near []target) {
	if m.clock < h.arcAt {
		return
	}
	var path [][2]float32
	from, reach := h.position(), float64(arcReach)
	for range h.leaps {
		next := -1
		for i, t := range near {
			if _, d := toward(from, t.at); d < reach && t.health > 0 {
				next, reach = i, d
			}
		}
		if next < 0 {
			break
		}
		near[next].hurt(h.damage, from, 3)
		from, reach = near[next].at, arcLeap
		path = append(path, [2]float32{float32(from.X), float32(from.Z)})
		near = slices.Delete(near, next, next+1)
	}
	if path != nil {
		h.arcAt = m.clock + h.arcEvery
		arced.Send(h, path)
	}
}

// castNova keeps its own cooldown rather than a game.Cooldown, because upgrades shorten it and a pause stops it.
func (m *match) castNova(h *hero, at r3.Vec) error {
	if !h.fighting() || h.Nova < 1 {
		return &game.Error{Code: "not-ready", Message: "The nova is not ready."}
	}
	h.Nova = 0
	m.blast(at, h.novaRadius, 3*h.damage)
	return nil
}

func (m *match) blast(at r3.Vec, radius, damage float64) {
	for _, t := range m.targets(at, radius) {
		t.hurt(damage, at, 30)
	}
	blasted.Send(m, Blast{At: at, Radius: float32(radius)})
}
