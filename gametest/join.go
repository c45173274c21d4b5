package gametest

import (
	"encoding/json"
	"fmt"

	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/runner"
	"github.com/umpire/umpire/internal/wire"
)

// Join adds a client, and steps until it has its first full state or is
// refused. The first is the one that the room was made for, and the rest come as if by invite.
func (r *Room) Join(options ...JoinOption) *Client {
	r.t.Helper()
	key := fmt.Sprintf("guest-%d", len(r.clients)+1)
	c := r.newClient(r.seed, host.Join{Key: key, User: key, Opener: len(r.clients) == 0}, options)
	c.kind, c.connect = r.kind, func() {
		r.t.Helper()
		r.connect(c)
	}
	c.connect()
	if c.Joined() {
		c.Player = r.Game.Player(c.Me().ID())
	}
	return c
}

func (r *Room) connect(c *Client) {
	r.t.Helper()
	r.dial(c)
	r.Until(joinLimit, func() bool {
		if s, why := c.join.Conn.(*socket), r.runner.Ending(); why != nil && !s.answered {
			s.Refused(why)
		}
		return c.Joined() || c.Err != nil
	})
}

func (r *Room) dial(c *Client) {
	s := newSocket(r, c)
	c.pipe, c.Err = s.line, nil
	c.join.Conn, c.join.Watcher = s, s
	why := r.checkHello(c.join.Options)
	if why == nil {
		why = r.loadSaves(&c.join)
	}
	if why != nil {
		s.Refused(why)
	} else {
		r.runner.Submit(runner.Join{Join: c.join})
	}
}

// checkHello holds a client's options to what a server lets a hello have.
func (r *Room) checkHello(options map[string]string) *host.CloseError {
	l := r.limits
	if hello, _ := json.Marshal(wire.Hello{Options: options}); len(hello) > l.MessageBytes { // plain data, which cannot fail
		return host.Errorf(wire.CloseTooBig, "message over the limit of %d bytes", l.MessageBytes)
	}
	return l.CheckOptions(options)
}
