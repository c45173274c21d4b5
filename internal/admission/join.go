package admission

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"

	"github.com/umpire/umpire/internal/directory"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/rooms"
	"github.com/umpire/umpire/internal/stepcode"
	"github.com/umpire/umpire/internal/ticket"
	"github.com/umpire/umpire/internal/wire"
)

var (
	errOtherVersion = host.Errorf(wire.CloseIncompatible, "this page was built for another version of the game; reload it")
	errOtherSteps   = host.Errorf(wire.CloseIncompatible, "this page's steps are not the server's code; reload it, or run `umpire gen` and build again")
	errNoDirectory  = host.Errorf(wire.CloseUnavailable, "rooms on other servers cannot be reached now; try again later")
)

// join finds a new client a seat, here or on another server. Each way in settles
// the room's type before it signs the client in, so that Auth always learns the real one.
func (g *Gate) join(ctx context.Context, c *caller) error {
	switch {
	case c.hello.Ticket != "":
		return g.joinWithTicket(ctx, c)
	case c.foreign:
		return g.refuseOrigin(c)
	case g.Directory.Clustered() || g.Rooms.Ready():
		return g.joinAsked(ctx, c)
	}
	// A lone server that drains only gives seats back. It spends no token on Auth unless it may have one to give.
	if (c.hello.Rejoin.Only || g.Rooms.AwaitsAnyone()) && g.joinAsked(ctx, c) == nil {
		return nil
	}
	return host.ErrShutdown
}

func (g *Gate) joinAsked(ctx context.Context, c *caller) error {
	if c.namesRoom {
		return g.joinNamed(ctx, c)
	}
	return g.joinAny(ctx, c)
}

func (g *Gate) refuseOrigin(c *caller) error {
	g.logOrigin(c)
	return host.Errorf(wire.CloseUnauthorized, "pages at %.80q may not connect to this server", c.header.Get("Origin"))
}

// joinAny joins whichever room of a type suits the client.
func (g *Gate) joinAny(ctx context.Context, c *caller) error {
	kind, err := g.Types.Named(c.hello.Type)
	if err != nil {
		return err
	}
	build := g.buildOf(c, kind.Name)
	if build != kind.Build() && !g.runsElsewhere(ctx, kind.Name, build) {
		return g.otherBuild(c, kind.Name)
	}
	if err := g.signIn(ctx, c, kind.Name, build, nil); err != nil {
		return err
	}
	if err := g.offerSeat(ctx, c, ""); err != nil {
		return err
	}
	if done, err := g.comeBack(ctx, c, g.wish(c, kind.Name, build, "")); done {
		return err
	}
	return g.match(ctx, c, &search{kind: kind, build: build})
}

// runsElsewhere reports whether a ready server has a build. In a rolling deploy, a
// page comes from one server and its socket may reach another.
func (g *Gate) runsElsewhere(ctx context.Context, roomType, build string) bool {
	nodes, _ := g.Directory.Nodes(ctx)
	return slices.ContainsFunc(nodes, func(n directory.Node) bool { return n.Ready && n.Types[roomType] == build })
}

// joinNamed joins the one room that an id or an invite code names.
func (g *Gate) joinNamed(ctx context.Context, c *caller) error {
	to, err := g.locate(ctx, c.hello)
	if errors.Is(err, rooms.ErrNoRoom) {
		return cmp.Or(g.offerSeatInstead(ctx, c), err)
	}
	if err != nil {
		return err
	}
	if err := g.signIn(ctx, c, to.Room.Type, to.Room.Build, nil); err != nil {
		return err
	}
	if err := g.offerSeat(ctx, c, to.Room.ID); err != nil {
		return err
	}
	if to.Planned {
		to, err = g.wake(ctx, c, to.Room)
		if err != nil {
			return err
		}
	}
	if done, err := g.comeBack(ctx, c, g.wish(c, to.Room.Type, to.Room.Build, to.Room.ID)); done {
		return err
	}
	return g.send(c, route{to: to, hold: rand.Text()})
}

func (g *Gate) locate(ctx context.Context, hello wire.Hello) (directory.Placement, error) {
	id, invite := strings.ToLower(strings.TrimSpace(hello.Room)), ""
	if hello.Room == "" {
		invite = cleanInvite(hello.Invite)
	}
	if id == "" && invite == "" {
		return directory.Placement{}, host.Errorf(wire.CloseNotFound, "there is no such room: the invite or id is empty; leave it out to join any room")
	}
	if room, here := g.Rooms.Find(id, invite); here {
		return directory.Placement{Node: g.node, Room: room}, nil
	}
	to, err := g.Directory.Locate(ctx, id, invite)
	switch {
	case errors.Is(err, directory.ErrNotFound):
		return g.locateKept(ctx, id, invite, rooms.ErrNoRoom)
	case err != nil:
		return g.locateKept(ctx, id, invite, errNoDirectory)
	}
	return to, nil
}

// joinWithTicket joins the room that another server sent the client to.
func (g *Gate) joinWithTicket(ctx context.Context, c *caller) error {
	pass, err := g.redeem(c)
	if err != nil {
		return err
	}
	kind, err := g.Types.Named(pass.Type)
	if err != nil {
		return err
	}
	c.hello.Spectate, c.guest.tab = pass.Spectator, pass.Tab
	if err := g.signIn(ctx, c, kind.Name, kind.Build(), pass.Identity); err != nil {
		g.Rooms.Release(pass.Room, pass.ID)
		return err
	}
	if pass.Back {
		if done, err := g.arriveBack(ctx, c, kind, pass.Room); done {
			return err
		}
	}
	way := routeOf(pass)
	err = g.enter(c, way)
	if c.namesRoom || !anotherMayDo(way, err) {
		return err
	}
	s := &search{kind: kind, build: kind.Build(), redirected: true}
	s.passOver(pass.Room, err)
	return g.match(ctx, c, s)
}

// signIn settles who the client is, for a room of a type and build, and refuses
// one that is banned. Sealed is the identity in its ticket, if it has one.
func (g *Gate) signIn(ctx context.Context, c *caller, roomType, build string, sealed []byte) (err error) {
	if err := g.fits(c, roomType, build); err != nil {
		return err
	}
	if known, ok := ticket.Unseal(g.node.Key, sealed); ok {
		c.identity = Identity(known)
	} else {
		c.identity, err = g.identify(ctx, Login{Token: c.hello.Token, Type: roomType, Address: c.client.Addr, Header: c.header})
	}
	if err != nil {
		return err
	}
	if err := g.knowGuest(c); err != nil {
		return err
	}
	return g.Bans.check(ctx, c.banTarget())
}

// fits refuses a room that the client did not ask for, or was not built for.
func (g *Gate) fits(c *caller, roomType, build string) error {
	switch {
	case c.hello.Type != "" && c.hello.Type != roomType:
		return host.Errorf(wire.CloseNotFound, "that room's type is %q, not %q", roomType, c.hello.Type)
	case g.buildOf(c, roomType) != build:
		return g.otherBuild(c, roomType)
	}
	return nil
}

// otherBuild returns the refusal of a client that was built for something else.
func (g *Gate) otherBuild(c *caller, roomType string) error {
	if kind := g.Types[roomType]; kind != nil && stepcode.OnlyCodeDiffers(c.hello.Schema, kind.Fingerprint) {
		return errOtherSteps
	}
	return errOtherVersion
}

// buildOf returns what a client was built for. One that names no schema is taken
// to have that of the server that it came to, and its version unless it names one.
func (g *Gate) buildOf(c *caller, roomType string) string {
	kind := g.Types[roomType]
	switch {
	case c.hello.Schema != "" || kind == nil:
		return host.Build(c.hello.Schema, c.hello.Version)
	case c.hello.Version != "":
		return host.Build(kind.Fingerprint, c.hello.Version)
	}
	return kind.Build()
}
