package gametest

import (
	"slices"
	"time"

	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/snapshot"
	"github.com/umpire/umpire/internal/wire"
)

const (
	// settleTime is how long a restart waits for the room to finish what is under way.
	settleTime = 2 * time.Second
	// returnTime is how long it then waits for clients. One that takes longer still resumes by itself.
	returnTime = 5 * time.Second
)

// FromSnapshot opens the room from what [Room.Snapshot] returned, as a stored world comes back: its players are gone.
func FromSnapshot(data []byte) Option { return func(s *settings) { s.snapshot = data } }

// Snapshot returns the room as a server would store it. A test can keep that in a file, and check that later builds open it.
func (r *Room) Snapshot() []byte {
	r.t.Helper()
	data, err := games.Controls(r.Game).Snapshot(true)
	if err != nil {
		r.t.Fatalf("%v", err)
	}
	return data
}

// Restart puts the room away and brings it back, as a server's restart does, and steps until the clients that
// were connected have resumed. Game and each client's Player are then new: what a test kept of the old room is stale.
func (r *Room) Restart() {
	r.t.Helper()
	r.RestartAs(r.rules)
}

// RestartAs is Restart into another build of the type, at the same TickRate. If that has another Schema, the clients start afresh in their seats.
func (r *Room) RestartAs(kind game.Type) {
	r.t.Helper()
	if restore := r.putAway(); restore != nil {
		r.bringBack(kind, restore)
		r.awaitClients()
	}
}

// putAway lets the room settle, and takes its snapshot. It returns nil if the room has ended.
func (r *Room) putAway() *host.Restore {
	r.t.Helper()
	controls := games.Controls(r.Game)
	controls.Pause()
	r.Step()
	for end := r.now() + settleTime; controls.Busy() != "" && r.now() < end && r.runner.Ending() == nil; {
		controls.Pause() // for those who have joined meanwhile
		r.Step()
	}
	if r.runner.Ending() != nil {
		return nil
	}
	restore := &host.Restore{Data: r.Snapshot(), Seats: map[string]host.RestoredSeat{}}
	for _, c := range r.clients {
		c.returning = c.Err == nil && c.ending == nil
	}
	return restore
}

func (r *Room) bringBack(kind game.Type, restore *host.Restore) {
	r.t.Helper()
	games.Controls(r.Game).Abandon(host.ErrRestarting)
	r.runner.Close(host.ErrRestarting)
	r.writeSaves()

	rate := r.kind.TickRate
	r.compile(kind)
	summary, err := snapshot.Describe(restore.Data)
	if err != nil || r.kind.TickRate != rate {
		r.t.Fatalf("the room cannot restart, from %d to %d ticks a second: %v", rate, r.kind.TickRate, err)
	}
	r.openLedger(r.chosen.name, r.chosen.log)
	for _, seat := range summary.Seats {
		c := r.clients[slices.IndexFunc(r.clients, func(c *Client) bool { return c.join.Key == seat.Key })]
		saves, why := r.ledger.Load(r.ctx, seat.User, seat.Key)
		if why != nil {
			r.t.Fatalf("the saves of %s could not be loaded after the restart: %v", seat.User, why)
		}
		restore.Seats[seat.Key] = host.RestoredSeat{Watcher: c.join.Watcher, Saves: saves}
	}
	r.launch(restore)
	for _, c := range r.clients {
		c.kind = r.kind
		if c.Player != nil && !c.Player.Left() {
			c.Player = r.Game.Player(c.Player.Entity())
		}
	}
}

// redial has the clients that a restart cut off resume, once they have read to the end of their old link.
func (r *Room) redial() {
	for _, c := range r.clients {
		if c.returning && c.Err != nil {
			c.returning = false
			if c.Err.Code == wire.CloseName(host.ErrRestarting.Code) {
				c.join.Resuming, c.join.Progress = true, c.controls.Progress()
				r.dial(c)
			}
		}
	}
}

func (r *Room) awaitClients() {
	r.t.Helper()
	away := func(c *Client) bool { return !c.Paused && (c.returning || c.Err == nil && !c.Joined()) }
	for end := r.now() + returnTime; slices.ContainsFunc(r.clients, away) && r.now() < end; {
		r.frame()
	}
	r.catchUp()
}
