package game

import (
	"net/netip"
	"time"

	"github.com/umpire/umpire/internal/core"
	"github.com/umpire/umpire/internal/host"
)

type hooks struct {
	mail map[string]*core.List[func([]byte)] // by the name of a Task

	admit                     core.List[func(*Applicant) error]
	join, drop, resume, leave core.List[func(*Player)]
	stall, recover            core.List[func(*Player)]
	noShow                    core.List[func(*Applicant)]
	refusal                   core.List[*refusalHook]
	restore                   core.List[func()]
	drain                     core.List[func(time.Duration)]
}

func notify[T any](list *core.List[func(T)], value T) {
	for hook := range list.All() {
		hook(value)
	}
}

// An Applicant is a client that asks for a seat.
type Applicant struct {
	// User is the account that the server's auth hook found, or a guest's id.
	User string
	// FormerUsers has the User of each guest who became this account by signing in. Nobody has those ids again,
	// so what the game filed under one is this account's. It is set in types that list Saves or Leaderboards.
	FormerUsers []string
	// Claims is whatever else the auth hook returned.
	Claims map[string]any
	// Options is what the client sent with its join. It is unchecked.
	Options   map[string]string
	Spectator bool
	Bot       bool // seated by the room itself
	Reserved  bool // server code holds a seat for them, or has moved them here

	data    host.Values
	secret  []string // as in host.Join, like the rest
	guest   bool
	address netip.Addr
}

// OnAdmit lets the game refuse a join. The client is shown an [Error]'s code and
// message. Any other error refuses it too, and goes only to the log. A client
// whom matchmaking sent is then tried in other rooms, and at last in a new one, whose refusal is final.
func (s *Scope) OnAdmit(f func(*Applicant) error) { listen(s, &s.room.hooks.admit, 0, f) }

// OnJoin runs f for each player or spectator who joins, before their first sync.
func (s *Scope) OnJoin(f func(*Player)) { listen(s, &s.room.hooks.join, 0, f) }

// OnStall runs f when [Player.Stalled] turns true: the link has fallen silent, or is
// lost and OnDrop is next. Either OnRecover or OnLeave follows.
func (s *Scope) OnStall(f func(*Player)) { listen(s, &s.room.hooks.stall, 0, f) }

// OnRecover runs f when a stalled player is heard from again. After a drop that
// follows OnResume, by the time that the room's state takes to reach them.
func (s *Scope) OnRecover(f func(*Player)) { listen(s, &s.room.hooks.recover, 0, f) }

// OnDrop runs f when a player's link is lost. They keep their seat and entities
// for the type's ReconnectGrace, and either OnResume or OnLeave follows.
func (s *Scope) OnDrop(f func(*Player)) { listen(s, &s.room.hooks.drop, 0, f) }

// OnResume runs f when a dropped player is back.
func (s *Scope) OnResume(f func(*Player)) { listen(s, &s.room.hooks.resume, 0, f) }

// OnLeave runs f when a player has gone for good, or the room closes, while
// their entities still exist. Room.Players no longer lists them. It runs after
// a panic too: see [Room.Failed].
func (s *Scope) OnLeave(f func(*Player)) { listen(s, &s.room.hooks.leave, 0, f) }

// OnDrain runs f when the server begins to shut down, with the time that the
// match has left. Finish it and call Room.Close, rather than start another.
func (s *Scope) OnDrain(f func(left time.Duration)) { listen(s, &s.room.hooks.drain, 0, f) }
