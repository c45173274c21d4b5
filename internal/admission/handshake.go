package admission

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/umpire/umpire/internal/address"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/wire"
	"github.com/umpire/umpire/net"
)

// A caller is a client that has connected, and has no seat yet.
type caller struct {
	socket    *net.Socket
	connected time.Time // before its upgrade was answered
	client    address.Client
	header    http.Header
	host      string // that it asked for
	foreign   bool   // its page is not one that this server allows
	hello     wire.Hello
	namesRoom bool // its hello does, by an id or an invite
	identity  Identity
	guest     guest    // if the identity names no account
	former    []string // the guests that their account was
}

// ServeHTTP takes a client from its upgrade to a seat, a redirect or a refusal.
func (g *Gate) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c := &caller{connected: time.Now(), client: g.Addresses.Client(r), header: r.Header.Clone(), host: r.Host}
	c.foreign = !g.Upgrader.Allows(r)
	if c.foreign && g.Directory.Clustered() {
		// A page of another server in the cluster may be on its way here. Its
		// ticket or resume token will show that, and nothing else will do.
		r = r.Clone(r.Context())
		r.Header.Del("Origin")
	} else if c.foreign { // the upgrade will fail
		g.logOrigin(c)
	}

	// A browser cannot read why an upgrade failed, so only this outer limit refuses before one.
	if err := g.unseated.Take(c.client); err != nil {
		w.Header().Set("Connection", "close")
		http.Error(w, err.Error(), http.StatusTooManyRequests)
		return
	}
	uncount := sync.OnceFunc(func() { g.unseated.Give(c.client) })
	if !g.countSocket() {
		uncount()
		http.Error(w, host.ErrShutdown.Reason, http.StatusServiceUnavailable)
		return
	}
	ended := func() {
		uncount()
		g.sockets.Done()
	}

	crowded := g.handshakes.Take(c.client) // before the client can learn that it is connected
	finish := func() {
		if crowded == nil {
			g.handshakes.Give(c.client)
		}
	}
	socket, err := g.Upgrader.Upgrade(w, r)
	if err != nil {
		g.Log.Debug("refused an upgrade", "address", c.client.Addr, "error", err)
		finish()
		ended()
		return
	}
	c.socket = socket
	socket.AfterEnd(ended)

	err = crowded
	if err == nil {
		err = g.greet(c)
	}
	finish()
	if err != nil {
		g.turnAway(c, err)
		return
	}
	uncount()
}

// greet reads the hello and acts on it. Unless it fails, a room has the socket.
func (g *Gate) greet(c *caller) error {
	if err := g.joins.Take(c.client, time.Now()); err != nil {
		return err
	}
	if err := g.readHello(c); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(g.ctx, g.Limits.Handshake)
	defer cancel()
	if c.hello.Resume != "" {
		return g.resume(ctx, c)
	}
	if c.hello.Move != "" {
		return g.takeOffer(ctx, c)
	}
	if c.hello.Replay != "" || g.Theatre.Local.ID != "" {
		return g.watch(ctx, c)
	}
	return g.join(ctx, c)
}

func (g *Gate) turnAway(c *caller, err error) {
	why, ok := errors.AsType[*host.CloseError](err)
	if !ok {
		g.Log.Error("a join failed", "error", err)
		why = host.Errorf(wire.CloseUnavailable, "joining is not working; try again later")
	}
	mayResume := c.hello.Resume != "" || c.hello.Protocol == 0 // its hello may not have been read
	if why == host.ErrShutdown && mayResume && !g.Rooms.LastPutAway().IsZero() {
		why = host.ErrRestarting
	}
	level := slog.LevelDebug
	if c.identity.User != "" && why.Code != wire.CloseRedirected { // part of what happened to that account
		level = slog.LevelInfo
	}
	g.Log.Log(context.Background(), level, "turned a client away", "address", c.client.Addr, "user", c.identity.User, "code", wire.CloseName(why.Code), "reason", why.Reason)
	if why.Code == wire.CloseIncompatible {
		g.staleHint.Do(func() {
			g.Log.Warn("a page was built for another version; unless a deploy is under way, run `umpire gen` and rebuild the page", "reason", why.Reason)
		})
	}
	code, closed := c.socket.Closed()
	if !closed {
		code = why.Code
	}
	g.Inspector.Closed(code)
	why.Close(c.socket)
}
