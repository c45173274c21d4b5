package main

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/level"
	"github.com/umpire/umpire/scripts"
	"github.com/umpire/umpire/systems"
)

const (
	monsterRadius = 4.0 // against walls, whatever its size, so that all share one grid
	sight         = 110.0
	boltSpeed     = 75.0
	lungeTime     = 300 * time.Millisecond
	respawnTime   = 75 * time.Second
)

// A kind of monster. It winds up when a hero is in reach, and then lunges or shoots. One with no speed is furniture.
type kind struct {
	health, damage int16
	size           float64 // the radius that a sword hits
	speed, reach   float64
	windUp         time.Duration
	lunge          float64 // a speed
	bolts          int     // in a ring, with the first at the hero
	coins          uint16
	mayDrop        string // one time in three
	prize          Items  // for each hero who struck it, or saw it die
}

const ms = time.Millisecond

// kinds are by the names of a map's markers, and of sprites.
var kinds = map[string]kind{
	"pot":      {health: 1, size: 6, coins: 1, mayDrop: "heart"},
	"chest":    {health: 4, size: 7, coins: 6, mayDrop: "potion", prize: Items{"gem": 1}},
	"slime":    {health: 4, damage: 1, size: 7, speed: 28, reach: 30, windUp: 500 * ms, lunge: 170, coins: 2, mayDrop: "heart"},
	"bat":      {health: 2, damage: 1, size: 6, speed: 66, reach: 44, windUp: 350 * ms, lunge: 270, coins: 1, mayDrop: "coin"},
	"skeleton": {health: 9, damage: 1, size: 7, speed: 46, reach: 34, windUp: 400 * ms, lunge: 240, coins: 3, mayDrop: "heart"},
	"cultist":  {health: 6, damage: 1, size: 7, speed: 34, reach: 90, windUp: 600 * ms, bolts: 1, coins: 4, mayDrop: "potion"},
	"warden":   {health: 36, damage: 2, size: 9, speed: 50, reach: 56, windUp: 600 * ms, lunge: 380, coins: 10, prize: Items{"key": 1}},
	"king":     {health: 140, damage: 2, size: 13, speed: 40, reach: 85, windUp: 750 * ms, lunge: 460, bolts: 12, coins: 25, prize: Items{"crown": 1}},
}

// winding is set while a monster warns of its attack.
var winding = game.NewProp[bool]("winding")

type monster struct {
	*game.Scope
	kind
	mind
	w     *world
	chase *game.Scope
}

// A mind is what a monster remembers.
type mind struct {
	Target   *game.Player
	Chasing  bool
	Aim      float64 // an attack keeps to the angle that it began with, so a hero can step aside
	StruckBy map[*game.Player]bool
	Velocity r3.Vec // of a lunge or a knock, which dies away
	// It hurts what it touches until the first of these times, and decides nothing until the second.
	LungeEnds, RestEnds time.Duration
}

// addMonster puts one at a marker, and another there some time after its death.
func (w *world) addMonster(home level.Marker) *monster {
	k, known := kinds[home.Name]
	if !known {
		panic("the map has a monster of no known kind: " + home.Name)
	}
	timer, respawn := fmt.Sprint("respawn-", home.ID), func() { w.addMonster(home) }
	m := &monster{kind: k, w: w, mind: mind{StruckBy: map[*game.Player]bool{}}}
	m.Scope = w.putAt(home, home.Name, ecs.With(components.Hitbox{Shape: collision.Sphere(k.size)}))
	if m.Detached() { // it was dead when the room was put away
		w.Continue(timer, respawn)
		return nil
	}
	ecs.Set(w.World(), m.Entity(), m)
	if !m.Keep("mind", &m.mind) {
		health.Set(m, Health{Now: k.health, Max: k.health})
	}
	m.OnDetach(func() { w.After(respawnTime, respawn).Named(timer) })
	if k.speed > 0 {
		m.Every(200*ms, m.think)
		m.OnUpdate(systems.Gameplay, m.drift)
		m.Continue("strike", m.strike)
		m.pursue(m.Chasing && m.Target != nil)
	}
	if home.Name == "king" {
		kingLives.Set(w, true)
		m.OnDetach(func() { kingLives.Set(w, false) })
	}
	return m
}

func (m *monster) at() r3.Vec { return m.Transform().Position }

func (m *monster) think() {
	if m.w.Now() < m.RestEnds {
		return
	}
	switch target := m.choose(); {
	case target == nil:
		m.Target = nil
		m.pursue(false)
	case distance(m.at(), target.at()) < m.reach && m.w.inSight(m.at(), target.at()):
		m.Target = target.player
		m.attack(bearing(m.at(), target.at()))
	case target.player != m.Target || !m.Chasing:
		m.Target = target.player
		m.pursue(true)
	}
}

// choose returns the nearest hero in sight. It follows the one that it has round corners, and three times as far.
func (m *monster) choose() (nearest *hero) {
	least := 3 * sight
	for _, h := range m.w.heroes {
		far := distance(m.at(), h.at())
		if h.inPlay() && far < least && (h.player == m.Target || far < sight && m.w.inSight(m.at(), h.at())) {
			nearest, least = h, far
		}
	}
	return nearest
}

// pursue starts a chase of its target, or ends the one that it has.
func (m *monster) pursue(on bool) {
	if m.chase != nil {
		m.chase.Detach()
	}
	m.chase, m.Chasing = nil, on
	if on {
		m.chase = m.w.Attach(m.Entity(), scripts.Chase{Grid: m.w.grid, Target: m.w.heroOf(m.Target).Entity(), Speed: m.speed})
	}
}

func (m *monster) attack(angle float64) {
	m.pursue(false)
	winding.Set(m, true)
	m.Aim, m.RestEnds = angle, m.w.Now()+2*m.windUp+lungeTime
	m.After(m.windUp, m.strike).Named("strike")
}

func (m *monster) strike() {
	winding.Set(m, false)
	if m.bolts == 0 || m.lunge > 0 && m.w.Rand().IntN(2) == 0 {
		m.Velocity, m.LungeEnds = along(m.Aim, m.lunge), m.w.Now()+lungeTime
		return
	}
	for i := range m.bolts {
		bolt := Bolt{m.Aim + 2*math.Pi*float64(i)/float64(m.bolts)}
		m.w.letFly(m.w.put("bolt", m.at(), ecs.With(bolt)), bolt)
	}
}

// drift plays out a lunge or a knock.
func (m *monster) drift() {
	if r3.Norm(m.Velocity) < 5 {
		return
	}
	m.Transform().Position = m.w.shoved(m.at(), r3.Scale(m.w.Delta(), m.Velocity))
	m.Velocity = r3.Scale(math.Exp(-5*m.w.Delta()), m.Velocity)
	for _, h := range m.w.heroes {
		if m.w.Now() < m.LungeEnds && distance(m.at(), h.at()) < m.size+heroRadius {
			h.wound(m.damage)
		}
	}
}

func (m *monster) wound(by *hero, damage int16) {
	m.StruckBy[by.player] = true
	life := health.Get(m)
	life.Now -= damage
	health.Set(m, life)
	hurt.Send(m, damage)
	if life.Now <= 0 {
		m.die()
	} else if m.prize == nil { // the great ones stand their ground
		m.Velocity, m.LungeEnds = along(bearing(by.at(), m.at()), 110), 0
	}
}

func (m *monster) die() {
	for range m.coins {
		m.w.drop("coin", m.at())
	}
	if m.mayDrop != "" && m.w.Rand().IntN(3) == 0 {
		m.w.drop(m.mayDrop, m.at())
	}
	for _, h := range m.w.heroes {
		saw := distance(m.at(), h.at()) < 2*sight && m.w.inSight(m.at(), h.at())
		if (saw || m.StruckBy[h.player]) && h.gain(m.prize) {
			for _, item := range slices.Sorted(maps.Keys(m.prize)) {
				h.tell("You found: " + catalogue[item].Title + ".")
			}
		}
	}
	m.w.Despawn(m.Entity())
}

// A Bolt flies at an angle, until it meets a hero or a wall.
type Bolt struct{ Angle float64 }

func (w *world) letFly(s *game.Scope, bolt Bolt) {
	s.AddVolume(circle(r3.Vec{}, 2)).OnPlayerEnter(func(p *game.Player, _ ecs.Entity) {
		w.heroOf(p).wound(1)
		w.Despawn(s.Entity())
	})
	s.OnUpdate(systems.Gameplay, func() {
		at := &s.Transform().Position
		next := r3.Add(*at, along(bolt.Angle, boltSpeed*w.Delta()))
		if !w.inSight(*at, next) {
			w.Despawn(s.Entity())
			return
		}
		*at = next
	})
	s.After(4*time.Second, func() { w.Despawn(s.Entity()) })
}
