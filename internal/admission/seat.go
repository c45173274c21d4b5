package admission

import (
	"regexp"
	"time"

	"github.com/umpire/umpire/internal/directory"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/rooms"
)

// guestID is the form of the ids that enter gives to guests who last for one seat.
var guestID = regexp.MustCompile(`^guest-[a-z2-7]{12}$`)

// A route is the way to a seat.
type route struct {
	to      directory.Placement
	hold    string       // the directory's, if matchmaking made one; also the id of a ticket
	matched bool         // matchmaking chose the room
	opener  bool         // the room was planned for this client
	back    bool         // the client's account has a seat there to take back
	mover   *rooms.Mover // nil unless another room sent the client
}

// moving returns the key of the seat that the client is moving from, or "".
func (way route) moving() string {
	if way.mover == nil {
		return ""
	}
	return way.mover.From.Key
}

// send seats the client if the room is here, and otherwise redirects it.
func (g *Gate) send(c *caller, way route) error {
	if way.to.Node.ID == g.node.ID {
		return g.enter(c, way)
	}
	return c.redirect(way.to.Node, g.ticketFor(c, way))
}

// enter asks a room on this server for a seat.
func (g *Gate) enter(c *caller, way route) error {
	var err error
	if way.mover == nil { // who was recognised while their party could still stay
		c.former, err = g.recognise(c, way)
	}
	var release func()
	if err == nil {
		release, err = g.claim(c, way)
	}
	if err != nil {
		g.Rooms.Release(way.to.Room.ID, way.hold)
		return err
	}
	defer release()
	account, client, target := c.identity.User, c.client, c.banTarget() // the seat must not keep the caller's headers and token
	user := c.user()
	if way.mover != nil {
		user = way.mover.User
	} else if user == "" {
		user = "guest-" + rooms.NewID()
	}
	return g.Rooms.Enter(g.ctx, rooms.Arrival{
		Socket: c.socket, Client: client, Guest: account == "", Lasting: c.user() != "", Filter: c.hello.Filter, Mover: way.mover,
		Join: host.Join{
			User: user, FormerUsers: c.former, Claims: c.identity.Claims, Options: c.hello.Options, GuestKey: c.guest.newKey(),
			Secret: c.secretNames(), Spectator: c.hello.Spectate, Opener: way.opener, Matched: way.matched,
		},
		Banned: func() error { return g.Bans.checkKnown(target) }, // since it signed in
		Ban:    func(reason string, duration time.Duration) { g.Bans.banPlayer(user, target, reason, duration) },
	}, way.to, way.hold)
}
