package flat_test

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"testing"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/flat"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/level"
	"github.com/umpire/umpire/scripts"
)

const dt = 1.0 / 60

// run takes steps with one input, and returns the least y on the way.
func run(l *collision.Level, s *flat.State, in flat.Input, steps int) (top float64) {
	top = s.Position.Y
	for range steps {
		flat.Platformer(character.Config{}, l, s, in, dt)
		top = min(top, s.Position.Y)
	}
	return top
}

func Example() {
	room := &collision.Level{Flat: collision.Flat{Unit: 16, YDown: true}}
	room.Add(collision.Collider{Shape: flat.Rect(16, 200), Position: r3.Vec{X: 108}})
	var s flat.State
	for range 60 {
		flat.TopDown(character.Config{Radius: 6, Speed: 200}, room, &s, flat.Input{X: 1}, 1.0/60)
	}
	fmt.Printf("%.1f\n", s.Position.X)
	// Output: 94.0
}

func TestNeitherControllerCatchesOnSeams(t *testing.T) {
	var tiles []collision.Collider
	for x := -16.0; x < 1600; x += 16 {
		tiles = append(tiles, collision.Collider{Shape: collision.Box(at(16, 16)), Position: at(x, 8)}) // with no depth
	}
	var runner flat.State
	run(levelOf(side, tiles...), &runner, flat.Input{X: 1}, 600)
	near(t, "the runner's x", runner.Position.X, 1280, 6)
	near(t, "the runner's y", runner.Position.Y, 0, 1e-6)

	walker, l := flat.State{Position: at(0, -6.4)}, levelOf(above, tiles...)
	for range 600 {
		flat.TopDown(character.Config{}, l, &walker, flat.Input{X: 1, Y: 1}, dt)
	}
	near(t, "the walker's speed along the wall", walker.Velocity.X, 128/math.Sqrt2, 1)
	near(t, "the walker's y", walker.Position.Y, -6.4, 1e-6)
}

func TestAPlatformerStaysOnSlopes(t *testing.T) {
	hill := collision.Collider{Shape: flat.Rect(100, 100), Position: at(120, 30), Rotation: flat.Turn(math.Pi / 4)}
	l, top := levelOf(side, rect(-50, 0, 500, 16), hill), 0.0
	var s flat.State
	for step := range 150 {
		top = min(top, run(l, &s, flat.Input{X: 1}, 1))
		if s.Airborne {
			t.Fatalf("it left the ground in step %d, at %v", step, s.Position)
		}
	}
	near(t, "the top", top, 30-50*math.Sqrt2, 1)
	near(t, "the end", s.Position.Y, 0, 0.02)
}

func TestAJumpIsCutShortButAPushIsNot(t *testing.T) {
	l := levelOf(side, rect(-50, 0, 100, 16))
	height := func(held int, push float64) float64 {
		var s flat.State
		run(l, &s, flat.Input{}, 1)
		s.Velocity.Y = -push
		return -min(run(l, &s, flat.Input{Jump: true}, held), run(l, &s, flat.Input{}, 60))
	}
	near(t, "a held jump", height(60, 0), 1.62*16, 0.1)
	near(t, "a tap", height(2, 0), 8, 0.5)
	near(t, "a push during a tap", height(2, 144), 1.62*16, 0.1)
}

func TestAJumpCountsJustBeforeAndAfterTheGround(t *testing.T) {
	l := levelOf(side, rect(-50, 0, 60, 16))
	for late, want := range map[int]bool{1: true, 5: true, 8: false} {
		var s flat.State
		for !s.Airborne {
			run(l, &s, flat.Input{X: 1}, 1)
		}
		run(l, &s, flat.Input{X: 1}, late-1)
		if top := run(l, &s, flat.Input{X: 1, Jump: true}, 30); top < -10 != want {
			t.Errorf("a jump %d steps after the ledge reached %v", late, top)
		}
	}
	for early, want := range map[int]bool{2: true, 5: true, 9: false} {
		s := flat.State{Position: at(0, -199)} // it lands in step 60
		run(l, &s, flat.Input{}, 60-early)
		run(l, &s, flat.Input{Jump: true}, early+10)
		if s.Airborne != want {
			t.Errorf("a press %d steps before landing left it at %v", early, s.Position)
		}
	}
}

func TestOneWayFloors(t *testing.T) {
	for kind, dropsTo := range map[collision.OneWay]float64{collision.DropThrough: 0, collision.NoDrop: -20} {
		l := levelOf(side, rect(-200, 0, 400, 16), oneWay(kind, rect(20, -20, 60, 4)))
		var s flat.State
		run(l, &s, flat.Input{X: 1}, 25)
		near(t, "x after walking into one from the side", s.Position.X, 48, 1)
		run(l, &s, flat.Input{Jump: true}, 60)
		near(t, "y after a jump from below", s.Position.Y, -20, 0.02)
		run(l, &s, flat.Input{Drop: true}, 1)
		run(l, &s, flat.Input{}, 60)
		near(t, fmt.Sprintf("y after a drop on kind %d", kind), s.Position.Y, dropsTo, 0.02)
	}
}

func TestADropLeavesNoJump(t *testing.T) {
	l := levelOf(side, oneWay(collision.DropThrough, rect(-50, 0, 100, 4)))
	var s flat.State
	run(l, &s, flat.Input{}, 2)
	run(l, &s, flat.Input{Drop: true}, 1)
	if top := run(l, &s, flat.Input{Jump: true}, 30); top <= 0 {
		t.Errorf("it jumped back up to %v", top)
	}
}

func TestTheSideOfAOneWayFloorIsNoWall(t *testing.T) {
	post := oneWay(collision.NoDrop, rect(20, -100, 16, 200))
	post.Rotation = flat.Turn(1e-9)
	var s flat.State
	run(levelOf(side, rect(-50, 0, 400, 16), post), &s, flat.Input{X: 1}, 60)
	near(t, "x", s.Position.X, 122.7, 0.1)
}

func TestAPlatformerCrouchesUnderACeilingAndStaysDownThere(t *testing.T) {
	l, body := levelOf(side, rect(-50, 0, 400, 16), rect(30, -40, 40, 20)), character.Config{CrouchHeight: 18}
	var s flat.State
	play := func(in flat.Input, steps int) {
		for range steps {
			flat.Platformer(body, l, &s, in, dt)
		}
	}
	play(flat.Input{X: 1}, 30)
	if s.Position.X > 30 {
		t.Fatalf("upright, it reached %v", s.Position)
	}
	play(flat.Input{X: 1, Crouch: true}, 25)
	play(flat.Input{}, 10)
	if !s.Crouched || s.Position.X < 40 || s.Position.X > 60 {
		t.Errorf("under the ceiling it is %+v", s)
	}
	play(flat.Input{X: 1}, 60)
	if s.Crouched || s.Position.X < 80 {
		t.Errorf("past the ceiling it is %+v", s)
	}
}

func TestBadNumbersDoNoHarm(t *testing.T) {
	nan := float32(math.NaN())
	for _, step := range []func(character.Config, *collision.Level, *flat.State, flat.Input, float64){flat.TopDown, flat.Platformer} {
		s := flat.State{Position: r3.Vec{X: 1, Z: 9}, Velocity: at(math.Inf(1), math.NaN())}
		step(character.Config{}, nil, &s, flat.Input{X: nan, Y: nan}, dt)
		step(character.Config{}, nil, &s, flat.Input{X: 1}, math.NaN())
		if s.Position.X != 1 || !(math.Abs(s.Position.Y) < 0.01) || s.Position.Z != 0 {
			t.Errorf("it went to %v", s.Position)
		}
	}
}

func TestAngles(t *testing.T) {
	for _, angle := range []float64{0, 1, -2, 3, math.Pi} {
		sin, cos := math.Sincos(angle)
		near(t, "the angle", flat.Angle(flat.Turn(angle)), angle, 1e-12)
		near(t, "the y of +x", r3.Rotation(flat.Turn(angle)).Rotate(at(1, 0)).Y, sin, 1e-12)
		facing, _ := flat.Facing(3*cos, 3*sin)
		near(t, "the angle of a facing", flat.Angle(facing), angle, 1e-9)
	}
}

func TestEveryLengthOfABodyFollowsTheUnit(t *testing.T) {
	metres, pixels := reflect.ValueOf(character.Config{}.WithDefaults()), reflect.ValueOf(character.Config{}.WithDefaultsFor(side))
	for field, value := range metres.Fields() {
		if value.CanFloat() && field.Name != "MaxSlope" && field.Name != "CrouchPace" {
			near(t, field.Name, pixels.FieldByIndex(field.Index).Float(), 16*value.Float(), 0)
		}
	}
}

// client/test/flat.test.ts replays these. With -seeds, the runs are that many times as long.
func TestTheSDKsRecordings(t *testing.T) {
	var all []byte
	for i, w := range worlds {
		h := &hands{Rand: rand.New(rand.NewPCG(7, uint64(i)))}
		room := gametest.Open(t, game.Type{Name: "flat", Flat: w.flat, TickRate: w.tickRate, Level: level.New(course(w.flat, h.Rand))})
		start, body, steps := at(0, 9*w.flat.Unit*w.flat.Up()), w.body.WithDefaultsFor(w.flat), 400**seeds
		if w.flat.Side {
			body.CrouchHeight = 0.6 * body.Height
			step := 0
			all = append(all, gametest.Record(room, scripts.Run, scripts.RunState{Position: start, Config: body}, steps,
				func(*rand.Rand, scripts.RunState) scripts.RunInput {
					in := runInput(h.next())
					step++
					in.Crouch = step%70 > 45
					return in
				})...)
		} else {
			all = append(all, gametest.Record(room, scripts.Move, scripts.MoveState{Position: start, Config: body}, steps/2,
				func(*rand.Rand, scripts.MoveState) scripts.MoveInput { return moveInput(h.next()) })...)
		}
	}
	golden(t, "flat-steps.jsonl", all)
}

func golden(t *testing.T, name string, got []byte) {
	t.Helper()
	path := "../client/testdata/" + name
	if *update {
		if err := os.WriteFile(path, got, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if want, _ := os.ReadFile(path); *seeds == 1 && !bytes.Equal(got, want) {
		t.Errorf("%s is out of date: run go test ./flat -update, and then the SDK's tests", path)
	}
}

func BenchmarkPlatformer(b *testing.B) {
	h := &hands{Rand: rand.New(rand.NewPCG(1, 1))}
	l, s := levelOf(side, course(side, h.Rand)...), flat.State{}
	for b.Loop() {
		flat.Platformer(character.Config{}, l, &s, h.next(), dt)
	}
}
