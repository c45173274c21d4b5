package inspector

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/umpire/umpire/internal/host"
)

const (
	// censusLife is how long a census answers every page and search before another is taken.
	censusLife = time.Second
	// censusPatience is how long it waits for rooms. The slowest healthy one ticks twice in that time.
	censusPatience = time.Second
)

// A census is the players of every room. It is taken only when asked for, so it costs nothing while no page is open.
type census struct {
	mu    sync.Mutex // held while one is taken, so that those who ask meanwhile share it
	taken time.Time
	rooms []roster // replaced, never changed
}

type roster struct {
	id, kind string
	players  []host.Player
	silent   bool // the room is not ticking
}

// rosters asks all rooms at once, since each answers only between two of its ticks.
func (c *census) rosters(source Source) []roster {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.taken) < censusLife {
		return c.rooms
	}
	ctx, cancel := context.WithTimeout(context.Background(), censusPatience)
	defer cancel()
	listed := source.State().Rooms
	rooms := make([]roster, len(listed))
	var visits sync.WaitGroup
	for i, listing := range listed {
		room := &rooms[i]
		room.id, room.kind = listing.ID, listing.Type
		visits.Go(func() {
			err := source.Visit(ctx, room.id, func(inspected host.Inspected, _ *Probe) { room.players = inspected.Roster() })
			room.silent = err != nil && !errors.Is(err, ErrNoRoom)
		})
	}
	visits.Wait()
	c.rooms, c.taken = rooms, time.Now()
	return rooms
}

// serveSuspicion gives the worst in each room that answered, by its id.
func (in *Inspector) serveSuspicion(w http.ResponseWriter, _ *http.Request) {
	worst := map[string]float32{}
	for _, room := range in.census.rosters(in.source) {
		for _, player := range room.players {
			worst[room.id] = max(worst[room.id], float32(player.Suspicion))
		}
	}
	reply(w, worst)
}

// searchPlayers gives those who match, the most suspicious first.
func (in *Inspector) searchPlayers(w http.ResponseWriter, r *http.Request) {
	type match struct {
		*host.Player
		Room string `json:"room"`
		Type string `json:"type"`
	}
	var found []match
	matches, silent := searchOf(r), 0
	for _, room := range in.census.rosters(in.source) {
		if room.silent {
			silent++
		}
		for i := range room.players {
			if p := &room.players[i]; matches(p.Name, p.User, p.Entity) {
				found = append(found, match{p, room.id, room.kind})
			}
		}
	}
	slices.SortFunc(found, func(a, b match) int {
		return cmp.Or(cmp.Compare(b.Suspicion, a.Suspicion), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Key, b.Key))
	})
	reply(w, object{"players": found[:min(len(found), maxRows)], "found": len(found), "silentRooms": silent})
}
