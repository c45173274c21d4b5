package gametest_test

import (
	"math"
	"testing"
	"time"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/scripts"
)

var track = game.Type{Name: "track", Setup: func(r *game.Room) {
	r.OnJoin(func(p *game.Player) {
		r.Attach(p.Spawn(components.MayMove, ecs.With(components.At(0, 0, 0))), scripts.SpeedLimit{})
	})
}}

func TestARunnerIsSeenAndNeverCorrectedOnAnyProfile(t *testing.T) {
	for name, link := range map[string]gametest.Link{"direct": {}, "broadband": gametest.Broadband(), "wifi": gametest.WiFi(), "mobile": gametest.Mobile()} {
		t.Run(name, func(t *testing.T) {
			room := gametest.Open(t, track)
			runner, watcher := room.Join(gametest.Over(link)), room.Join()
			avatar, running := runner.Controlled()[0], true
			runner.OnStep(func(dt float64) {
				if running {
					avatar.Control().Position.X += 8 * dt
				}
			})
			runner.OnCorrection(func(_ *bot.Entity, c bot.Correction) { t.Errorf("corrected by %+v", c) })
			seen, last := watcher.Entity(avatar.ID()), 0.0
			for range 60 * 30 {
				room.Sync()
				if x := seen.Latest().Position.X; x-last > 0.3434 {
					t.Fatalf("the watcher saw a step of %.3f m", x-last)
				}
				last = seen.Latest().Position.X
			}
			running = false
			room.Run(2 * time.Second)
			if got, want := seen.Drawn().Position.X, avatar.Control().Position.X; math.Abs(got-want) > 0.0051 || want < 479 {
				t.Errorf("the watcher draws the runner at %v, and the runner is at %v", got, want)
			}
			if len(room.Refusals) > 0 {
				t.Errorf("refusals: %+v", room.Refusals)
			}
		})
	}
}
