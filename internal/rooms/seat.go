package rooms

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"time"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/address"
	"github.com/umpire/umpire/internal/directory"
	"github.com/umpire/umpire/internal/fault"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/runner"
	"github.com/umpire/umpire/internal/saves"
	"github.com/umpire/umpire/internal/wire"
	"github.com/umpire/umpire/net"
)

// longestTickGap is the longest that a healthy room, at the slowest tick rate, keeps a join waiting.
const longestTickGap = 500 * time.Millisecond

// An Arrival is a client that has signed in, and asks for a seat.
type Arrival struct {
	Socket *net.Socket
	Client address.Client
	Guest  bool
	// Lasting says that the user may come again: an account, or a guest who stays.
	Lasting bool
	Filter  map[string]string // that the client asked for
	Mover   *Mover            // nil unless it comes by a move
	Join    host.Join         // the table fills in its Conn, Watcher, Key, Resume, Guest, Address and Pace

	// Banned runs on the room's goroutine just before the join, and its error refuses it.
	// The seat is listed by then, so any later ban finds it through KickUser.
	Banned func() error
	// Ban keeps the player out, as the game asks.
	Ban func(reason string, duration time.Duration)
}

// A seat is a place in a room, from when it is granted until the player has
// gone for good. It outlasts a dropped link.
type seat struct {
	room      *room
	key       string
	user      string
	guest     bool
	client    address.Client // that the player joined from
	spectator bool
	holder    holder
	claims    map[string]any    // for a move; the game has its own copy
	options   map[string]string // for a restart; likewise
	ban       func(reason string, duration time.Duration)

	// Table.mu guards the rest.
	player    ecs.Entity  // names them in the log, as in the inspector; the room's goroutine sets it
	socket    *net.Socket // the newest that the room has welcomed, or nil
	welcomed  bool        // by this room, or before it was put away
	connected bool
	claim     claim
	held      *reservation     // that counts in its place, until the room has welcomed it
	ending    *host.CloseError // why the seat has ended, or nil
}

// Enter seats a client in a room on this server, which it opens first if that is
// the plan. It settles the hold, if there is one. On an error the socket is still the caller's.
func (t *Table) Enter(ctx context.Context, a Arrival, to directory.Placement, hold string) error {
	s, token, err := t.takeSeat(a, to, hold)
	if err != nil {
		return err
	}
	l := newLink(s, a.Socket, a.Client)
	a.Join.Conn, a.Join.Watcher, a.Join.Key, a.Join.Resume = a.Socket, l, s.key, token
	a.Join.Guest = a.Guest
	if !a.Client.Shared {
		a.Join.Address = address.Subscriber(a.Client.Addr)
	}
	if a.Mover != nil {
		a.Join.Conn, a.Join.From = &resumedSocket{Socket: a.Socket, seat: s}, a.Mover.From
	}
	churn := t.churn[s.room.kind.Name]
	a.Join.Pace = host.Pace{
		Wait:   churn.Wait(s.client, time.Now()),
		Unpaid: func(bytes int) { churn.Charge(s.client, bytes, time.Now()) },
	}

	err = s.loadSaves(ctx, &a)
	if err == nil {
		err = s.join(ctx, a, l, to.Planned)
	}
	if err != nil {
		s.room.ledger.Drop(s.key)
		t.mu.Lock()
		defer t.mu.Unlock()
		s.end(host.ErrNoSeat)
	}
	return err
}

func (s *seat) loadSaves(ctx context.Context, a *Arrival) error {
	load := func(ctx context.Context) (why *host.CloseError) {
		a.Join.Saves, why = s.room.ledger.Load(ctx, s.user, s.key)
		return why
	}
	var why *host.CloseError
	if a.Mover == nil {
		why = load(ctx)
	} else { // their old seat may have ended, so a refusal would leave them with no room
		limited, cancel := context.WithDeadline(ctx, a.Mover.held.move.gathered.Add(host.HandOverTime))
		defer cancel()
		why = a.Mover.insist(limited, func() *host.CloseError { return load(limited) })
	}
	switch {
	case why == nil:
		return nil
	case why == saves.ErrClosed || ctx.Err() != nil:
		return s.room.whyAbsent(ctx)
	}
	return why
}

// join has the room take a client, or say why not.
func (s *seat) join(ctx context.Context, a Arrival, l *link, planned bool) (err error) {
	waiting, cancel := context.WithTimeout(ctx, s.room.table.patience(planned))
	defer cancel()
	visited := s.room.runner.Visit(waiting, func(v runner.Visitor) {
		err = a.Banned()
		if err == nil {
			v.Take(runner.Join{Join: a.Join})
		}
	})
	switch {
	case !visited:
		err = s.room.whyAbsent(ctx)
	case err == nil:
		err = l.await()
	}
	return err
}

// patience returns how long a room may keep a visit waiting.
func (t *Table) patience(planned bool) time.Duration {
	patience := t.config.Limits.Handshake
	if !planned { // or else its Setup may be loading a map
		patience /= 4 // which leaves time to try others
	}
	return max(patience, longestTickGap)
}

// whyAbsent explains a visit that did not happen.
func (r *room) whyAbsent(ctx context.Context) error {
	switch why := r.runner.Ending(); {
	case why == host.ErrRestarting:
		return host.ErrShutdown
	case why == host.ErrRoomFailed || why == host.ErrShutdown || why != nil && why.Cause != nil:
		return why
	case why != nil && why.Code == wire.CloseUnavailable: // its saves could not be loaded
		return why
	case why != nil:
		return ErrNoRoom
	case ctx.Err() != nil:
		return host.ErrShutdown
	}
	r.table.mu.Lock()
	defer r.table.mu.Unlock()
	r.markStuck(fault.Snapshot)
	return ErrStuck
}

// takeSeat grants a seat and settles the hold in one step, so that a directory
// never counts the player twice or not at all.
func (t *Table) takeSeat(a Arrival, to directory.Placement, hold string) (s *seat, token string, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	defer t.settle(to.Room.ID, hold)
	held := t.reservationOf(a, to.Room.ID)
	if t.draining && held == nil {
		return nil, "", host.ErrShutdown
	}
	if a.Mover != nil {
		a.Mover.place = nil // it is the seat's now
	} else if err := t.seats.Take(a.Client); err != nil {
		return nil, "", err
	}
	r, err := t.roomFor(a, to, held)
	if err != nil {
		t.seats.Give(a.Client)
		return nil, "", err
	}
	s = &seat{room: r, key: NewID(), user: a.Join.User, guest: a.Guest, client: a.Client, spectator: a.Join.Spectator, ban: a.Ban}
	s.claims = maps.Clone(a.Join.Claims)
	if t.Keeps(r.kind) {
		s.options = maps.Clone(a.Join.Options)
	}
	if held != nil {
		s.key, s.held, held.taker = held.key, held, s
	} else {
		r.count(s.spectator, 1)
	}
	r.seats[s.key], t.users[s.user] = s, append(t.users[s.user], s)
	s.holder = t.newHolder(a)
	s.setConnected(true)
	token = t.tokens.issue(s)
	if a.Mover != nil {
		t.tokens.lend(s, a.Mover.ticket)
	}
	return s, token, nil
}

// roomFor finds or opens the room, if it has a place. It needs t.mu. The room
// checks its lock itself, on its goroutine, where that cannot change.
func (t *Table) roomFor(a Arrival, to directory.Placement, held *reservation) (*room, error) {
	r := t.rooms[to.Room.ID]
	if r == nil {
		return t.openPlanned(to, a.Client, nil)
	}
	if err := r.working(); err != nil {
		return nil, err
	}
	switch l := &r.listing; {
	case held != nil:
	case a.Join.Spectator && l.Spectators >= l.MaxSpectators:
		return nil, host.ErrNoViewing
	case !a.Join.Spectator && l.Players >= l.MaxPlayers:
		return nil, host.ErrFull
	}
	return r, nil
}

// working fails for a room that is ending or stuck. It needs Table.mu.
func (r *room) working() error {
	r.noticeProgress()
	switch {
	case r.runner.Ending() != nil:
		return ErrNoRoom
	case r.progress.stuck:
		return ErrStuck
	}
	return nil
}

// openPlanned needs t.mu.
func (t *Table) openPlanned(to directory.Placement, opener address.Client, params host.Values) (*room, error) {
	switch {
	case !to.Planned || t.closed.Has(to.Room.ID) && (to.Room.Name == "" || !t.Keeps(t.config.Types[to.Room.Type])): // a world keeps its id
		return nil, ErrNoRoom
	case len(t.rooms) >= t.config.Limits.Rooms:
		return nil, ErrNoSpace
	}
	if err := t.opened.Take(opener); err != nil {
		return nil, err
	}
	t.makeSpace(opener)
	return t.open(t.config.Types[to.Room.Type], to.Room, opener, params), nil
}

// count needs Table.mu.
func (r *room) count(spectator bool, change int) {
	if spectator {
		r.listing.Spectators += change
	} else {
		r.listing.Players += change
	}
}

// The methods of a seat need Table.mu.

func (s *seat) setConnected(connected bool) {
	switch {
	case connected == s.connected || s.ending != nil:
		return
	case connected:
		s.room.connected++
	default:
		s.room.connected--
	}
	s.connected = connected
	s.room.review()
}

// end frees the seat. It does nothing the second time.
func (s *seat) end(why *host.CloseError) {
	if s.ending != nil {
		return
	}
	r, t := s.room, s.room.table
	s.ending = why
	if s.welcomed && why != host.ErrRestarting {
		r.table.mu.log(r.log, slog.LevelInfo, "left", "player", s.player.String(), "user", s.user, "code", wire.CloseName(why.Code), "reason", why.Reason)
		if s.guest {
			t.guests.add(s.user, s.client)
		}
	}
	if why.Code == wire.CloseMoved && why.Explains() { // a client's own close has no reason
		t.moved.add(s.key, s.spectator)
	}
	if s.connected {
		r.connected--
	}
	s.socket, s.connected = nil, false

	delete(r.seats, s.key)
	t.users[s.user] = slices.DeleteFunc(t.users[s.user], func(other *seat) bool { return other == s })
	if len(t.users[s.user]) == 0 {
		delete(t.users, s.user)
	}
	s.holder.leave()
	t.tokens.retire(s, why)
	t.seats.Give(s.client)
	if s.held != nil {
		s.returnReservation()
	} else {
		r.count(s.spectator, -1)
	}
	if len(r.seats) == 0 && r.runner.Ending() == nil {
		r.ledger.Checkpoint()
	}
	r.publish()
	r.review()
}
