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
