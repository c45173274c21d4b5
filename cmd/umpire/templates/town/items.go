package main

import (
	"math"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/systems"
)

const (
	hearts   = 6
	maxStack = 9999
	lootTime = time.Minute
	fallTime = 400 * time.Millisecond // so that loot is seen to fall
	// Loot within this reach of a hero flies to them, at this speed.
	pullReach, pullSpeed = 40.0, 130.0
)

// Items are counts by name. A name is also that of the item's sprite.
type Items map[string]uint16

// An Item describes one kind of thing.
type Item struct {
	Title, About   string
	Price          Items // at the smith's, if he sells it
	Damage, Hearts int16
}

var catalogue = map[string]Item{
	"coin":       {Title: "Coin", About: "The smith takes these."},
	"gem":        {Title: "Gem", About: "Found in chests."},
	"key":        {Title: "Warden's key", About: "Opens the King's gate."},
	"crown":      {Title: "Stolen crown", About: "The elder wants it back."},
	"potion":     {Title: "Potion", About: "Heals every wound.", Price: Items{"coin": 8}},
	"stick":      {Title: "Wooden sword", Damage: 2},
	"sword":      {Title: "Steel sword", About: "Hits harder.", Price: Items{"coin": 20}, Damage: 3},
	"mail":       {Title: "Chain mail", About: "Three more hearts.", Price: Items{"coin": 35}, Hearts: 3},
	"flameblade": {Title: "Flame blade", About: "The King's bane.", Price: Items{"coin": 40, "gem": 3}, Damage: 5},
}

var bag = game.NewProp[Items]("bag", game.OwnerOnly) // on each hero

// covers reports whether all of some items are among these.
func (items Items) covers(some Items) bool {
	for item, count := range some {
		if items[item] < count {
			return false
		}
	}
	return true
}

// fits reports whether some more items can be added to these.
func (items Items) fits(more Items) bool {
	for item, count := range more {
		if int(items[item])+int(count) > maxStack {
			return false
		}
	}
	return true
}

// weapon returns the best one. Everybody has a stick.
func (items Items) weapon() string {
	for _, item := range []string{"flameblade", "sword"} {
		if items[item] > 0 {
			return item
		}
	}
	return "stick"
}

// pay takes all of a price from a hero, or nothing.
func (h *hero) pay(price Items) bool {
	if !h.Items.covers(price) {
		return false
	}
	for item, count := range price {
		h.Items[item] -= count
		if h.Items[item] == 0 {
			delete(h.Items, item)
		}
	}
	h.equip()
	return true
}

// gain gives a hero all of some items, or nothing.
func (h *hero) gain(items Items) bool {
	if !h.Items.fits(items) {
		return false
	}
	for item, count := range items {
		h.Items[item] += count
	}
	h.equip()
	return true
}

// equip shows what a hero's items do for them. Only the counts that changed are sent.
func (h *hero) equip() {
	bag.Set(h, h.Items)
	most := int16(hearts)
	if h.Items["mail"] > 0 {
		most += catalogue["mail"].Hearts
	}
	health.Set(h, Health{Now: min(health.Get(h).Now, most), Max: most})

	if h.Hand.IsZero() {
		h.Hand = h.hold("stick", r3.Vec{X: 5})
	}
	sprite.Set(h.w.On(h.Hand), h.Items.weapon())
	if h.Wins > 0 && h.Hat.IsZero() {
		h.Hat = h.hold("crown", r3.Vec{})
	}
}

// hold makes a child of the hero, which turns and goes with them.
func (h *hero) hold(picture string, offset r3.Vec) ecs.Entity {
	held := h.w.put(picture, h.at()).Entity()
	ecs.Remove[components.Hidden](h.w.World(), held) // it shows wherever its hero does
	if err := h.w.SetParent(held, h.Entity(), offset); err != nil {
		h.w.Fail(err)
	}
	return held
}

// Loot is an item on the ground, for whoever comes first. A heart heals instead.
type Loot struct{ Item string }

// drop throws an item on the ground.
func (w *world) drop(item string, from r3.Vec) {
	loot, at := Loot{item}, w.shoved(from, along(2*math.Pi*w.Rand().Float64(), 4+12*w.Rand().Float64()))
	w.leaveLying(w.put(item, at, ecs.With(loot)), loot)
}

func (w *world) leaveLying(s *game.Scope, loot Loot) {
	s.After(lootTime, func() { w.Despawn(s.Entity()) })
	land := func() {
		s.OnUpdate(systems.Gameplay, func() { w.attract(&s.Transform().Position) })
		s.AddVolume(circle(r3.Vec{}, 3)).OnPlayerEnter(func(p *game.Player, _ ecs.Entity) {
			h := w.heroOf(p)
			if !h.alive() {
				return
			}
			if loot.Item == "heart" {
				h.heal(2)
			} else if !h.gain(Items{loot.Item: 1}) {
				return
			}
			w.Despawn(s.Entity())
		})
	}
	if !w.Restoring() {
		s.After(fallTime, land).Named("land")
	} else if s.Continue("land", land) == nil {
		land()
	}
}

// attract moves loot for one tick, towards the nearest hero in reach.
func (w *world) attract(loot *r3.Vec) {
	least, to := pullReach, *loot
	for _, h := range w.heroes {
		if far := distance(*loot, h.at()); far < least && h.alive() && w.inSight(*loot, h.at()) {
			least, to = far, h.at()
		}
	}
	*loot = r3.Add(*loot, along(bearing(*loot, to), min(distance(*loot, to), pullSpeed*w.Delta())))
}
