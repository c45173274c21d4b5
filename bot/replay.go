package bot

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/wire"
)

// playAhead is how much of a replay is asked for beyond what is being played.
const playAhead = 2 * time.Second

// A Replay is a [Client] that watches a finished part of a match. It stands still between calls, and its
// callbacks run within them. It can do nothing to the room: its calls fail, and its writes are not sent.
type Replay struct {
	*Client
	conn    *Conn
	watcher [2]uint32 // the spectator who stands for the client
	cue     wire.Cue
	time    time.Duration // on the room's clock
}

// A ReplayPlayer is one through whose eyes a replay may be watched.
type ReplayPlayer struct {
	ID   ecs.Entity
	Name string // their property "name", if it is a string
	Bot  bool
	Own  bool // it was the watcher
}

// Watch opens the replay whose id game.Room.OpenReplay returned, at its start and as a spectator.
// Of the options, those that say who the client is and what it was built for apply. A refusal is an *Error.
func Watch(ctx context.Context, url, id string, options Options) (*Replay, error) {
	if id == "" {
		return nil, &Error{"not-found", "the replay's id is empty, as it is when the server records nothing"}
	}
	conn, err := (&Conn{home: url, options: options, replay: id}).join(ctx)
	if err != nil {
		return nil, err
	}
	if conn.welcome.Replay == nil {
		conn.Leave()
		return nil, errors.New("the server gave a seat instead of a replay")
	}
	conn.Immediate = true
	conn.tellAll()
	r := &Replay{Client: &conn.Client, conn: conn, watcher: conn.welcome.Player}
	r.time = r.start()
	return r, nil
}

func (r *Replay) start() time.Duration { return r.timeOf(r.welcome.Replay.From) }

func (r *Replay) tickAt(t time.Duration) uint64 {
	return uint64((t + time.Microsecond) * time.Duration(r.welcome.TickRate) / time.Second)
}

// Length returns how long the replay is.
func (r *Replay) Length() time.Duration { return r.timeOf(r.welcome.Replay.To) - r.start() }

// Time returns how far into the replay the client is.
func (r *Replay) Time() time.Duration { return r.time - r.start() }

// Players returns those whom View takes.
func (r *Replay) Players() (players []ReplayPlayer) {
	for _, p := range r.welcome.Replay.Players {
		players = append(players, ReplayPlayer{entityID(p.Player), p.Name, p.Bot, p.Own})
	}
	return players
}

// Seek goes to a time in the replay. The events on the way are not told. If it fails, the watching has ended.
func (r *Replay) Seek(ctx context.Context, to time.Duration) error {
	r.time = r.start() + min(max(to, 0), r.Length())
	r.cue.Serial++
	r.cue.Tick, r.cue.Until = r.tickAt(r.time), 0
	r.sendCue()
	for cued := false; !cued || r.Tick() == 0; {
		msg, err := r.next(ctx)
		switch {
		case err != nil:
			r.conn.hangUp(err) // the syncs on their way are of neither time
			return err
		case msg[0] == wire.KindCued:
			var answer wire.Cued
			cued = json.Unmarshal(msg[1:], &answer) == nil && answer.Serial == r.cue.Serial
			r.decoder.Tick, r.parts, r.welcome.Player = 0, wire.Parts{}, cmp.Or(r.cue.View, r.watcher)
		case cued || msg[0] == wire.KindFarewell:
			if err := r.apply(msg); err != nil {
				return err
			}
		}
	}
	return nil
}

// View watches from here on through a player's eyes, or with the zero Entity as a spectator. Every entity but the
// room's is removed and added again, and Me is that player while they are in the room.
func (r *Replay) View(ctx context.Context, player ecs.Entity) error {
	if !player.IsZero() && !slices.ContainsFunc(r.Players(), func(p ReplayPlayer) bool { return p.ID == player }) {
		return fmt.Errorf("bot: %v is not one of the replay's Players", player)
	}
	r.cue.View = [2]uint32{uint32(player.Bits()), uint32(player.Bits() >> 32)}
	return r.Seek(ctx, r.Time())
}

// Me returns the player through whose eyes it watches, or else a spectator who stands for the client.
func (r *Replay) Me() *Entity { return cmp.Or(r.Client.Me(), r.Entity(entityID(r.watcher))) }

// Play plays a stretch of the replay, or what is left of it, at a multiple of real time. With a speed of 0 it is as fast as the server sends it.
func (r *Replay) Play(ctx context.Context, stretch time.Duration, speed float64) error {
	from, began := r.time, time.Now()
	end := from + min(max(stretch, 0), r.Length()-r.Time())
	period := uint64(r.welcome.FramesPerSync)
	for r.Tick()+period <= r.tickAt(end) {
		due := r.timeOf(r.Tick() + period)
		if r.tickAt(due+playAhead/2) > r.cue.Until {
			r.cue.Until = r.tickAt(due + playAhead)
			r.sendCue()
		}
		if speed > 0 {
			select {
			case <-time.After(time.Duration(float64(due-from)/speed) - time.Since(began)):
			case <-ctx.Done():
				return context.Cause(ctx)
			}
		}
		msg, err := r.next(ctx)
		if err == nil {
			err = r.apply(msg)
		}
		if err != nil {
			return err
		}
		r.time = max(r.time, r.timeOf(r.Tick()))
	}
	r.time = end
	return nil
}

// Leave ends the watching.
func (r *Replay) Leave() { r.conn.Leave() }

func (r *Replay) sendCue() {
	if s := r.conn.socket; s != nil {
		text, _ := json.Marshal(r.cue) // plain data, which cannot fail
		r.conn.write(s, text)
	}
}

// next returns the server's next message, which is not empty.
func (r *Replay) next(ctx context.Context) ([]byte, error) {
	c := r.conn
	c.calls.fail(&Error{"refused", "a replay takes no calls"}, true)
	if c.socket == nil {
		return nil, c.whyEnded()
	}
	select {
	case msg, open := <-c.socket.inbox:
		if open && len(msg.data) > 0 {
			return msg.data, nil
		}
		if open {
			c.hangUp(errors.New("the server sent an empty message"))
		} else {
			c.hangUp(c.closeError(c.socket.ending()))
		}
		return nil, c.whyEnded()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func (r *Replay) apply(msg []byte) error {
	if err := r.handle(msg, r.time); err != nil {
		r.conn.hangUp(err)
		return err
	}
	r.clock.drawing = r.timeOf(r.Tick())
	return nil
}
