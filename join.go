package umpire

import (
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/umpire/umpire/internal/directory"
	"github.com/umpire/umpire/internal/ticket"
	"github.com/umpire/umpire/internal/wire"
)

// maxTries is how many rooms matchmaking tries, when they fill, lock or end as the client arrives.
const maxTries = 16

// join finds a new client a seat, here or on another server.
func (s *Server) join(ctx context.Context, c *caller) error {
	pass, err := s.redeem(c)
	if err != nil {
		return err
	}
	if err := s.signIn(ctx, c, pass); err != nil {
		if pass != nil {
			s.mu.Lock()
			s.touch(pass.Room, pass.ID)
			s.mu.Unlock()
		}
		return err
	}

	named := c.hello.Room != "" || c.hello.Invite != ""
	switch {
	case pass != nil:
		err := s.enter(c, placementOf(pass), pass.ID)
		if named || !worthAnotherRoom(err) {
			return err
		}
		return s.matchmake(ctx, c, pass.Room)
	case named:
		return s.joinNamed(ctx, c)
	}
	return s.matchmake(ctx, c)
}

// signIn settles who the client is, and refuses one that is banned.
func (s *Server) signIn(ctx context.Context, c *caller, pass *ticket.Ticket) (err error) {
	if pass != nil {
		if err := c.fits(pass.Type, s.node.Types[pass.Type]); err != nil {
			return err
		}
		c.hello.Type, c.hello.Spectate = pass.Type, pass.Spectator
	}
	if s.shared == nil && !s.ready() {
		return errShutdown
	}
	if pass != nil {
		if known, ok := ticket.Unseal(s.node.Key, pass.Identity); ok {
			c.identity = Identity(known)
			return s.checkBan(ctx, c.subject())
		}
	}
	login := Login{Token: c.hello.Token, Type: c.hello.Type, Address: c.addr, Header: c.header}
	if only, err := s.typeNamed(login.Type); err == nil {
		login.Type = only.Name
	}
	if c.identity, err = s.identify(ctx, login); err != nil {
		return err
	}
	return s.checkBan(ctx, c.subject())
}

// redeem checks and spends the client's ticket, if it has one.
func (s *Server) redeem(c *caller) (*ticket.Ticket, error) {
	origin := c.header.Get("Origin")
	errOrigin := refuse(wire.CloseUnauthorized, "pages at %.80q may not connect to this server", origin)
	if c.hello.Ticket == "" {
		if c.foreign {
			return nil, errOrigin
		}
		return nil, nil
	}
	now := time.Now()
	pass, err := ticket.Verify(s.node.Key, c.hello.Ticket, now)
	if err != nil {
		return nil, &refusal{wire.CloseExpired, err.Error()}
	}
	if c.foreign && origin != pass.Origin {
		return nil, errOrigin
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.spent.has(pass.ID) {
		return nil, refuse(wire.CloseExpired, "the ticket has been used")
	}
	s.spent.add(pass.ID, pass.Expires)
	return &pass, nil
}

func placementOf(pass *ticket.Ticket) directory.Placement {
	to := directory.Placement{Room: directory.Room{ID: pass.Room, Type: pass.Type}}
	if plan := pass.Plan; plan != nil {
		to.Planned, to.Room.Invite, to.Room.Private, to.Room.Metadata = true, plan.Invite, plan.Private, plan.Metadata
	}
	return to
}

// send seats the client if the room is here, and otherwise redirects it.
func (s *Server) send(c *caller, to directory.Placement, hold string) error {
	if to.Node.ID == s.node.ID {
		return s.enter(c, to, hold)
	}
	pass := ticket.Ticket{
		ID: hold, Expires: time.Now().Add(ticket.Life), Origin: c.header.Get("Origin"),
		Room: to.Room.ID, Type: to.Room.Type, Spectator: c.hello.Spectate,
	}
	if to.Planned {
		pass.Plan = &ticket.Plan{Invite: to.Room.Invite, Private: to.Room.Private, Metadata: to.Room.Metadata}
	}
	if s.config.Auth != nil {
		pass.Identity = ticket.Identity(c.identity).Seal(to.Node.Key)
	}
	return c.redirect(to.Node, pass.Sign(to.Node.Key))
}

// joinNamed joins the one room that an id or an invite code names.
func (s *Server) joinNamed(ctx context.Context, c *caller) error {
	id, invite := strings.ToLower(strings.TrimSpace(c.hello.Room)), ""
	if c.hello.Room == "" {
		invite = cleanInvite(c.hello.Invite)
	}
	to, err := s.locate(ctx, id, invite)
	if err != nil {
		return err
	}
	if err := c.fits(to.Room.Type, to.Room.Fingerprint); err != nil {
		return err
	}
	// A client that does not say what it was built for is taken to match the server that it came to.
	if c.hello.Schema == "" && s.node.Types[to.Room.Type] != to.Room.Fingerprint {
		return refuse(wire.CloseIncompatible, "that room runs another version of the game")
	}
	return s.send(c, to, rand.Text())
}

func (s *Server) locate(ctx context.Context, id, invite string) (directory.Placement, error) {
	s.mu.Lock()
	r := s.rooms[id]
	if r == nil {
		r = s.invites[invite]
	}
	if r != nil {
		defer s.mu.Unlock()
		return directory.Placement{Node: s.node, Room: r.listing}, nil
	}
	s.mu.Unlock()

	if s.shared == nil {
		return directory.Placement{}, errNoRoom
	}
	return s.locateElsewhere(ctx, id, invite)
}

// matchmake joins the fullest room that suits the client, or a new one.
func (s *Server) matchmake(ctx context.Context, c *caller, avoid ...string) (err error) {
	kind, err := s.typeNamed(c.hello.Type)
	if err != nil {
		return err
	}
	if err := c.fits(kind.Name, kind.fingerprint); err != nil {
		return err
	}
	if c.hello.Spectate && kind.MaxSpectators <= 0 {
		return refuse(wire.CloseFull, "rooms of this type take no spectators")
	}
	if s.shared != nil {
		settle, crowded := s.chargeRedirect(c)
		if crowded != nil {
			return crowded
		}
		defer func() { settle(err) }()
	}
	for range maxTries {
		request := directory.Request{
			Room: kind.listing(directory.Room{ID: newID(), Invite: newInvite(), Private: c.hello.Private, Metadata: c.hello.Filter}),
			// A client that asks for privacy must never land in a public room.
			Create:    c.hello.Create || c.hello.Private,
			Spectator: c.hello.Spectate, Avoid: avoid, Hold: rand.Text(), HoldFor: ticket.Life,
		}
		to, err := ask(ctx, s, func(ctx context.Context, d directory.Directory) (directory.Placement, error) {
			return d.Reserve(ctx, request)
		})
		switch {
		case errors.Is(err, directory.ErrNotFound):
			return refuse(wire.CloseNotFound, "there is no room to watch")
		case err != nil && !s.ready():
			return errShutdown
		case err != nil:
			return errNoSpace
		}
		if err := s.send(c, to, request.Hold); !worthAnotherRoom(err) || ctx.Err() != nil {
			return err
		}
		avoid = append(avoid, to.Room.ID)
	}
	if !s.ready() {
		return errShutdown
	}
	return refuse(wire.CloseUnavailable, "no room had a seat; try again")
}

// worthAnotherRoom reports whether a refusal was about the room rather than the client.
func worthAnotherRoom(err error) bool {
	why, ok := errors.AsType[*refusal](err)
	return ok && (why.code == wire.CloseFull || slices.Contains([]*refusal{errLocked, errNoRoom, errNoSpace, errStuck, errShutdown}, why))
}

// recent remembers ids until no ticket that names them can still be good.
type recent struct {
	until map[string]time.Time
	swept int // how many the last sweep left
}

func (r *recent) has(id string) bool { return time.Now().Before(r.until[id]) }

// add remembers an id for two tickets' lives after the time, which allows for other servers' clocks.
func (r *recent) add(id string, after time.Time) {
	if r.until == nil {
		r.until = map[string]time.Time{}
	}
	r.until[id] = after.Add(2 * ticket.Life)
	if len(r.until) > 2*r.swept {
		now := time.Now()
		maps.DeleteFunc(r.until, func(_ string, until time.Time) bool { return until.Before(now) })
		r.swept = len(r.until)
	}
}
