package main

import (
	"context"
	"embed"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/level"
	"github.com/umpire/umpire/nav"
)

// The page draws these same files. Lengths in this game are their pixels, and y is down.
//
//go:embed maps/*.tmj maps/*.tsj
var mapFiles embed.FS

// sprite names a picture in web/sprites. The page draws every entity that has one.
var sprite = game.NewProp[string]("sprite")

var schema = game.Schema{
	sprite, name, health, winding, kingLives, bag, deal,
	swing, drink, say, talk, buy, ask, offer, agree, decline,
	swung, hurt, said, told, crowned,
	// `umpire gen` builds these into the page.
	game.Constants{
		"WALKER": walker, "SWING_TIME": swingTime.Seconds(), "SWORD_REACH": swordReach, "TALK_REACH": talkReach,
		"MAX_CHAT": maxChat, "ITEMS": catalogue,
	},
}

var village, crypt = place("village", 24), place("crypt", 6)

// place makes a room type from the map of that name. Players start in the village, and only doors lead elsewhere.
func place(name string, maxPlayers int) game.Type {
	ground := level.MustLoad(mapFiles, "maps/"+name+".tmj")
	grid := nav.Flat(ground, monsterRadius, nav.Cell(8))
	open := func(r *game.Room) *world {
		w := &world{Room: r, ground: ground, grid: grid, placed: map[int]ecs.Entity{}}
		ecs.SetResource(r.World(), w) // for tests to set a scene
		r.Keep("placed", &w.placed)
		r.Keep("offers", &w.offers)
		r.SetKeepOpen(r.Name() != "")
		r.OnJoin(w.addHero)
		// If the room cannot be put away, there is no match to finish, and all that matters is saved.
		r.OnDrain(func(time.Duration) { r.Close("The server is restarting.") })
		return w
	}
	return game.Type{
		Name: name, MaxPlayers: maxPlayers, ServerMade: name != "village", OneSeat: game.GuestPerTab,
		Level: ground, Flat: game.Flat{Unit: 16, YDown: true}, Parenting: true,
		Sight:  game.Sight{Range: sightIn(ground), Shared: true},
		Schema: schema, Saves: []game.AnySave{profile},
		Setup: func(r *game.Room) { open(r).furnish() }, Snapshot: snapshot(open), Persist: 30 * time.Second,
	}
}

// openVillage opens the one that has a name, and so is stored and comes back as it was. Others open while it is full, and are forgotten.
func openVillage(ctx context.Context, server *umpire.Server) error {
	_, err := server.OpenRoom(ctx, game.Destination{Type: "village", Name: "first"})
	return err
}

// A world is what the scripts of one room share.
type world struct {
	*game.Room
	ground *level.Level
	grid   *nav.Grid
	heroes []*hero
	placed map[int]ecs.Entity // what was last put at each marker
	offers uint32             // how many have been made, so that each has a number of its own
}

// put spawns something that the page draws.
func (w *world) put(picture string, at r3.Vec, parts ...ecs.Part) *game.Scope {
	s := w.On(w.Spawn(append(parts, ecs.With(components.Transform{Position: at}))...))
	sprite.Set(s, picture)
	w.hideInFog(s.Entity())
	return s
}

// putAt is put for a marker. In a restored room it returns what is there already, whose scope has ended if it is gone.
func (w *world) putAt(marker level.Marker, picture string, parts ...ecs.Part) *game.Scope {
	if e, was := w.placed[marker.ID]; was && w.Restoring() {
		return w.On(e)
	}
	s := w.put(picture, marker.Position, parts...)
	w.placed[marker.ID] = s.Entity()
	return s
}

// refuse is an error that the player reads.
func refuse(message string) error { return &game.Error{Code: "refused", Message: message} }
