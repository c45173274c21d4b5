package bot

import (
	"fmt"
	"slices"
	"time"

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
	pipe    *link.Pipe
	scope   *game.Scope
	refused bool // the room ended its link before it had seen anything
}

// Seat adds a bot to a room. It joins on the next tick, with the options that a client would send.
func Seat(r *game.Room, options map[string]string) *Seated {
	b := &Seated{pipe: link.NewPipe(link.NewModel(link.Profile{}, 0, 0), r.Now)}
	key := fmt.Sprintf("bot:%x", r.Rand().Uint64())
	games.Controls(r).Join(host.Join{Conn: b.pipe, Watcher: host.Unwatched{Conn: b.pipe}, Key: key, User: key, Options: options, Bot: true})
	b.scope = r.Attach(r.Entity(), game.ScriptFunc(func(s *game.Scope) { s.OnUpdate(0, b.run) }))
	return b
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

// After a refusal, Fill waits for a time that doubles from firstRetry to lastRetry.
const firstRetry, lastRetry = time.Second, 16 * time.Second

// Fill is a script for the room that keeps its empty seats filled with bots. A
// bot leaves when a person comes, and returns when they go. If the room refuses
// one, it asks again after a second, and then less often, down to once in 16 s.
type Fill struct {
	// Players is how many should be playing, people and bots together.
	Players int
	// Setup gives each new bot its behaviour, through OnStep and the other callbacks.
	Setup func(*Client)
	// Yield chooses which bot gives way, as for keeping teams even. By default it is the newest.
	Yield func(bots []*game.Player) *game.Player
}

// Attach implements game.Script.
func (f Fill) Attach(s *game.Scope) {
	r := s.Room()
	var seated []*Seated
	var retry, retryAt time.Duration
	s.OnDetach(func() {
		for _, b := range seated {
			b.Leave()
		}
	})
	s.OnUpdate(0, func() {
		if slices.ContainsFunc(seated, func(b *Seated) bool { return b.refused }) && r.Now() >= retryAt {
			retry = min(max(2*retry, firstRetry), lastRetry)
			retryAt = r.Now() + retry
		}
		seated = slices.DeleteFunc(seated, func(b *Seated) bool { return b.scope.Detached() })
		wanted := f.Players
		for _, p := range r.Players() {
			if !p.Bot && !p.Spectator {
				wanted--
			}
		}
		decided := len(seated) == 0 || seated[len(seated)-1].Joined()
		if decided && len(seated) >= wanted {
			retry = 0
		}
		if len(seated) < wanted && r.Now() >= retryAt && (decided || retry == 0) {
			b := Seat(r, nil)
			seated = append(seated, b)
			if f.Setup != nil {
				f.Setup(&b.Client)
			}
		} else if len(seated) > max(wanted, 0) {
			f.yielding(r, seated).Leave()
		}
	})
}

func (f Fill) yielding(r *game.Room, seated []*Seated) *Seated {
	var players []*game.Player
	bots := map[*game.Player]*Seated{}
	for _, b := range seated {
		if p := r.Player(entityID(b.welcome.Player)); p != nil {
			players, bots[p] = append(players, p), b
		}
	}
	if f.Yield != nil && len(players) > 0 {
		if b := bots[f.Yield(players)]; b != nil {
			return b
		}
	}
	return seated[len(seated)-1]
}
