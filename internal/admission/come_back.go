package admission

import (
	"context"
	"crypto/rand"
	"sync"
	"time"

	"github.com/umpire/umpire/internal/exchange"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/rooms"
	"github.com/umpire/umpire/internal/wire"
)

// askTime is how long another server has to answer about a user's seats. One that has died is listed for a few seconds more.
const askTime = 1500 * time.Millisecond

const lookForSeat = exchange.Method[rooms.Wish, rooms.Finding]("seats.look")

var errNothingToRejoin = host.Errorf(wire.CloseNotFound, "you have no seat to come back to")

// wish describes the join, which is for a room of a type and build, or for the one with an id.
func (g *Gate) wish(c *caller, roomType, build, room string) rooms.Wish {
	h := &c.hello
	return rooms.Wish{
		User: c.user(), Type: roomType, Build: build, Room: room, Filter: h.Filter, Sole: g.oneSeat(roomType),
		Spectator: h.Spectate, Fresh: !h.Rejoin.Only && (h.Fresh || !c.namesRoom && (h.Create || h.Private)), Rejoin: h.Rejoin.Only,
	}
}

// comeBack gives a client the seat that its account has, on any server, if the join could have led
// there. A full or locked room is no bar. Unless it reports done, the client needs a new seat.
func (g *Gate) comeBack(ctx context.Context, c *caller, w rooms.Wish) (done bool, err error) {
	found, complete, err := g.lookAsTab(ctx, c, w)
	if err != nil {
		return true, err
	}
	w.User = c.user()
	if found.Room != "" && (!found.Shared || w.Rejoin) {
		w.Room = found.Room
		if _, here := g.Rooms.Find(w.Room, ""); here {
			if g.Rooms.ComeBack(ctx, w, c.socket, c.client) == nil {
				return true, nil
			}
		} else if to, err := g.Directory.Locate(ctx, w.Room, ""); err == nil {
			return true, c.redirect(to.Node, g.ticketFor(c, route{to: to, hold: rand.Text(), back: true}))
		}
	}
	switch {
	case found.Kept && found.Room == "" && (found.Shared || !w.Rejoin):
		return true, host.ErrPlaying
	case !w.Rejoin:
		return false, nil
	case !complete:
		return true, errNoDirectory
	}
	return true, errNothingToRejoin
}

// arriveBack is comeBack for a client that another server has sent to its seat, which may have gone since.
// Unless it reports done, the client is to have a new seat in that room.
func (g *Gate) arriveBack(ctx context.Context, c *caller, kind *host.Type, room string) (done bool, err error) {
	switch {
	case g.Rooms.ComeBack(ctx, g.wish(c, kind.Name, kind.Build(), room), c.socket, c.client) == nil:
		return true, nil
	case c.hello.Rejoin.Only:
		return true, errNothingToRejoin
	case c.namesRoom:
		return false, nil
	}
	return true, g.match(ctx, c, &search{kind: kind, build: kind.Build(), redirected: true})
}

// lookAsTab is look, and makes a guest the first one that their key stands for who is not playing in another tab.
func (g *Gate) lookAsTab(ctx context.Context, c *caller, w rooms.Wish) (found rooms.Finding, complete bool, err error) {
	if c.guest.issued { // nobody has been this guest
		return found, true, nil
	}
	for {
		w.User = c.user()
		found, complete = g.look(ctx, w)
		if !found.OtherTab {
			return found, complete, nil
		}
		if err := g.nextTab(ctx, c); err != nil {
			return found, complete, err
		}
	}
}

// look asks each server that the user is on, and reports whether all of them could be heard.
func (g *Gate) look(ctx context.Context, w rooms.Wish) (found rooms.Finding, complete bool) {
	if w.User == "" {
		return found, true
	}
	g.Rooms.RecallSeats(ctx, w.User)
	nodes, complete := g.Directory.Elsewhere(ctx, w.User)
	ctx, cancel := context.WithTimeout(ctx, askTime)
	defer cancel()
	var (
		asking sync.WaitGroup
		mu     sync.Mutex
	)
	for _, node := range append(nodes[w.User], g.node.ID) {
		asking.Go(func() {
			there, err := lookForSeat.Ask(ctx, g.Directory.Exchange(), node, w)
			mu.Lock()
			defer mu.Unlock()
			found, complete = found.Add(there), complete && err == nil
		})
	}
	asking.Wait()
	return found, complete
}
