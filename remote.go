package umpire

import (
	"context"
	"encoding/base64"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/umpire/umpire/internal/directory"
	"github.com/umpire/umpire/internal/ticket"
	"github.com/umpire/umpire/internal/wire"
)

var errServerGone = &refusal{wire.CloseExpired, "the server that ran your room has gone"}

// resumeElsewhere sends a client to the server that its resume token names. It
// takes the address from the token, so that it works without the directory. A
// forged one misleads only its bearer, who is sent there with nothing secret.
func (s *Server) resumeElsewhere(ctx context.Context, c *caller) error {
	parts := strings.SplitN(c.hello.Resume, ".", 4)
	if len(parts) != 3 {
		return errNoSeat
	}
	address, err := base64.RawURLEncoding.DecodeString(parts[2])
	if err != nil {
		return errNoSeat
	}
	owner := directory.Node{ID: parts[0]}
	if owner.URL, err = socketURL(string(address)); err != nil {
		return errNoSeat
	}
	nodes, complete := s.shared.census(ctx)
	switch i := slices.IndexFunc(nodes, func(n directory.Node) bool { return n.ID == owner.ID }); {
	case i >= 0:
		owner = nodes[i]
	case complete || owner.URL == s.node.URL: // this server has taken its place
		return errServerGone
	}
	return c.redirect(owner, "")
}

// locateElsewhere finds another server's room.
func (s *Server) locateElsewhere(ctx context.Context, id, invite string) (directory.Placement, error) {
	if s.shared.down.Load() {
		return directory.Placement{}, errNoDirectory
	}
	ctx, cancel := context.WithTimeout(ctx, directoryTimeout)
	defer cancel()
	to, err := s.shared.directory.Locate(ctx, id, invite)
	if err == nil {
		return to, nil
	}
	if errors.Is(err, directory.ErrNotFound) {
		if _, complete := s.shared.census(ctx); complete {
			return to, errNoRoom
		}
	}
	return to, errNoDirectory
}

// census lists the nodes, and reports whether one that is missing has really
// gone. It may not have if the directory has just lost its data.
func (p *publisher) census(ctx context.Context) (nodes []directory.Node, complete bool) {
	if p.down.Load() {
		return nil, false
	}
	ctx, cancel := context.WithTimeout(ctx, directoryTimeout)
	defer cancel()
	nodes, err := p.directory.Nodes(ctx)
	s := p.server
	s.mu.Lock()
	defer s.mu.Unlock()
	return nodes, err == nil && p.settled() && slices.ContainsFunc(nodes, func(n directory.Node) bool { return n.ID == s.node.ID })
}

// chargeRedirect counts a seat that may be held elsewhere against the client's
// address. This server never learns whether a redirect was followed, so the
// charge lasts as long as the hold can. Call settle with how the join ended.
func (s *Server) chargeRedirect(c *caller) (settle func(error), err error) {
	addr := c.addr
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.redirects.full(addr) {
		return nil, s.tooMany("joins")
	}
	s.redirects.take(addr)
	refund := func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.redirects.give(addr)
	}
	return func(outcome error) {
		if errors.Is(outcome, errRedirected) {
			time.AfterFunc(ticket.Life, refund)
		} else {
			refund()
		}
	}, nil
}

// Anyone may ask for a listing, which costs a shared directory time for each
// room. So the longer it is, the longer it is used again: maxListed rooms, for 1 s.
const reusePerRoom = time.Second / maxListed

// A roomList is the last listing of one room type.
type roomList struct {
	mu    sync.Mutex
	rooms []directory.Room
	until time.Time
}

// roomsOf returns a type's fullest public rooms on every server. Callers share the slice, and must not change it.
func (s *Server) roomsOf(kind *roomType) []directory.Room {
	asked, last := time.Now(), &kind.last
	last.mu.Lock()
	defer last.mu.Unlock()
	if s.shared == nil || asked.After(last.until) {
		// The directory that ask falls back on cannot fail.
		last.rooms, _ = ask(s.ctx, s, func(ctx context.Context, d directory.Directory) ([]directory.Room, error) {
			return d.Fullest(ctx, kind.Name, kind.fingerprint, maxListed)
		})
		last.until = time.Now().Add(time.Duration(len(last.rooms)) * reusePerRoom)
	}
	return last.rooms
}
