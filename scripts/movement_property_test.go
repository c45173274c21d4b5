package scripts_test

import (
	"math"
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r3"
	"pgregory.net/rapid"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/internal/geom"
	"github.com/umpire/umpire/internal/wire"
	"github.com/umpire/umpire/scripts"
)

var (
	anyOffset = rapid.OneOf(
		rapid.SampledFrom([]float64{0, 0, 0.002, 0.02, -0.02, 0.049, -0.049, 0.13, -0.13, 0.15, 2, -2}),
		rapid.Float64Range(-3, 3),
		rapid.SampledFrom([]float64{0, 0, 0, 0.13, 900, -1e8, 1e300, math.NaN()}),
	)
	anyLength = rapid.SampledFrom([]time.Duration{
		walkTick, walkTick, walkTick, 0, time.Microsecond, time.Millisecond, 100 * time.Millisecond, wire.MaxStep, time.Hour, -walkTick,
	})
)

// The client here sees the server's own state, so that each claim is as near to passing as it likes.
func TestWhateverMovesAClientSendsTheBoundsHold(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		grace := rapid.SampledFrom([]time.Duration{time.Second, time.Second, game.None}).Draw(t, "grace")
		limit := scripts.SpeedLimit{Modes: withModes.Modes[2:], Response: components.Response(rapid.IntRange(0, 1).Draw(t, "response"))}
		r := newRunnerIn(t, game.Type{Grace: grace}, gametest.Link{}, limit)
		for _, side := range []float64{-2, 2} {
			solidBox(r.Game, r3.Vec{X: side}, r3.Vec{Y: 20, Z: 1e4}) // with no thickness at all
		}
		r.Run(200 * time.Millisecond)
		r.client.Hostile().Rewrite = gametest.OnlyAcks
		state := func() *components.CorrectionState {
			return ecs.Get[components.CorrectionState](r.Game.World(), r.entity)
		}
		began, grounded, last, distance := r.Game.Now(), r.Game.Now(), r.at(), 0.0
		sync := func() {
			for range 2 {
				if r.Step(); min(r.at().Y, state().Head.Y) < 0.2 { // a landing and a jump can share a tick
					grounded = r.Game.Now()
				}
			}
			at, now := r.at(), r.Game.Now()
			step := geom.Horizontal(r3.Sub(at, last))
			distance, last = distance+step, at
			switch {
			case !geom.Finite(at) || !geom.Finite(state().Unacknowledged) || math.Abs(at.X) > 1.6601 || at.Y < -0.0601 || at.Y > jumpHeight+0.004:
				t.Fatalf("at %v", at)
			case step > 0.334 || grace > 0 && distance > 8*(1.006*(now-began).Seconds()+0.15):
				t.Fatalf("a step of %v m, and %v m in %v", step, distance, now-began)
			case grace > 0 && now-grounded > jumpTime+time.Second: // with no grace period, whole jumps fit between two ticks
				t.Fatalf("%v in the air", now-grounded)
			}
		}
		for range rapid.IntRange(1, 10).Draw(t, "spells") {
			by := r3.Vec{X: anyOffset.Draw(t, "x"), Y: anyOffset.Draw(t, "y"), Z: anyOffset.Draw(t, "z")}
			move := wire.Op{
				Kind: wire.OpMove, Entity: r.entity, Has: wire.HasPosition | rapid.Uint8Range(0, 7).Draw(t, "flags")<<3,
				Number: rapid.Uint64Range(0, 4*wire.ProgressUnit).Draw(t, "progress"),
				Data:   []byte(rapid.SampledFrom([]string{"", "fly", "dash"}).Draw(t, "mode")),
			}
			length, steps, moves := anyLength.Draw(t, "length"), rapid.IntRange(0, 12).Draw(t, "steps"), rapid.IntRange(1, 2).Draw(t, "moves")
			for range rapid.IntRange(1, 40).Draw(t, "syncs") {
				var update []byte
				move.Epoch, move.Position = state().Epoch, state().ClientPosition
				for range steps {
					update = (&wire.Op{Kind: wire.OpStep, Time: length}).Append(update)
					for range moves {
						move.Position = r3.Add(move.Position, by)
						update = move.Append(update)
					}
				}
				r.client.SendRaw(update)
				sync()
			}
		}
		for range 60 {
			sync()
		}
	})
}
