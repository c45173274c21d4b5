package bot

import (
	"fmt"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/link"
	"github.com/umpire/umpire/internal/wire"
)

// A Seated bot is a client that runs inside a room, on its goroutine and its
// clock. It sees only what it is sent and passes the same checks as people. It
// takes none of MaxPlayers, and does not keep an empty room open.
type Seated struct {
	Client
	pipe     *link.Pipe
	key      string     // of its seat
	restored ecs.Entity // its player, if it has taken up an old seat
	scope    *game.Scope
	refused  bool // the room ended its link before it had seen anything
}

// Seat adds a bot to a room. It joins on the next tick, with the options that a client would send.
//
// In a Restore hook it takes up the oldest seat of a bot that the room had, if one is left. It is a new client, and
// is sent the room afresh. A bot's seat that nothing takes up ends.
func Seat(r *game.Room, options map[string]string) *Seated {
	if r.Restoring() {
		if b := reseat(r, ""); b != nil {
			return b
		}
	}
	b := &Seated{pipe: newPipe(r), key: fmt.Sprintf("bot:%x", r.Rand().Uint64())}
	games.Controls(r).Join(host.Join{Conn: b.pipe, Watcher: host.Unwatched{Conn: b.pipe}, Key: b.key, User: b.key, Options: options, Bot: true})
	b.start(r)
	return b
}

func newPipe(r *game.Room) *link.Pipe {
	return link.NewPipe(link.NewModel(link.Profile{}, 0, r.Now()), r.Now)
}

// reseat returns a new bot in a restored room's seat, or nil if there is no such seat.
func reseat(r *game.Room, key string) *Seated {
	b := &Seated{key: key}
	if !b.reconnect(r) {
		return nil
	}
	b.start(r)
	return b
}

func (b *Seated) reconnect(r *game.Room) (ok bool) {
	b.pipe = newPipe(r)
	b.key, b.restored, ok = games.Reseat(r, b.key, b.pipe)
	return ok
}

func (b *Seated) start(r *game.Room) {
	b.scope = r.Attach(r.Entity(), game.ScriptFunc(func(s *game.Scope) {
		s.OnUpdate(0, b.run)
		s.OnRestore(func() { b.reconnect(r) })
	}))
}

func (b *Seated) run() {
	for {
		msg, arrived, ok := b.pipe.ClientReceive()
		if !ok {
			break
		}
		if err := b.handle(msg, arrived); err != nil {
			panic(fmt.Sprintf("umpire: a seated bot could not read its own room: %v", err))
		}
	}
	if code, reason, closed := b.pipe.ClientClosed(); closed {
		b.refused = !b.Joined()
		b.disconnect(b.closeError(code, reason))
		b.scope.Detach()
		return
	}
	b.update(b.scope.Room().Now(), b.pipe.ClientSend)
}

// Leave gives up the bot's seat. No callback runs afterwards.
func (b *Seated) Leave() {
	b.left = true
	b.pipe.ClientClose(wire.CloseLeft)
	b.calls.fail(&Error{"left", "the client left the room"}, true)
	b.scope.Detach()
}
