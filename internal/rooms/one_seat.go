package rooms

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/umpire/umpire/internal/exchange"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/runner"
)

// ErrOtherTab says that a guest's seat is in use, and that their next tab is to be another guest.
var ErrOtherTab = &exchange.Error{Code: "other tab", Message: "the guest is playing in another tab"}

// A holder is what a seat keeps so that its user can find it, or give it up for another.
type holder struct {
	lasting bool
	filter  map[string]string
	via     []string // the last rooms that the user was moved through, oldest first
	since   time.Time
	ended   chan struct{}
	leave   func() // closes ended, and tells the directory
}

func (t *Table) newHolder(a Arrival) holder {
	ended, leave := make(chan struct{}), func() {}
	if a.Lasting {
		leave = t.config.Directory.Attend(a.Join.User)
	}
	var via []string
	if a.Mover != nil {
		via = a.Mover.Via
	}
	return holder{lasting: a.Lasting, filter: a.Filter, via: via, since: time.Now(), ended: ended, leave: func() {
		leave()
		close(ended)
	}}
}

// A Newcomer is a user who wants their one seat, or has got one that other servers may not have known of.
type Newcomer struct {
	User     string
	Moving   string    // the key of the seat that they are moving from, which always yields
	SignedIn bool      // they are a guest who now has an account, so their seat yields too
	Seat     string    // the key of the seat that they have got, or ""
	Since    time.Time // when they got it
}

// sole reports whether the seat is its user's one seat.
func (s *seat) sole() bool { return s.holder.lasting && s.room.kind.OneSeat != host.ManySeats }

// keeps reports whether the seat wins against a newer one. It needs Table.mu.
func (s *seat) keeps() bool { return s.room.kind.OneSeat.Keeps(s.guest, s.connected) }

// precedes orders two seats in the same way on every server, whatever their clocks say.
func (s *seat) precedes(n Newcomer) bool {
	return n.Seat == "" || cmp.Or(s.holder.since.Round(0).Compare(n.Since), cmp.Compare(s.key, n.Seat)) < 0
}

// Yield ends the user's one seat, if that is on this server, and waits until they have left its room.
// It fails with host.ErrPlaying or ErrOtherTab if the seat wins, or with ErrStuck if ctx ends first.
func (t *Table) Yield(ctx context.Context, n Newcomer) error {
	t.mu.Lock()
	rivals := slices.DeleteFunc(slices.Clone(t.users[n.User]), func(s *seat) bool { return !s.sole() || !s.precedes(n) })
	kept := slices.IndexFunc(rivals, func(s *seat) bool { return s.key != n.Moving && !n.SignedIn && s.keeps() })
	t.mu.Unlock()
	switch {
	case kept < 0:
	case rivals[kept].room.kind.OneSeat == host.GuestPerTab:
		return ErrOtherTab
	default:
		return host.ErrPlaying
	}
	for _, s := range rivals {
		why := host.ErrReplaced
		if s.key == n.Moving {
			why = host.ErrMoved
		}
		if err := s.evict(ctx, why); err != nil {
			return err
		}
	}
	return nil
}

// yield is saves.Room.Yield, for a seat that the newcomer's claim did not reach.
func (r *room) yield(key string) (kept bool) {
	r.table.mu.Lock()
	defer r.table.mu.Unlock()
	s := r.seats[key]
	if s == nil {
		return false
	}
	if !s.keeps() {
		r.runner.Submit(runner.Kick{Key: key, Why: host.ErrReplaced})
	}
	return s.keeps()
}

// EndSeat ends a user's seat that has a key, or with "" all of them, whatever the room's type says. It waits as Yield does.
func (t *Table) EndSeat(ctx context.Context, user, key string, why *host.CloseError) error {
	t.mu.Lock()
	seats := slices.DeleteFunc(slices.Clone(t.users[user]), func(s *seat) bool { return key != "" && s.key != key })
	t.mu.Unlock()
	for _, s := range seats {
		if err := s.evict(ctx, why); err != nil {
			return err
		}
	}
	return nil
}

func (s *seat) evict(ctx context.Context, why *host.CloseError) error {
	s.room.runner.Submit(runner.Kick{Key: s.key, Why: why})
	select {
	case <-s.holder.ended:
		return nil
	case <-ctx.Done():
		return ErrStuck
	}
}

// HasSoleSeat reports whether a user's one seat is on this server.
func (t *Table) HasSoleSeat(user string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.ContainsFunc(t.users[user], (*seat).sole)
}

// SoleSeats returns the seats that are each their user's one seat.
func (t *Table) SoleSeats() (seats []Newcomer) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for user, held := range t.users {
		for _, s := range held {
			if s.sole() && s.welcomed {
				seats = append(seats, Newcomer{User: user, Seat: s.key, Since: s.holder.since})
			}
		}
	}
	return seats
}

// Hopeless returns why a room would refuse a new seat of a user even after their old one had
// ended, so that they do not lose that for nothing. A nil promises no seat.
func (t *Table) Hopeless(room, user string, spectator bool) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	r := t.rooms[room]
	if r != nil && r.reservedFor(user, spectator) != nil {
		return nil
	}
	if t.draining {
		return host.ErrShutdown
	}
	if r == nil {
		return nil
	}
	l := r.listing
	freed := slices.ContainsFunc(t.users[user], func(s *seat) bool { return s.room == r && s.spectator == spectator })
	switch {
	case spectator && l.Spectators >= l.MaxSpectators && !freed:
		return host.ErrNoViewing
	case !spectator && l.Players >= l.MaxPlayers && !freed:
		return host.ErrFull
	case !spectator && l.Locked:
		return host.ErrLocked
	}
	return nil
}
