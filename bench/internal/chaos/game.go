package chaos

import (
	"context"
	"io"
	"log/slog"
	"os"
	"time"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/scripts"
)

const serverVariable = "UMPIRE_CHAOS_SERVER"

var (
	score = game.NewProp[uint32]("score")
	cheer = game.NewRPC[uint8]("cheer")

	// A short grace keeps the seats of troublemakers that vanish from filling the rooms.
	arena = game.Type{
		Name: "arena", MaxPlayers: 128, ReconnectGrace: 3 * time.Second, Schema: game.Schema{score, cheer},
		Setup: func(r *game.Room) {
			r.OnJoin(func(p *game.Player) {
				at := components.At(40*r.Rand().Float64(), 0, 40*r.Rand().Float64())
				r.Attach(p.Spawn(components.MayMove, ecs.With(at)), scripts.SpeedLimit{Max: 8})
				cheer.Handle(p, func(_ *game.Call, points uint8) error {
					score.Set(p, score.Get(p)+uint32(points))
					return nil
				})
			})
		},
	}
	doomed = game.Type{Name: "doomed", Setup: func(r *game.Room) {
		r.OnJoin(func(*game.Player) { r.After(500*time.Millisecond, func() { panic("a fault in the game's code") }) })
	}}
)

// IsServer reports whether Run started this process.
func IsServer() bool { return os.Getenv(serverVariable) != "" }

// Serve runs the server, with the default limits, until its input ends.
func Serve() error {
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin) // only its end matters
		os.Exit(0)
	}()
	config := umpire.Config{
		Inspect: "127.0.0.1:0", EmptyRoomTimeout: time.Second,
		Log: slog.New(slog.NewTextHandler(io.Discard, nil)), // lines are still formatted, and cost what they would
	}
	return umpire.ListenAndServe(context.Background(), "127.0.0.1:0", nil, config, arena, doomed)
}
