package sets_test

import (
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/step"
)

type Bell struct {
	Position r3.Vec
	Rings    int // in the next tick
	At       ecs.Entity
}

var bells = game.NewSet("bells", func(t *step.Tick[Stick, Bell]) {
	for _, m := range t.Members {
		for ; m.State.Rings > 0; m.State.Rings-- {
			t.Emit(step.Effect{Name: "ring", A: m.Entity, B: m.State.At})
		}
	}
})

func TestAViewerGetsTheEffectsOfWhatTheySee(t *testing.T) {
	r := gametest.Open(t, game.Type{Name: "tower", Schema: game.Schema{bells}})
	spawn := func(parts ...ecs.Part) *game.Scope {
		return r.Game.On(r.Game.Spawn(append(parts, ecs.With(components.At(0, 0, 0)))...))
	}
	secret := ecs.With(components.Groups{"secret"})
	hidden, bell, wall, hiddenWall := spawn(secret), spawn(), spawn(), spawn(secret)
	bells.Add(hidden, Bell{})
	bells.Add(bell, Bell{})
	c, heard := r.Join(), 0
	bot.PredictSet(c.Client, bells, func(*bot.Entity, Bell) Stick { return Stick{} })
	c.OnEffect(func(step.Effect) { heard++ })
	r.Run(time.Second)
	for name, test := range map[string]struct {
		at                  ecs.Entity
		hidden, rings, want int
	}{
		"beside many that are hidden": {hidden: 200, rings: 1, want: 1},
		"too many":                    {rings: 200, want: 128},
		"at what is no member":        {at: wall.Entity(), rings: 1, want: 1},
		"at a hidden one":             {at: hiddenWall.Entity(), rings: 1},
	} {
		heard, bells.State(hidden).Rings = 0, test.hidden
		*bells.State(bell) = Bell{Rings: test.rings, At: test.at}
		r.Run(time.Second)
		if heard != test.want {
			t.Errorf("%s: %d were heard", name, heard)
		}
	}
}

func TestAnEntityOutsideTheSetHearsNoneOfTheOthersEffects(t *testing.T) {
	r := openRink(t)
	s, former := r.skate(steady, 0), r.addPuck(0, 50)
	play.OnEffect(r.Game.On(former.Entity()), func(e step.Effect) { t.Errorf("it heard %+v", e) })
	former.Detach()
	s.stick.X = 1
	r.Run(2 * time.Second)
	if len(r.touches) == 0 {
		t.Error("the room heard nothing")
	}
}

// horns sound in every tick for which they are pressed.
var horns = game.NewSet("horns", func(t *step.Tick[Stick, Bell]) {
	for _, m := range t.Members {
		if m.Input.X != 0 {
			t.Emit(step.Effect{Name: "honk", A: m.Entity, Strength: float64(t.Number)})
		}
	}
})

// A honker drives a horn, and counts what they hear of each tick.
type honker struct {
	*gametest.Client
	horn  ecs.Entity
	stick Stick
	heard map[float64]int
	total int
}

func openStreet(t *testing.T, players int) (r *gametest.Room, honkers []*honker, honks *int) {
	r, honks = gametest.Open(t, game.Type{Name: "street", Schema: game.Schema{horns}}), new(int)
	horns.OnEffect(r.Game, func(step.Effect) { *honks++ })
	for range players {
		h := &honker{Client: r.Join(gametest.Over(gametest.Link{Delay: 100 * time.Millisecond})), heard: map[float64]int{}}
		h.horn = h.Player.Spawn(0, ecs.With(components.At(0, 0, 0)))
		horns.Drive(r.Game.On(h.horn), Bell{})
		bot.PredictSet(h.Client.Client, horns, func(*bot.Entity, Bell) Stick { return h.stick })
		h.OnEffect(func(e step.Effect) { h.heard[e.Strength]++; h.total++ })
		honkers = append(honkers, h)
	}
	r.Run(3 * time.Second)
	return r, honkers, honks
}

func TestAPlayersOwnEffectsFireAtOnce(t *testing.T) {
	r, players, honks := openStreet(t, 2)
	players[0].stick.X = 1
	if r.Step(); players[0].total != 1 {
		t.Errorf("in the frame of the press, %d fired", players[0].total)
	}
	r.Run(time.Second)
	players[0].stick.X = 0
	r.Run(time.Second)
	if own, other := players[0].total, players[1].total; own != *honks || other < *honks || other > *honks+6 {
		t.Errorf("of %d effects, their player heard %d and another %d", *honks, own, other)
	}
}

func TestATouchThatAnotherPlayerPullsOutOfIsNotHeard(t *testing.T) {
	r := openRink(t)
	viewer, striker := r.skate(gametest.Link{Delay: 200 * time.Millisecond}, 20), r.skate(steady, 0)
	guessed := false
	for frame := range 60 {
		striker.stick.X = 1
		if frame >= 27 {
			striker.stick.X = -1
		}
		r.Step()
		puck, _ := bot.Member(viewer.Entity(r.puck.Entity()), play)
		guessed = guessed || puck.Touches > 0
	}
	if r.Run(time.Second); !guessed || len(r.touches) > 0 || len(viewer.effects) > 0 {
		t.Errorf("predicted: %v; the server had %v, and the viewer heard %v", guessed, r.touches, viewer.effects)
	}
}

func TestEffectsCeaseInAnOutageAboutWhenTheServersDo(t *testing.T) {
	r, players, honks := openStreet(t, 1)
	h := players[0]
	h.stick.X = 1
	r.Run(time.Second)
	h.Drop()
	r.Run(2 * time.Second)
	if h.total < *honks || h.total > *honks+15 {
		t.Errorf("of %d effects, %d were heard", *honks, h.total)
	}
}

func TestAResumeRepeatsNoEffect(t *testing.T) {
	r, players, _ := openStreet(t, 1)
	h := players[0]
	h.stick.X = 1
	r.Run(time.Second)
	h.Drop()
	h.Resume()
	r.Run(100 * time.Millisecond)
	h.stick.X = 0
	r.Run(2 * time.Second)
	if h.total < 60 || h.total != len(h.heard) {
		t.Errorf("%d effects fired for %d ticks", h.total, len(h.heard))
	}
}
