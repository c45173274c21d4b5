package scripts_test

import (
	"bytes"
	"flag"
	"math"
	"math/rand/v2"
	"os"
	"testing"
	"time"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/scripts"
)

var updateWalk = flag.Bool("update-walk", false, "rewrite the SDK's recording of a walk")

// A walker is a character on a wide floor, with the client that drives it and another that watches.
type walker struct {
	*gametest.Room
	t           *testing.T
	client      *gametest.Client
	watcher     *gametest.Client
	entity      ecs.Entity
	floor       ecs.Entity
	script      *game.Scope
	input       scripts.WalkInput
	corrections []bot.Correction
}

func solidBox(r *game.Room, at, size r3.Vec) ecs.Entity {
	return r.Spawn(ecs.With(components.Transform{Position: at}), ecs.With(components.Solid{Shape: collision.Box(size)}))
}

func newWalker(t *testing.T, link gametest.Link, grace time.Duration, options ...gametest.Option) *walker {
	t.Helper()
	w := &walker{t: t, Room: gametest.Open(t, game.Type{Name: "walk", Schema: game.Schema{scripts.Walk, whereAmI}, Grace: grace}, options...)}
	w.floor = solidBox(w.Game, r3.Vec{Y: -0.5}, r3.Vec{X: 1e4, Y: 1, Z: 1e4})
	w.watcher, w.client = w.Join(), w.Join(gametest.Over(link))
	w.entity = w.client.Player.Spawn(0, ecs.With(components.At(0, 0, 0)))
	w.script = w.Game.Attach(w.entity, scripts.Character{})
	bot.Predict(w.client.Client, scripts.Walk, func(*bot.Entity, scripts.WalkState) scripts.WalkInput { return w.input })
	w.client.OnCorrection(func(_ *bot.Entity, c bot.Correction) { w.corrections = append(w.corrections, c) })
	w.Until(5*time.Second, func() bool { return len(w.client.Driven()) == 1 })
	return w
}

var whereAmI = game.NewRequest[struct{}, r3.Vec]("where")

func (w *walker) state() *scripts.WalkState { return scripts.Walk.State(w.Game.On(w.entity)) }

func (w *walker) predicted() scripts.WalkState {
	state, _ := bot.Predicted(w.client.Entity(w.entity), scripts.Walk)
	return state
}

func (w *walker) seen() r3.Vec { return w.watcher.Entity(w.entity).Latest().Position }

// watch plays for a while, and fails if the watcher sees a horizontal step above the server's speed.
func (w *walker) watch(d time.Duration, eachSync func()) {
	w.t.Helper()
	for end := w.Game.Now() + d; w.Game.Now() < end; {
		from := w.Game.On(w.entity).Transform().Position
		w.Sync()
		to := w.Game.On(w.entity).Transform().Position
		if step := math.Hypot(to.X-from.X, to.Z-from.Z); step > 0.334 {
			w.t.Fatalf("a step of %.3f m at %v", step, w.Game.Now())
		}
		if eachSync != nil {
			eachSync()
		}
	}
}

// settle lets go of the keys, and checks that all three views come to agree with nobody blamed.
func (w *walker) settle() {
	w.t.Helper()
	w.input = scripts.WalkInput{}
	w.Run(4 * time.Second)
	server := *w.state()
	if w.predicted() != server {
		w.t.Errorf("the client predicts %+v, and the server has %+v", w.predicted(), server)
	}
	if drawn := w.client.Entity(w.entity).Drawn().Position; r3.Norm(r3.Sub(drawn, server.Position)) > 1e-6 {
		w.t.Errorf("the client draws %v, and the server has %v", drawn, server.Position)
	}
	if r3.Norm(r3.Sub(w.seen(), server.Position)) > 0.01 {
		w.t.Errorf("the watcher sees %v, and the server has %v", w.seen(), server.Position)
	}
	if w.client.Player.Suspicion() > 0 {
		w.t.Errorf("refusals: %+v", w.Refusals)
	}
}

// roam now and then changes what a player presses.
func roam(random *rand.Rand, in scripts.WalkInput) scripts.WalkInput {
	if random.IntN(12) == 0 {
		x, z := float32(random.IntN(31)-15)/10, float32(random.IntN(31)-15)/10
		in = scripts.WalkInput{X: x, Z: z, Jump: random.IntN(3) == 0, FaceX: x, FaceZ: z}
	}
	return in
}

func (w *walker) enclose() {
	for _, side := range []float64{-3, 3} {
		solidBox(w.Game, r3.Vec{X: side}, r3.Vec{X: 0.2, Y: 20, Z: 8})
		solidBox(w.Game, r3.Vec{Z: side}, r3.Vec{X: 8, Y: 20, Z: 0.2})
	}
	solidBox(w.Game, r3.Vec{X: 2, Z: 2}, r3.Vec{X: 2, Y: 2, Z: 2})
	w.Run(2 * time.Second)
}

func TestAnHonestCharacterIsNeverCorrected(t *testing.T) {
	for name, link := range map[string]gametest.Link{"direct": {}, "broadband": gametest.Broadband(), "wifi": gametest.WiFi(), "mobile": gametest.Mobile()} {
		t.Run(name, func(t *testing.T) {
			w, random, highest := newWalker(t, link, 0), rand.New(rand.NewPCG(1, 2)), 0.0
			w.enclose()
			w.watch(15*time.Second, func() { w.input, highest = roam(random, w.input), max(highest, w.seen().Y) })
			w.settle()
			if len(w.corrections) > 0 || len(w.Refusals) > 0 || highest < 1.5 {
				t.Errorf("corrections %v, refusals %+v, highest %v", w.corrections, w.Refusals, highest)
			}
		})
	}
}

func TestAnOutageCostsAtMostThreeCorrections(t *testing.T) {
	for _, stall := range []time.Duration{1100, 1300, 1400, 1750, 3000, 8000} {
		for _, jump := range []bool{false, true} {
			w := newWalker(t, gametest.WiFi(), 0)
			w.input = scripts.WalkInput{X: 1, Jump: jump}
			w.watch(time.Second, nil)
			w.client.Stall(stall * time.Millisecond)
			w.watch(stall*time.Millisecond+6*time.Second, nil)
			w.settle()
			if n := len(w.corrections); n < 1 && stall > 1100 || n > 3 { // this link's jitter covers the shortest
				t.Errorf("a stall of %d ms, jumping %v: corrections %v", stall, jump, w.corrections)
			}
		}
	}
}

func TestSlowFramesAndHiddenTabsAreNotCheating(t *testing.T) {
	w := newWalker(t, gametest.Broadband(), 0)
	w.input = scripts.WalkInput{X: 1, Jump: true}
	for range 40 { // four frames a second
		w.client.Paused = true
		w.Run(233 * time.Millisecond)
		w.client.Paused = false
		w.Step()
	}
	if len(w.corrections) > 0 {
		t.Errorf("slow frames were corrected: %v", w.corrections)
	}
	w.client.Paused = true
	w.Run(10 * time.Second)
	if w.state().Airborne {
		t.Error("the hidden tab's character hangs in the air")
	}
	w.client.Paused = false
	w.watch(3*time.Second, nil)
	w.settle()
}

func TestASilentClientFallsOnceTheGracePeriodIsOver(t *testing.T) {
	w := newWalker(t, gametest.Link{}, 0)
	w.input.Jump = true
	w.Until(time.Second, func() bool { return w.state().Airborne })
	start := w.Game.Now()
	w.Run(200 * time.Millisecond)
	w.client.Paused = true
	w.Until(5*time.Second, func() bool { return !w.state().Airborne })
	if air := w.Game.Now() - start; air < 1650*time.Millisecond || air > 1770*time.Millisecond {
		t.Errorf("in the air for %v, and a jump, the grace period and the wait for an update are 1.77s", air)
	}

	w.Run(time.Second)
	w.Game.Despawn(w.floor)
	w.Run(2 * time.Second)
	if y := w.seen().Y; y > -5 {
		t.Errorf("with the floor gone, a silent character is still at %v", y)
	}
}

func TestTheServersOwnMovesTripNothing(t *testing.T) {
	running := func(t *testing.T) *walker {
		w := newWalker(t, gametest.WiFi(), 0)
		w.input.X = 1
		w.Run(time.Second)
		return w
	}
	t.Run("teleport", func(t *testing.T) {
		w := running(t)
		w.Game.Teleport(w.entity, r3.Vec{Z: 100})
		w.Until(time.Second, func() bool { return len(w.corrections) > 0 })
		if drawn := w.client.Entity(w.entity).Drawn().Position; drawn.Z != 100 || w.state().Position.X != 0 {
			t.Errorf("drawn at %v, and the server has %v", drawn, w.state().Position)
		}
		if w.settle(); len(w.corrections) != 1 || !w.corrections[0].Reset {
			t.Errorf("corrections: %v", w.corrections)
		}
	})
	t.Run("write", func(t *testing.T) {
		w := running(t)
		w.Game.On(w.entity).Transform().Position.Z += 2
		w.Until(time.Second, func() bool { return len(w.corrections) > 0 })
		if z := w.client.Entity(w.entity).Drawn().Position.Z; z <= 0 || z > 0.5 {
			t.Errorf("a step after the correction it is drawn at %v, and should have begun to fade", z)
		}
		if w.settle(); len(w.corrections) != 1 || w.state().Position.Z != 2 {
			t.Errorf("at %v, with corrections %v", w.state().Position, w.corrections)
		}
	})
	t.Run("knockback", func(t *testing.T) {
		for _, silent := range []bool{false, true} {
			w := newWalker(t, gametest.WiFi(), 0)
			w.Run(3 * time.Second)
			w.client.Paused = silent
			w.Game.Push(w.entity, r3.Vec{Z: 20})
			w.Run(2 * time.Second)
			if z := w.seen().Z; math.Abs(z-2.333) > 0.01 {
				t.Errorf("silent %v: knocked back by %v m", silent, z)
			}
			w.client.Paused = false
			w.settle()
		}
	})
	t.Run("boost", func(t *testing.T) {
		w := running(t)
		w.state().Config.Speed = 16
		w.Run(time.Second)
		if speed := w.predicted().Velocity.X; speed != 16 {
			t.Errorf("the client predicts %v m/s", speed)
		}
		w.state().Config.Speed = 8
		w.Run(time.Second)
		if w.settle(); len(w.corrections) != 2 {
			t.Errorf("corrections: %v", w.corrections)
		}
	})
	t.Run("platform", func(t *testing.T) {
		w := newWalker(t, gametest.WiFi(), 0)
		platform := solidBox(w.Game, r3.Vec{Y: 2}, r3.Vec{X: 3, Y: 0.5, Z: 3})
		w.Game.Teleport(w.entity, r3.Vec{X: 1, Y: 2.25})
		w.Run(time.Second)
		for tick := 1.0; tick <= 240; tick++ {
			at := w.Game.On(platform).Transform()
			at.Position = r3.Vec{Y: 2 + math.Sin(tick*math.Pi/120), Z: tick / 20}
			at.Rotation = quat.Number(r3.NewRotation(tick*math.Pi/240, r3.Vec{Y: 1}))
			w.Step()
		}
		if w.settle(); r3.Norm(r3.Sub(w.state().Position, r3.Vec{X: -1, Y: 2.25, Z: 12})) > 0.01 {
			t.Errorf("the rider ended at %v", w.state().Position)
		}
	})
	t.Run("resume", func(t *testing.T) {
		w := running(t)
		w.client.Drop()
		w.Run(300 * time.Millisecond)
		w.client.Resume()
		from := w.state().Position.X
		w.Run(time.Second)
		if w.settle(); w.state().Position.X < from+6 {
			t.Errorf("it went from %v to %v", from, w.state().Position.X)
		}
	})
	t.Run("new owner", func(t *testing.T) {
		w := running(t)
		w.Game.Give(w.entity, w.watcher.Player, 0)
		w.Run(time.Second)
		if len(w.client.Driven()) != 0 || len(w.watcher.Driven()) != 1 || len(w.Refusals) > 0 {
			t.Errorf("the old owner drives %d, the new %d; refusals %+v", len(w.client.Driven()), len(w.watcher.Driven()), w.Refusals)
		}
	})
	t.Run("detach and attach", func(t *testing.T) {
		w := running(t)
		w.script.Detach()
		w.Run(time.Second)
		if len(w.client.Driven()) != 0 || w.state() != nil {
			t.Error("the entity is still driven")
		}
		w.Game.Attach(w.entity, scripts.Character{Config: character.Config{Speed: 2}})
		w.Run(time.Second)
		if speed := w.state().Velocity.X; speed != 2 {
			t.Errorf("it runs at %v m/s", speed)
		}
		w.settle()
	})
}

func TestACallStartsWhereItsCallerPredicted(t *testing.T) {
	w := newWalker(t, gametest.Mobile(), 0)
	whereAmI.Handle(w.script, func(c *game.Call, _ struct{}) (r3.Vec, error) { return c.Position, nil })
	w.input.X = 1
	w.Run(time.Second)
	want, reply := w.predicted().Position, bot.Ask(w.client.Entity(w.entity), whereAmI, struct{}{})
	w.Until(3*time.Second, func() bool { return reply.Done })
	if reply.Value != want {
		t.Errorf("the call was made at %v, and handled at %v (%v)", want, reply.Value, reply.Err)
	}
}

func TestACharacterFacesWhereItIsTold(t *testing.T) {
	w := newWalker(t, gametest.Link{}, 0)
	for _, face := range []r3.Vec{{X: 1}, {Z: -1}, {X: -0.6, Z: -0.8}, {Z: 1}} {
		w.input = scripts.WalkInput{FaceX: float32(3 * face.X), FaceZ: float32(3 * face.Z)}
		w.Run(100 * time.Millisecond)
		w.settle()
		got := r3.Rotation(w.watcher.Entity(w.entity).Latest().Rotation).Rotate(r3.Vec{Z: 1})
		if r3.Norm(r3.Sub(got, face)) > 0.01 {
			t.Errorf("told to face %v, it faces %v", face, got)
		}
	}
}

// The SDK's predict.test.ts replays this run through its own walk.
func TestTheSDKsRecordingOfAWalkIsCurrent(t *testing.T) {
	const path = "../client/testdata/walk.recording"
	w := newWalker(t, gametest.Link{}, 0)
	w.enclose()
	w.Game.Spawn(ecs.With(components.At(0, 1, 0)), ecs.With(components.Solid{Shape: collision.Sphere(2), Blocks: collision.Sight}))
	for _, side := range []float64{-1, 1} { // ceilings to crouch under
		solidBox(w.Game, r3.Vec{X: 4.75 * side, Y: 1.5}, r3.Vec{X: 8, Y: 0.2, Z: 16})
	}
	in, start, cramped := scripts.WalkInput{FaceZ: -1}, *w.state(), 0
	start.Config.CrouchHeight = 1.2
	got := gametest.Record(w.Room, scripts.Walk, start, 400, func(random *rand.Rand, s scripts.WalkState) scripts.WalkInput {
		if s.Crouched && !in.Crouch {
			cramped++
		}
		if next := roam(random, in); next != in {
			in, in.Crouch, in.Pitch = next, random.IntN(2) == 0, float32(random.IntN(9)-4)/2
		}
		return in
	})
	if cramped == 0 {
		t.Error("the walk never lacked room to stand up")
	}
	if *updateWalk {
		if err := os.WriteFile(path, got, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if want, err := os.ReadFile(path); err != nil || !bytes.Equal(got, want) {
		t.Errorf("%s is stale (%v): run this test with -update-walk", path, err)
	}
}
