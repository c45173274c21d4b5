package rooms

import (
	"log/slog"
	"maps"
	"slices"
	"time"

	"github.com/umpire/umpire/internal/address"
	"github.com/umpire/umpire/internal/directory"
	"github.com/umpire/umpire/internal/fault"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/runner"
	"github.com/umpire/umpire/internal/saves"
	"github.com/umpire/umpire/internal/storage"
	"github.com/umpire/umpire/internal/wire"
	"github.com/umpire/umpire/net"
)

var errEmpty = host.Errorf(wire.CloseRoomClosed, "the room was empty")

// A room is a table's record of one running room.
type room struct {
	table  *Table
	kind   *host.Type
	opener address.Client
	log    *slog.Logger
	runner *runner.Room
	ledger *saves.Ledger // nil unless the type has saves, or the room can be stored
	poller net.Poller    // the room's goroutine owns it
	gone   chan struct{} // closed when the table has forgotten the room
	finish func()        // ends its task then, although a stuck room's goroutine runs on

	record  storage.StoredRoom // zero unless the room can be stored
	restore *host.Restore      // that it is opening from, or nil; once it has started, its goroutine owns it
	running chan struct{}      // closed when a room that can be stored has opened

	// Table.mu guards the rest.
	listing   directory.Room // its map and slice are replaced, never changed
	ready     bool           // Setup has run
	settled   []string       // holds that the directory is yet to be told of
	seats     map[string]*seat
	reserved  []*reservation
	keepOpen  bool
	awaiting  bool // as in host.Status
	connected int  // seats that have a link, or one on its way
	idle      idleness
	expiry    *time.Timer
	expires   time.Time // when the room is to end, or a paused one's seats are; or zero
	progress  progress
}

// idleness says what a room does while nobody is connected to it.
type idleness uint8

const (
	attended idleness = iota // somebody is
	ticking                  // it counts against its opener's Limits.AbandonedRooms
	paused                   // its opener had too many, or it only awaits its players
	restored                 // it stands still too, and never gives way to another room
)

// open starts a room as planned. It needs t.mu, and the opener's quota taken.
func (t *Table) open(kind *host.Type, plan directory.Room, opener address.Client, params host.Values) *room {
	r := t.newRoom(kind, plan)
	r.opener = opener
	t.start(r, params)
	return r
}

// newRoom returns a room that the table does not list yet. Unless it is started, its ledger must be closed.
func (t *Table) newRoom(kind *host.Type, plan directory.Room) *room {
	r := &room{
		table: t, kind: kind, log: t.config.Log.With("type", kind.Name, "room", plan.ID), record: t.recordOf(kind, plan.ID, plan.Invite, plan.Name),
		gone: make(chan struct{}), running: make(chan struct{}), listing: Plan(kind, plan), seats: map[string]*seat{},
	}
	node := t.config.Directory.Node()
	r.listing.Node = node.ID
	r.ledger = t.config.Saves.Ledger(saves.Room{
		Type: kind, Name: plan.Name, Record: r.record, URL: node.URL, Log: r.log, LoadTime: t.config.Limits.Handshake, Yield: r.yield,
	})
	return r
}

// start needs t.mu.
func (t *Table) start(r *room, params host.Values) {
	kind, plan := r.kind, r.listing
	r.finish = t.tasks.begin()
	var stored runner.Keeping
	if t.Keeps(kind) {
		stored = keeping{r}
	}
	var epoch time.Time
	r.runner, epoch = t.config.Launch(runner.Config{
		Type: kind,
		Room: host.Config{
			ID: plan.ID, Invite: plan.Invite, Name: plan.Name, Params: params, Metadata: maps.Clone(plan.Metadata), Private: plan.Private,
			Limits: t.config.Limits.OfRoom(), Log: r.log, Context: t.work, Types: t.config.Types, URL: t.config.Directory.Node().URL,
		},
		Transport: &r.poller, Broker: t.config.Directory.Relay(), Exchange: t.config.Directory.Exchange(), Inspector: t.config.Inspector,
		Record: t.config.Archive.ForRunner(), Go: t.tasks.start, OnStatus: r.describe, Ledger: r.ledger.ForRunner(), Keeping: stored,
	})
	if kind.Prompt {
		r.poller.OnArrival = r.runner.Nudge
	}
	t.rooms[plan.ID], t.invites[plan.Invite] = r, r
	go func() {
		defer func() {
			t.mu.Lock()
			defer t.mu.Unlock()
			r.forget()
		}()
		r.log.Debug("room opened")
		fault.Run(plan.ID, func() { r.runner.Run(epoch) })
	}()
}

// describe takes what the game says of its room.
func (r *room) describe(status host.Status) {
	metadata, listed := maps.Clone(status.Metadata), slices.Clone(status.Listed)
	r.table.mu.Lock()
	defer r.table.mu.Unlock()
	r.ready = true
	r.listing.Locked, r.listing.Private = status.Locked, status.Private
	r.listing.Metadata, r.listing.Listed = metadata, listed
	r.publish()
	if r.keepOpen != status.KeepOpen || r.awaiting != status.Awaiting {
		r.keepOpen, r.awaiting = status.KeepOpen, status.Awaiting
		r.review()
	}
}

// The other methods need Table.mu, but for expire.

func (r *room) forgotten() bool { return r.table.rooms[r.listing.ID] != r }

// publish tells the directory of the room, but not before Setup, which may yet make it private.
// A room with a name is published as private meanwhile, so that it keeps the name however long that takes.
func (r *room) publish() {
	if !r.ready && r.listing.Name == "" || r.forgotten() {
		return
	}
	listing := r.listing
	listing.Locked = listing.Locked || r.table.draining
	listing.Private = listing.Private || r.progress.stuck || !r.ready
	r.table.config.Directory.Put(listing, r.settled)
	r.settled = nil
}

// review decides, after a seat or a link has come or gone, whether the room ticks and when it ends.
func (r *room) review() {
	t := r.table
	if r.forgotten() {
		return
	}
	switch {
	case r.connected > 0:
		r.setIdle(attended)
	case r.awaiting && !r.keepOpen && len(r.seats) == 0:
		r.setIdle(paused)
	case r.idle == restored && len(r.seats) > 0 && !r.keepOpen, r.idle == ticking, r.idle == paused:
	case t.abandoned.Take(r.opener) == nil:
		r.setIdle(ticking)
	default:
		r.setIdle(paused)
	}
	switch {
	case len(r.seats) == 0 && (r.keepOpen || r.awaiting || len(r.reserved) > 0):
		r.expires = time.Time{}
	case len(r.seats) == 0:
		r.expireIn(t.config.EmptyTimeout)
	case r.idle == paused: // its seats' grace is counted in ticks, so it would never end
		r.expireIn(r.kind.ReconnectGrace)
	case r.idle == restored: // a restart may have been slow, and its clients' tries are by now far apart
		r.expireIn(max(r.kind.ReconnectGrace, host.RestoredGrace))
	default:
		r.expires = time.Time{}
	}
}

func (r *room) setIdle(idle idleness) {
	if r.idle == ticking {
		r.table.abandoned.Give(r.opener)
	}
	r.idle = idle
	r.runner.SetPaused(idle == paused || idle == restored)
}

func (r *room) expireIn(d time.Duration) {
	r.expires = time.Now().Add(d)
	if r.expiry == nil {
		r.expiry = time.AfterFunc(d, r.expire)
	} else {
		r.expiry.Reset(d)
	}
}

func (r *room) expire() {
	r.table.mu.Lock()
	defer r.table.mu.Unlock()
	switch {
	case r.expires.IsZero() || time.Now().Before(r.expires): // the timer fired as it was being put off
	case len(r.seats) == 0:
		r.runner.Stop(errEmpty)
	default: // it is paused, and its players' grace is over
		for key := range r.seats {
			r.runner.Submit(runner.Kick{Key: key, Why: host.ErrNoSeat})
		}
	}
}

// forget frees all that the table holds for a room that has ended, or is stuck for good.
func (r *room) forget() {
	t, why := r.table, r.runner.Ending()
	if r.forgotten() {
		return
	}
	r.table.mu.log(r.log, slog.LevelDebug, "room closed", "why", why.Reason)
	r.ledger.Close() // a stuck room cannot, and its last whole tick is there
	delete(t.rooms, r.listing.ID)
	delete(t.invites, r.listing.Invite)
	for _, s := range r.seats {
		s.end(why)
	}
	r.releaseAll(why)
	if r.expiry != nil {
		r.expiry.Stop()
	}
	r.setIdle(attended)
	t.opened.Give(r.opener)
	t.closed.Add(r.listing.ID, time.Now())
	t.config.Directory.Remove(r.listing.ID)
	close(r.gone)
	r.finish()
	if t.draining && len(t.rooms) == 0 {
		close(t.drained)
	}
}
