package umpire

import (
	"context"
	"errors"
	"net/http"
	"net/netip"
	"strings"
	"time"

	"github.com/umpire/umpire/internal/directory"
	"github.com/umpire/umpire/internal/wire"
	"github.com/umpire/umpire/net"
)

// A caller is a client that has connected, and has no seat yet.
type caller struct {
	socket    *net.Socket
	connected time.Time // before its upgrade was answered
	addr      netip.Addr
	header    http.Header
	foreign   bool // its page is not one that this server allows
	hello     wire.Hello
	identity  Identity
}

func (c *caller) subject() string { return banSubject(c.identity.User, c.addr) }

// fits refuses a room that the client did not ask for, or was not built for.
func (c *caller) fits(roomType, fingerprint string) error {
	switch {
	case c.hello.Type != "" && c.hello.Type != roomType:
		return refuse(wire.CloseNotFound, "that room's type is %q, not %q", roomType, c.hello.Type)
	case c.hello.Schema != "" && c.hello.Schema != fingerprint:
		return refuse(wire.CloseIncompatible, "this page was built for another version of the game; reload it")
	}
	return nil
}

// serveSocket takes a client from its upgrade to a seat, a redirect or a refusal.
func (s *Server) serveSocket(w http.ResponseWriter, r *http.Request) {
	c := &caller{connected: time.Now(), addr: s.clientAddress(r), header: r.Header.Clone()}
	if s.shared != nil && !s.upgrader.Allows(r) {
		// A page of another server in the cluster may be on its way here. Its
		// ticket or resume token will show that, and nothing else will do.
		c.foreign, r = true, r.Clone(r.Context())
		r.Header.Del("Origin")
	}

	s.mu.Lock()
	closed, crowded := s.closed, s.handshakes.full(c.addr)
	if !closed {
		s.tasks.Add(1)
		s.handshakes.take(c.addr)
	}
	s.mu.Unlock()
	if closed {
		http.Error(w, errShutdown.reason, http.StatusServiceUnavailable)
		return
	}
	finished := func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.handshakes.give(c.addr)
	}

	var err error
	if c.socket, err = s.upgrader.Upgrade(w, r); err != nil {
		s.log.Debug("refused an upgrade", "address", c.addr, "error", err)
		finished()
		s.tasks.Done()
		return
	}
	c.socket.AfterEnd(s.tasks.Done)
	if crowded {
		err = s.tooMany("connections")
	} else {
		err = s.greet(c)
	}
	finished()
	if err != nil {
		s.turnAway(c, err)
	}
}

func (s *Server) clientAddress(r *http.Request) netip.Addr {
	if len(s.proxies) == 0 && r.Header.Get("X-Forwarded-For") != "" {
		s.warnOnce.Do(func() {
			s.log.Warn("ignoring X-Forwarded-For; if this peer is your proxy, name it in Config.Proxies, or all players share its limits and bans", "peer", r.RemoteAddr)
		})
	}
	return s.proxies.client(r)
}

func (s *Server) turnAway(c *caller, err error) {
	why, ok := errors.AsType[*refusal](err)
	if !ok {
		s.log.Error("a join failed", "error", err)
		why = &refusal{wire.CloseUnavailable, "joining is not working; try again later"}
	}
	s.log.Debug("turned a client away", "address", c.addr, "code", wire.CloseName(why.code), "reason", why.reason)
	code, closed := c.socket.Closed()
	if !closed {
		code = why.code
	}
	s.inspector.Closed(code)
	c.socket.Close(why.code, why.reason)
}

// greet reads the hello and acts on it. Unless it fails, a room has the socket.
func (s *Server) greet(c *caller) error {
	limits := s.config.Limits
	ctx, cancel := context.WithTimeout(s.ctx, limits.Handshake)
	defer cancel()
	message, err := c.socket.ReadFirst(ctx)
	switch {
	case s.ctx.Err() != nil:
		return errShutdown
	case err != nil: // if the socket has ended already, its own code stands
		return refuse(wire.CloseTimeout, "no hello arrived within %v", limits.Handshake)
	}
	if c.hello, err = parseHello(message, limits.StringBytes); err != nil {
		return err
	}

	ctx, cancel = context.WithTimeout(s.ctx, limits.Handshake)
	defer cancel()
	if c.hello.Resume != "" {
		return s.resume(ctx, c)
	}
	return s.join(ctx, c)
}

// resume needs no directory when the seat is here.
func (s *Server) resume(ctx context.Context, c *caller) error {
	owner, _, _ := strings.Cut(c.hello.Resume, ".")
	if owner == s.node.ID || s.shared == nil {
		return s.resumeHere(ctx, c)
	}
	return s.resumeElsewhere(ctx, c)
}

var (
	errNoDirectory = &refusal{wire.CloseUnavailable, "rooms on other servers cannot be reached now; try again later"}
	errRedirected  = &refusal{wire.CloseRedirected, "the room is on another server"}
)

// redirect sends the client on, and returns the close that follows.
func (c *caller) redirect(to directory.Node, ticket string) error {
	c.socket.Send(wire.JSON(wire.KindRedirect, wire.Redirect{URL: to.URL, Ticket: ticket}))
	return errRedirected
}
