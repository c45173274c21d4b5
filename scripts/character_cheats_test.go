package scripts_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/scripts"
)

const walkTick = 16667 * time.Microsecond

// An inputForger sends its own inputs for a walker, whose client sends only acks.
type inputForger struct {
	*walker
	number uint64
}

func newInputForger(t *testing.T, grace time.Duration) *inputForger {
	return &inputForger{walker: newWalker(t, gametest.Link{}, grace)}
}

func (f *inputForger) op(in scripts.WalkInput) gametest.Input {
	f.number++
	return gametest.Input{Entity: f.entity, Epoch: 1, Number: f.number, Value: in}
}

func (f *inputForger) send(length time.Duration, ops ...gametest.Op) {
	f.client.Hostile().Send(append([]gametest.Op{gametest.Step{Time: length}}, ops...)...)
}

func (f *inputForger) mute() { f.client.Hostile().Rewrite = gametest.OnlyAcks }

func TestSendingInputsFasterGainsNothing(t *testing.T) {
	for _, grace := range []time.Duration{0, game.None} {
		for _, rate := range []float64{1.1, 3} {
			w := newWalker(t, gametest.Link{}, grace)
			w.client.ClockRate, w.input.X = rate, 1e30
			if grace == 0 {
				w.watch(30*time.Second, nil)
			} else {
				w.Run(30 * time.Second)
			}
			if x := w.seen().X; x > 8*(30*1.005+0.15) || x < 200 || len(w.Refusals) == 0 {
				t.Errorf("grace %v, a clock at %v times: %v m in 30 s, with %d refusals", grace, rate, x, len(w.Refusals))
			}
		}
	}
}

func TestBadInputsAreRefusedByName(t *testing.T) {
	run := scripts.WalkInput{X: 1}
	for _, c := range []struct {
		rule  string
		steps float64 // that should move it
		send  func(*inputForger)
	}{
		{"input-step", 1, func(f *inputForger) { f.send(walkTick, f.op(run), f.op(run)) }},
		{"input-step", 0, func(f *inputForger) { f.send(time.Millisecond, f.op(run)) }},
		{"input-step", 0, func(f *inputForger) { f.send(-walkTick, f.op(run)) }},
		{"input-step", 0, func(f *inputForger) { f.send(2*walkTick, f.op(run)) }},
		{"input-order", 1, func(f *inputForger) { op := f.op(run); f.send(walkTick, op); f.send(walkTick, op) }},
		{"bad-value", 0, func(f *inputForger) { f.send(walkTick, f.op(scripts.WalkInput{X: 1, FaceX: float32(math.NaN())})) }},
		{"bad-value", 0, func(f *inputForger) { op := f.op(run); op.Value = uint8(1); f.send(walkTick, op) }},
		{"not-owner", 0, func(f *inputForger) { op := f.op(run); op.Entity = f.floor; f.send(walkTick, op) }},
		{"undeclared", 0, func(f *inputForger) { op := f.op(run); op.Entity = f.client.Player.Entity(); f.send(walkTick, op) }},
		{"not-permitted", 0, func(f *inputForger) {
			f.send(walkTick, gametest.Move{Entity: f.entity, Epoch: 1, Position: &r3.Vec{X: 0.1}})
		}},
	} {
		f := newInputForger(t, 0)
		f.mute()
		c.send(f)
		f.Run(500 * time.Millisecond)
		if len(f.Refusals) != 1 || f.Refusals[0].Rule != c.rule || math.Abs(f.state().Position.X-c.steps*80/3600) > 1e-9 {
			t.Errorf("%s: at %v, with refusals %+v", c.rule, f.state().Position, f.Refusals)
		}
	}
}

func TestWhateverInputsAClientSendsTheBoundsHold(t *testing.T) {
	values := []float32{0, 1, 1, -1, 1e-40, math.MaxFloat32, float32(math.Inf(1)), float32(math.NaN())}
	for seed := range uint64(8) {
		f, random := newInputForger(t, 0), rand.New(rand.NewPCG(seed, 0))
		f.mute()
		solidBox(f.Game, r3.Vec{X: 20}, r3.Vec{X: 0.1, Y: 20, Z: 1e3})
		value := func() float32 { return values[random.IntN(len(values))] }
		// Each seed has its own mix of silence, bursts and steps that only waste time.
		burst, odds, grounded := 1+random.IntN(40), 1+random.IntN(30), f.Game.Now()
		f.Game.OnUpdate(0, func() {
			state := f.state()
			if !state.Airborne {
				grounded = f.Game.Now()
			}
			// A player who holds jump lands for one step, which can share a tick with the next jump.
			if state.Position.Y < 0.15 {
				grounded = max(grounded, f.Game.Now()-walkTick)
			}
			if p := state.Position; !(p.X < 19.6 && p.Y > -0.01 && p.Y < 1.63) || f.Game.Now()-grounded > 1750*time.Millisecond {
				t.Fatalf("seed %d: at %v, %v after it left the ground", seed, p, f.Game.Now()-grounded)
			}
		})
		f.watch(10*time.Second, func() {
			if random.IntN(odds) != 0 {
				return
			}
			for range random.IntN(burst + 1) {
				op := f.op(scripts.WalkInput{X: max(value(), 0), Z: value(), Jump: random.IntN(4) == 0, FaceX: value(), FaceZ: 1})
				length := []time.Duration{walkTick, walkTick, walkTick, time.Duration(random.IntN(40000)-5000) * time.Microsecond}[random.IntN(4)]
				f.send(length, slices.Repeat([]gametest.Op{op}, random.IntN(3))...)
			}
		})
	}
}
