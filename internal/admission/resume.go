package admission

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/umpire/umpire/internal/directory"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/rooms"
	"github.com/umpire/umpire/internal/wire"
)

// errServerGone is for the player, by which a page knows that there is no room to go back to.
var errServerGone = host.Plain(wire.CloseExpired, "the server that ran your room has gone")

// resume gives a client its seat back. If the seat went with a server that a deploy
// has replaced, the client learns that its page is stale, which it can mend by reloading.
func (g *Gate) resume(ctx context.Context, c *caller) error {
	var err error
	if room := rooms.RoomOf(c.hello.Resume); room != "" {
		err = g.resumeKept(ctx, c, room)
	} else {
		err = g.findSeat(ctx, c)
	}
	if !errors.Is(err, host.ErrNoSeat) && !errors.Is(err, errServerGone) {
		return err
	}
	kind, unknown := g.Types.Named(c.hello.Type)
	if unknown == nil && g.buildOf(c, kind.Name) != kind.Build() {
		return g.otherBuild(c, kind.Name)
	}
	return err
}

// findSeat needs no directory when the seat is here.
func (g *Gate) findSeat(ctx context.Context, c *caller) error {
	token, ok := rooms.ParseToken(c.hello.Resume)
	if ok && token.Node != g.node.ID && g.Directory.Clustered() {
		return g.resumeElsewhere(ctx, c, token)
	}
	if node, _, named := strings.Cut(c.hello.Resume, "."); named && node != g.node.ID { // this one has restarted
		return errServerGone
	}
	return g.resumeHere(ctx, c, c.hello.Resume)
}

func (g *Gate) resumeHere(ctx context.Context, c *caller, token string) error {
	return g.Rooms.Resume(ctx, rooms.Return{
		Socket: c.socket, Client: c.client, Connected: c.connected, Token: token, Progress: c.hello.Progress,
		Fits: func(kind *host.Type) error { return g.fits(c, kind.Name, kind.Build()) },
	})
}

// resumeElsewhere sends a client to the server that its token names. It takes the
// address and the build from the token, so that it works without the directory. A
// forged one misleads only its bearer, who is sent there with nothing secret.
func (g *Gate) resumeElsewhere(ctx context.Context, c *caller, token rooms.Token) error {
	url, err := SocketURL(token.URL, "/")
	if err != nil {
		return host.ErrNoSeat
	}
	owner := directory.Node{ID: token.Node, URL: url}
	nodes, complete := g.Directory.Nodes(ctx)
	switch i := slices.IndexFunc(nodes, func(n directory.Node) bool { return n.ID == owner.ID }); {
	case i >= 0:
		owner = nodes[i]
	case complete || owner.URL == g.node.URL: // this server has taken its place
		return errServerGone
	}
	builtFor := func(roomType string) bool { return rooms.BuildTag(g.buildOf(c, roomType)) == token.Build }
	if !slices.ContainsFunc(g.Types.Names(), builtFor) {
		return errOtherVersion
	}
	return c.redirect(owner, "")
}
