package bot

import (
	"fmt"

	"github.com/umpire/umpire/internal/wire"
)

// hello returns the first message of a join or a resume, over a real link or a simulated one.
func (c *Client) hello(o Options, resuming bool) (wire.Hello, error) {
	hello := wire.Hello{
		Protocol: wire.Version, Type: o.Type, Room: o.Room, Invite: o.Invite, Create: o.Create,
		Private: o.Private, Filter: o.Filter, Spectate: o.Spectate, Token: o.Token, Options: o.Options, Progress: c.progress(),
		Rejoin: wire.Rejoin{Only: o.Rejoin}, Fresh: o.Fresh,
	}
	c.onDelay = o.OnDelay
	if !resuming {
		hello.Guest, c.guestKey = o.GuestKey, o.GuestKey
	}
	switch {
	case resuming: // it is built for what it was welcomed with
		w := &c.welcome
		hello.Resume, hello.Type, hello.Schema, hello.Version = w.Resume, w.Type, w.Fingerprint, w.Version
	case o.BuiltFor != nil:
		kind, err := games.Compile(*o.BuiltFor)
		if err != nil {
			return hello, fmt.Errorf("bot.Options.BuiltFor: %w", err)
		}
		hello.Type, hello.Schema, hello.Version = kind.Name, kind.Fingerprint, kind.Version
	}
	return hello, nil
}

// GuestKey returns the secret that makes a later join the same guest, as Options.GuestKey. Only a server with a store gives one.
func (c *Client) GuestKey() string { return c.guestKey }
