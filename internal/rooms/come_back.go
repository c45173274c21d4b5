package rooms

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/umpire/umpire/internal/address"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/runner"
	"github.com/umpire/umpire/net"
)

const (
	// linkLag is how much longer than two ticks a server may take to notice that a link has closed.
	linkLag = 20 * time.Millisecond
	// leaveTime bounds the wait for a room to act on that.
	leaveTime = 2 * time.Second
)

// A Wish is what a user's join asks for, to be compared with the seats that they have.
type Wish struct {
	User        string
	Type, Build string
	Room        string // an id, or "" for any
	Filter      map[string]string
	Spectator   bool
	Sole        bool // the type allows one seat
	Fresh       bool // no seat will do
	Rejoin      bool // nothing but a seat of theirs will do

	// Among takes the place of Type, Build, Room and Filter: a seat of any of these types will do.
	Among []string
	From  string // with Among, a room that they must have been moved from, or ""
}

// A Finding is what a server has for a Wish.
type Finding struct {
	Room  string    // where there is a seat to take back, or ""
	Since time.Time // when that seat was first taken
	// Shared says that a seat which fits is in use, and stays so. Several clients then
	// play as this user, and a seat that has lost its link is not known to be this client's.
	Shared bool
	// Kept says that the user's one seat is here, and would win against a newer one.
	Kept bool
	// OtherTab says that it is a guest's, whose next tab is to be another guest.
	OtherTab bool
}

// Add combines the findings of two servers. The newest seat is the one to take back.
func (f Finding) Add(other Finding) Finding {
	if other.Room != "" && (f.Room == "" || other.Since.After(f.Since)) {
		f.Room, f.Since = other.Room, other.Since
	}
	f.Shared, f.Kept, f.OtherTab = f.Shared || other.Shared, f.Kept || other.Kept, f.OtherTab || other.OtherTab
	return f
}

// fits reports whether the wish could have led to the seat. It needs Table.mu.
func (s *seat) fits(w Wish) bool {
	l := &s.room.listing
	switch {
	case w.Fresh || !s.holder.lasting || s.spectator != w.Spectator:
		return false
	case w.Among != nil:
		return slices.Contains(w.Among, l.Type) && (w.From == "" || w.From != l.ID && slices.Contains(s.holder.via, w.From))
	case l.Type != w.Type || l.Build != w.Build:
		return false
	case w.Room != "":
		return w.Room == l.ID
	}
	for key, want := range w.Filter {
		if have, ok := l.Metadata[key]; !ok || have != want {
			return maps.Equal(w.Filter, s.holder.filter) // the game may have changed the metadata since
		}
	}
	return true
}

// gives reports whether the seat goes to a client that wishes for it. It needs Table.mu.
func (s *seat) gives(w Wish) bool {
	return s.fits(w) && s.welcomed && (!s.connected || !s.keeps() && (s.sole() || w.Rejoin))
}

// Look compares a wish with the user's seats on this server.
func (t *Table) Look(ctx context.Context, w Wish) (found Finding) {
	t.awaitLinks(ctx, w)
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, s := range t.users[w.User] {
		kept := w.Sole && s.sole() && s.keeps() && s.welcomed // its room may yet refuse any other
		one := Finding{Kept: kept, OtherTab: kept && s.room.kind.OneSeat == host.GuestPerTab}
		if s.gives(w) {
			one.Room, one.Since = s.room.listing.ID, s.holder.since
		} else {
			one.Shared = s.fits(w)
		}
		found = found.Add(one)
	}
	return found
}

// awaitLinks lets rooms notice the links that a user closed just before joining again.
// Otherwise a page that leaves one room for the next would be taken for a second tab.
func (t *Table) awaitLinks(ctx context.Context, w Wish) {
	ctx, cancel := context.WithTimeout(ctx, leaveTime)
	defer cancel()
	for first := true; ctx.Err() == nil; first = false {
		var tick time.Duration
		t.mu.Lock()
		for _, s := range t.users[w.User] {
			matters := s.fits(w) || w.Sole && s.sole()
			if !matters || !s.connected || s.socket == nil {
				continue
			}
			if _, closed := s.socket.Closed(); closed || first {
				tick = max(tick, time.Second/time.Duration(s.room.kind.TickRate))
			}
		}
		t.mu.Unlock()
		if tick == 0 {
			return
		}
		select {
		case <-time.After(2*tick + linkLag):
		case <-ctx.Done():
		}
	}
}

// ComeBack hands a new link to the user's seat in the wish's room, as a resume does but with no
// token. The seat's tokens then say that it was replaced. On an error the socket is still the caller's.
func (t *Table) ComeBack(ctx context.Context, w Wish, socket *net.Socket, client address.Client) error {
	t.mu.Lock()
	var s *seat
	for _, other := range slices.Backward(t.users[w.User]) {
		if other.gives(w) && (s == nil || s.connected && !other.connected) {
			s = other
		}
	}
	t.mu.Unlock()
	if s == nil {
		return host.ErrNoSeat
	}

	l, taken := newLink(s, socket, client), false
	waiting, cancel := context.WithTimeout(ctx, max(t.config.Limits.Handshake/4, longestTickGap))
	defer cancel()
	s.room.runner.Visit(waiting, func(v runner.Visitor) {
		var token string
		token, taken = s.takeOver(w)
		if taken {
			v.Take(runner.Join{Join: host.Join{Conn: socket, Watcher: l, Key: s.key, Resuming: true, Resume: token, Spectator: s.spectator}})
		}
	})
	if !taken {
		return host.ErrNoSeat
	}
	return l.await()
}

// takeOver looks again, on the room's goroutine, where neither a resume nor another join can come between.
func (s *seat) takeOver(w Wish) (token string, taken bool) {
	t := s.room.table
	t.mu.Lock()
	defer t.mu.Unlock()
	if s.ending != nil || !s.gives(w) {
		return "", false
	}
	t.tokens.retire(s, host.ErrReplaced)
	s.setConnected(true)
	return t.tokens.issue(s), true
}

// AwaitsAnyone reports whether some seat is kept for a user who could come back with no token, or is reserved.
func (t *Table) AwaitsAnyone() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, r := range t.rooms {
		if len(r.reserved) > 0 {
			return true
		}
	}
	for _, seats := range t.users {
		if slices.ContainsFunc(seats, func(s *seat) bool { return s.holder.lasting && !s.connected }) {
			return true
		}
	}
	return false
}
