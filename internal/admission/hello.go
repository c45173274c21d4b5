package admission

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/limits"
	"github.com/umpire/umpire/internal/wire"
)

func (g *Gate) readHello(c *caller) error {
	ctx, cancel := context.WithTimeout(g.ctx, g.Limits.Handshake)
	defer cancel()
	message, err := c.socket.ReadFirst(ctx)
	switch {
	case g.ctx.Err() != nil:
		return host.ErrShutdown
	case err != nil: // if the socket has ended already, its own code stands
		return host.Errorf(wire.CloseTimeout, "no hello arrived within %v", g.Limits.Handshake)
	}
	c.hello, err = parseHello(message, g.Limits)
	c.namesRoom = namesRoom(c.hello, message)
	return err
}

// namesRoom reports whether a hello has a room or an invite. An empty one counts unless it asks for a new
// room: a player who meant to join a friend and typed nothing must not land among strangers.
func namesRoom(hello wire.Hello, message []byte) bool {
	if named := hello.Room != "" || hello.Invite != ""; named || hello.Create {
		return named
	}
	var has struct{ Room, Invite *string }
	return json.Unmarshal(message, &has) == nil && (has.Room != nil || has.Invite != nil)
}

// parseHello reads and checks a client's first message. No reason quotes a token.
func parseHello(message []byte, l limits.Limits) (wire.Hello, error) {
	var hello wire.Hello
	err := json.Unmarshal(message, &hello)
	wrong, mistyped := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case err != nil && (!mistyped || wrong.Field == ""):
		return hello, host.Errorf(wire.CloseProtocol, "the first message must be a hello, as a JSON object")
	case hello.Protocol != wire.Version:
		return hello, host.Errorf(wire.CloseIncompatible, "this server speaks protocol %d, not %d; reload the page", wire.Version, hello.Protocol)
	case mistyped:
		return hello, host.Errorf(wire.CloseProtocol, "the hello's %.64s has the wrong type: expected %s", wrong.Field, wrong.Type)
	case max(len(hello.Type), len(hello.Schema), len(hello.Version), len(hello.Room)) > limits.MaxName:
		return hello, host.Errorf(wire.CloseLimit, "a type, schema, version or room id may have %d bytes", limits.MaxName)
	case len(hello.Invite) > maxInvite:
		return hello, host.Errorf(wire.CloseLimit, "an invite may have %d bytes", maxInvite)
	}
	if err := limits.CheckFilter(hello.Filter); err != nil {
		return hello, err
	}
	if err := l.CheckOptions(hello.Options); err != nil {
		return hello, err
	}
	if own := slices.Index(hello.Rejoin.Types, hello.Type); own >= 0 {
		hello.Rejoin = wire.Rejoin{Only: true, Types: slices.Delete(hello.Rejoin.Types, own, own+1)}
	}
	return hello, nil
}
