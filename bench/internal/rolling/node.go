package rolling

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/loopback"
	"github.com/umpire/umpire/scripts"
	"github.com/umpire/umpire/store"
)

const (
	seats      = 10
	tickRate   = 30 // with 15 syncs a second, since the bots and the nodes share one machine
	speedLimit = 5.0
	beatGap    = 200 * time.Millisecond
)

// Flaws are the ways to break the game: with no hooks, with a Restore that forgets the room's count, and with one that lowers the speed limit.
var Flaws = []string{"no-hooks", "forgetful", "strict"}

var (
	beat  = game.NewEvent[uint32]("beat") // numbered from 1 in each room
	earn  = game.NewRequest[struct{}, uint32]("earn")
	coins = game.NewSave[uint32]("coins")
)

// A report is a line that a node writes for the benchmark.
type report struct {
	Room                      string
	Opened, Restored, PutAway bool   `json:",omitempty"`
	Beat                      uint32 `json:",omitempty"`
	Refusal                   string `json:",omitempty"`
}

func (r report) write() {
	line, _ := json.Marshal(r) // plain data, which cannot fail
	fmt.Fprintln(os.Stderr, string(line))
}

// A match is the state of one room.
type match struct{ Beats uint32 }

func (m *match) attach(r *game.Room, limit float64) {
	ecs.SetResource(r.World(), m)
	govern := func(e ecs.Entity) { r.Attach(e, scripts.SpeedLimit{Max: limit}) }
	ecs.NewQuery[components.Transform](r.World()).Each(func(e ecs.Entity, _ *components.Transform) { govern(e) })
	r.OnJoin(func(p *game.Player) { govern(p.Spawn(components.MayMove, ecs.With(components.At(0, 0, 0)))) })
	r.OnRefusal(func(refusal game.Refusal) {
		report{Room: r.ID(), Refusal: fmt.Sprint(refusal.Rule, ": ", refusal.Detail)}.write()
	})
	r.Every(beatGap, func() {
		m.Beats++
		report{Room: r.ID(), Beat: m.Beats}.write()
		beat.Send(r, m.Beats)
	})
	earn.Handle(r, func(c *game.Call, _ struct{}) (uint32, error) {
		*coins.Of(c.Player)++
		return *coins.Of(c.Player), nil
	})
}

func arena(flaw string) game.Type {
	kind := game.Type{
		Name: "arena", MaxPlayers: seats, TickRate: tickRate, Schema: game.Schema{beat, earn}, Saves: []game.AnySave{coins},
		Setup: func(r *game.Room) {
			report{Room: r.ID(), Opened: true}.write()
			new(match).attach(r, speedLimit)
		},
	}
	if flaw == "no-hooks" {
		return kind
	}
	kind.Snapshot = game.Snapshot[match]{
		Take: func(r *game.Room) match { return *ecs.Resource[match](r.World()) },
		Restore: func(r *game.Room, m match) {
			report{Room: r.ID(), Restored: true}.write()
			limit := speedLimit
			switch flaw {
			case "forgetful":
				m.Beats = 0
			case "strict":
				limit /= 2
			}
			m.attach(r, limit)
		},
	}
	return kind
}

// awayLog reports the rooms that a server puts away, and passes on its errors.
type awayLog struct {
	slog.Handler
	room string
}

func (awayLog) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelInfo }

func (l awayLog) WithAttrs(attrs []slog.Attr) slog.Handler {
	for _, a := range attrs {
		if a.Key == "room" {
			l.room = a.Value.String()
		}
	}
	return awayLog{l.Handler.WithAttrs(attrs), l.room}
}

func (l awayLog) Handle(ctx context.Context, r slog.Record) error {
	if r.Level >= slog.LevelError {
		return l.Handler.Handle(ctx, r)
	}
	if r.Message == "put the room away" {
		report{Room: l.room, PutAway: true}.write()
	}
	return nil
}

// Serve runs a node, in a process that [Run] started.
func Serve(database, flaw string) error {
	return loopback.Serve(umpire.Config{
		Log: slog.New(awayLog{Handler: slog.NewTextHandler(os.Stderr, nil)}), Store: store.At(database), DrainTimeout: 10 * time.Second,
		Auth: func(_ context.Context, login umpire.Login) (umpire.Identity, error) {
			return umpire.Identity{User: login.Token}, nil
		},
	}, arena(flaw))
}
