package main

import (
	"math"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/level"
	"github.com/umpire/umpire/scripts"
)

const talkReach, reward = 28.0, 100

var (
	cameFrom = game.NewParam[string]("cameFrom") // the room type on the other side of the door

	talk    = game.NewRequest[struct{}, string]("talk") // on the elder
	buy     = game.NewRPC[string]("buy")                // on the smith
	crowned = game.NewEvent[struct{}]("crowned")        // on a hero
)

// furnish brings the objects of the map to life, by their class in Tiled.
func (w *world) furnish() {
	for _, marker := range w.ground.Markers() {
		switch marker.Class {
		case "monster":
			w.addMonster(marker)
		case "door":
			w.addDoor(marker)
		case "gate":
			w.addGate(marker)
		case "villager":
			w.addVillager(marker)
		case "hen":
			w.addHen(marker)
		}
	}
}

// arrival returns the marker that is named after the room a player came from, or else the start.
func (w *world) arrival(p *game.Player) r3.Vec {
	marker := w.ground.Marker("start")
	if from, travelled := cameFrom.Of(p); travelled {
		if door, found := w.ground.FindMarker(from); found {
			marker = door
		}
	}
	n := len(w.heroes) // they take turns at four spots, so that two are not drawn as one
	return r3.Add(marker.Position, r3.Vec{X: float64(n%2*10 - 5), Y: float64(n%4*8 - 8)})
}

func (w *world) addDoor(door level.Marker) {
	to := game.Destination{Type: door.Properties.Text("to", "village"), Any: true}
	w.AddVolume(door.Volume).OnPlayerEnter(func(p *game.Player, _ ecs.Entity) {
		if p.Moving() {
			return
		}
		p.Move(to, func(err error) {
			if err != nil {
				w.Log().Warn("a door did not open", "error", err)
				told.SendTo(w, "The door is stuck. Step back and try again.", p)
			}
		}, cameFrom.With(w.Type()))
	})
}

// addGate bars the way until somebody brings a key.
func (w *world) addGate(marker level.Marker) {
	gate := w.putAt(marker, "gate", ecs.With(components.Solid{Shape: marker.Volume.Shape}))
	near := gate.AddVolume(circle(r3.Vec{}, 20))
	near.OnPlayerEnter(func(p *game.Player, _ ecs.Entity) {
		if h := w.heroOf(p); h.Items["key"] == 0 {
			h.tell("The gate is locked. The Warden has the key, in the east.")
		}
	})
	gate.Every(100*ms, func() { // a hero may be handed the key as they stand here
		for _, h := range w.heroes {
			if near.Contains(h.Entity()) && h.pay(Items{"key": 1}) {
				told.Send(w, h.Name+" has opened the King's gate.")
				w.Despawn(gate.Entity())
				return
			}
		}
	})
}

func (w *world) addVillager(marker level.Marker) {
	s := w.putAt(marker, marker.Name)
	// Twice the page's reach, since a hero may be walking away as they call.
	near := game.Require(func(c *game.Call) error {
		if distance(w.heroOf(c.Player).at(), marker.Position) > 2*talkReach {
			return refuse("You are too far away.")
		}
		return nil
	})
	switch marker.Name {
	case "elder":
		talk.Handle(s, w.talk, game.Anyone(), near)
	case "smith":
		buy.Handle(s, w.buy, game.Anyone(), near)
	}
}

func (w *world) talk(c *game.Call, _ struct{}) (string, error) {
	h := w.heroOf(c.Player)
	if !h.pay(Items{"crown": 1}) {
		return "The Bone King took our crown down into the crypt, just north of here. Bring it back! The smith can arm you.", nil
	}
	h.Wins++
	h.gain(Items{"coin": min(reward, maxStack-h.Items["coin"])})
	crowned.Send(h, struct{}{})
	told.Send(w, h.Name+" has brought back the crown!")
	return "Our crown! Wear it, " + h.Name + ", and take this purse. But the King never stays dead for long...", nil
}

func (w *world) buy(c *game.Call, item string) error {
	h, price := w.heroOf(c.Player), catalogue[item].Price
	switch {
	case price == nil:
		return refuse("That is not for sale.")
	case !h.Items.fits(Items{item: 1}):
		return refuse("Your bag is full.")
	case !h.pay(price):
		return refuse("You cannot afford that.")
	}
	h.gain(Items{item: 1})
	h.heal(catalogue[item].Hearts)
	return nil
}

// addHen has one stroll about its marker.
func (w *world) addHen(home level.Marker) {
	s := w.putAt(home, "hen")
	var way []r3.Vec
	stroll := w.Attach(s.Entity())
	setOut := func() {
		stroll.Detach()
		stroll = w.Attach(s.Entity(), scripts.Follow{Path: way, Speed: 22, OnArrive: func() { way = nil }})
	}
	if s.Keep("way", &way) && way != nil {
		setOut()
	}
	s.Every(time.Duration(3000+w.Rand().IntN(2000))*ms, func() {
		to := r3.Add(home.Position, along(2*math.Pi*w.Rand().Float64(), 40))
		if path, found := w.grid.Path(s.Transform().Position, to); found {
			way = path
			setOut()
		}
	}).Named("stroll")
}
