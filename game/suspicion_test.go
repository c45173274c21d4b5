package game_test

import (
	"bytes"
	"encoding/json"
	"log/slog"
	"math"
	"testing"
	"time"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/scripts"
)

func TestARefusalSaysWhoDidWhatAndWhen(t *testing.T) {
	d := openDuel(t, nil, gametest.Link{})
	d.Game.Attach(d.entity, scripts.SpeedLimit{})
	d.settle()
	before := d.Game.Tick()
	d.mine().Control().Position.X = 5
	d.Until(settling, func() bool { return len(d.Refusals) > 0 })
	got := d.Refusals[0]
	if got.Player != d.owner.Player || got.Entity != d.entity || got.Rule != "speed" || got.Claimed != 5 ||
		math.Abs(got.Allowed-(8.0/60+0.05)) > 1e-3 || got.Excused || got.Tick <= before || got.Tick != d.Game.Tick() {
		t.Errorf("got %+v", got)
	}
	expectEqual(t, "the owner's suspicion", d.owner.Player.Suspicion(), 1)
	expectEqual(t, "the other player's", d.other.Player.Suspicion(), 0)
}

func TestSuspicionCountsWhatIsNotExcusedAndHalvesIn30Seconds(t *testing.T) {
	room := gametest.Open(t, game.Type{Name: "court"})
	p := room.Join().Player
	for i := range 8 {
		room.Game.Refuse(game.Refusal{Player: p, Rule: "own", Excused: i%2 == 0})
	}
	for _, want := range []float64{4, 2, 1} {
		if got := p.Suspicion(); math.Abs(got-want) > 1e-6 {
			t.Errorf("at %v the score is %v, want %v", room.Game.Now(), got, want)
		}
		room.Run(30 * time.Second)
	}
}

func TestOnlyAGamesHookKicksAndLagDoesNotSetItOff(t *testing.T) {
	for _, hooked := range []bool{false, true} {
		room := gametest.Open(t, game.Type{Name: "court", Setup: func(r *game.Room) {
			r.OnJoin(func(p *game.Player) {
				r.Attach(p.Spawn(components.MayMove, ecs.With(components.At(0, 0, 0))), scripts.SpeedLimit{})
			})
			r.OnRefusal(func(refusal game.Refusal) {
				if hooked && refusal.Player.Suspicion() > 20 {
					refusal.Player.Kick("too fast")
				}
			})
		}})
		cheat, lagger := room.Join(), room.Join(gametest.Over(gametest.Mobile()))
		for c, speed := range map[*gametest.Client]float64{cheat: 12, lagger: 8} {
			c.OnStep(func(dt float64) {
				for _, e := range c.Controlled() {
					e.Control().Position.X += speed * dt
				}
			})
		}
		for range 4 {
			lagger.Stall(3 * time.Second)
			room.Run(6 * time.Second)
		}
		if kicked := cheat.Err != nil; kicked != hooked || kicked && cheat.Err.Message != "too fast" {
			t.Errorf("hooked %v: the cheat's connection has %v", hooked, cheat.Err)
		}
		if lagger.Err != nil || lagger.Player.Suspicion() > 0 {
			t.Errorf("hooked %v: the lagging player has %v, and suspicion %v", hooked, lagger.Err, lagger.Player.Suspicion())
		}
	}
}

func TestRefusalsAreLoggedAtABoundedRateAndTheRestAreCounted(t *testing.T) {
	var log bytes.Buffer
	room := gametest.Open(t, game.Type{Name: "court"}, gametest.WithLog(slog.New(slog.NewJSONHandler(&log, nil))))
	p := room.Join(gametest.As("ann\nbob", nil)).Player
	refuse := func() { room.Game.Refuse(game.Refusal{Player: p, Rule: "own", Claimed: 3, Allowed: 2}) }
	for range 600 {
		refuse()
		refuse()
		room.Step()
	}
	room.Run(time.Second)
	refuse()
	room.Step()

	lines, counted := 0, 0
	for text := range bytes.Lines(log.Bytes()) {
		var line struct {
			Msg, Rule, User  string
			Claimed, Allowed float64
			Tick, Unlogged   int
		}
		if err := json.Unmarshal(text, &line); err != nil {
			t.Fatal(err)
		} else if line.Msg != "refused" {
			continue
		}
		if line.Rule != "own" || line.User != "ann\nbob" || line.Claimed != 3 || line.Allowed != 2 || line.Tick == 0 {
			t.Fatalf("logged %s", text)
		}
		lines, counted = lines+1, counted+1+line.Unlogged
	}
	if lines > 20+5*10+1 || counted != 1201 || len(room.Refusals) != 1201 {
		t.Errorf("%d lines account for %d refusals, and hooks saw %d", lines, counted, len(room.Refusals))
	}
}
