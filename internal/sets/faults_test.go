package sets_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/step"
)

type Gear struct{ Index int }

type Cart struct {
	Position r3.Vec
	Stuck    int // is added to the index
}

// carts has a step that trusts an index, and panics with its work half done.
var carts = game.NewSet("carts", func(t *step.Tick[Gear, Cart]) {
	for _, m := range t.Members {
		m.State.Position.Z++
		m.State.Position.X += []float64{0, 1}[m.Input.Index+m.State.Stuck]
	}
})

// A lenient test notes its failures, and goes on.
type lenient struct {
	*testing.T
	failures []string
}

func (l *lenient) Fatalf(format string, args ...any) {
	l.failures = append(l.failures, fmt.Sprintf(format, args...))
}

func TestAnInputThatPanicsTheStepFailsATestAndClosesNoRoom(t *testing.T) {
	synctest.Test(t, testAnInputThatPanics)
}

func testAnInputThatPanics(t *testing.T) {
	test, yard := &lenient{T: t}, game.Type{Name: "yard", Schema: game.Schema{carts}}
	r := gametest.Serve(test, umpire.Config{}, yard)
	faulty, honest := r.Join(bot.Options{}), r.Join(bot.Options{}, gametest.Over(steady))
	room := r.Rooms(yard)[0]
	var refusals []game.Refusal
	room.OnRefusal(func(f game.Refusal) { refusals = append(refusals, f) })
	drive := func(c *gametest.Client) *game.Scope {
		cart := room.On(c.Player.Spawn(0, ecs.With(components.At(0, 0, 0))))
		carts.Drive(cart, Cart{})
		return cart
	}
	bad, good := drive(faulty), drive(honest)
	faulty.Hostile().Rewrite = gametest.OnlyAcks
	bot.PredictSet(honest.Client, carts, func(*bot.Entity, Cart) Gear { return Gear{1} })
	r.Run(2 * time.Second)

	from := honest.Entity(good.Entity()).Drawn().Position
	for range 60 {
		faulty.Hostile().Send(gametest.Input{Entity: bad.Entity(), Number: room.Tick() + 2, Value: Gear{7}})
		r.Step()
	}
	if moved := r3.Sub(honest.Entity(good.Entity()).Drawn().Position, from); distance(moved, r3.Vec{X: 60, Z: 60}) > 2 || room.Failed() {
		t.Errorf("another player moved by %v", moved)
	}
	if is := bad.Transform().Position; is != (r3.Vec{Z: good.Transform().Position.Z}) {
		t.Errorf("the faulty player is at %v", is)
	}
	if len(refusals) == 0 || slices.ContainsFunc(refusals, func(f game.Refusal) bool { return f.Player != faulty.Player || f.Rule != "step-panic" }) {
		t.Errorf("refused: %+v", refusals)
	}
	if len(test.failures) != 1 || !strings.Contains(test.failures[0], "index out of range [7]") || !strings.Contains(test.failures[0], "faults_test.go") {
		t.Fatalf("the test failed with %q", test.failures)
	}

	carts.State(good).Stuck = 9 // no input is to blame for this
	r.Run(time.Second)
	if len(test.failures) != 2 || !room.Failed() {
		t.Errorf("the room goes on, after %q", test.failures)
	}
}

func TestAGuessThatPanicsTheStepStopsNoClient(t *testing.T) {
	// The server's state never has the other cart's index at 2, but a prediction that repeats its input does.
	timed := game.NewSet("timed", func(t *step.Tick[Gear, Cart]) {
		for _, m := range t.Members {
			m.State.Position.X += []float64{1, 1}[m.Input.Index*int(1+t.Number/200)]
		}
	})
	r := gametest.Open(t, game.Type{Name: "yard", Schema: game.Schema{timed}})
	viewer, other := r.Join(gametest.Over(gametest.Link{Delay: 200 * time.Millisecond})), r.Join()
	var cart *game.Scope
	for _, c := range []*gametest.Client{other, viewer} {
		cart = r.Game.On(c.Player.Spawn(0, ecs.With(components.At(0, 0, 0))))
		timed.Drive(cart, Cart{})
		bot.PredictSet(c.Client, timed, func(*bot.Entity, Cart) (gear Gear) {
			if c == other && r.Game.Tick() < 188 {
				gear.Index = 1
			}
			return gear
		})
	}
	r.Run(4 * time.Second)
	if drawn := viewer.Entity(cart.Entity()).Drawn().Position; drawn.X <= cart.Transform().Position.X {
		t.Errorf("the viewer draws their cart at %v", drawn)
	}
}
