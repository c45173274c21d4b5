package sets_test

import (
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/physics"
	"github.com/umpire/umpire/step"
)

// balls have drag and no friction, as the one in docs/sets.md does.
var balls = game.NewSet("balls", func(t *step.Tick[Stick, physics.Body]) {
	physics.Step(t.Level, t.Delta, t.Members, func(m step.Member[Stick, physics.Body]) (*physics.Body, physics.Kind) {
		m.State.Velocity.X += 5 * t.Delta * float64(m.Input.X)
		return m.State, physics.Kind{Radius: 0.3, Gravity: 20, Bounce: 0.7, Drag: 0.3}
	}, nil)
})

// openTable returns a room with a floor, and a ball on it at 0, 0.3, 0.
func openTable(t *testing.T, framesPerSync int) (*gametest.Room, *game.Scope) {
	r := gametest.Open(t, game.Type{Name: "table", Schema: game.Schema{balls}, FramesPerSync: framesPerSync})
	r.Game.Spawn(ecs.With(components.At(0, -0.5, 0)), ecs.With(components.Solid{Shape: collision.Box(r3.Vec{X: 500, Y: 1, Z: 500})}))
	ball := r.Game.On(r.Game.Spawn(ecs.With(components.At(0, 0.3, 0))))
	balls.Add(ball, physics.Body{})
	return r, ball
}

func TestDragBringsABallToRest(t *testing.T) {
	for _, framesPerSync := range []int{1, 2} {
		r, ball := openTable(t, framesPerSync)
		r.Join()
		r.Game.Push(ball.Entity(), r3.Vec{X: 1, Z: -1})
		r.Run(25 * time.Second)
		if s := balls.State(ball); s.Velocity != (r3.Vec{}) || distance(s.Position, r3.Vec{X: 3.2, Y: 0.3, Z: -3.2}) > 0.25 {
			t.Errorf("with %d frames in a sync it is %+v", framesPerSync, *s)
		}
	}
}

func TestMembersThatAreSolidsMoveAsOthersDo(t *testing.T) {
	var ends [2]r3.Vec
	for i, solid := range []bool{false, true} {
		r, ball := openTable(t, 2)
		c := r.Join(gametest.Over(steady))
		cue := r.Game.On(c.Player.Spawn(0, ecs.With(components.At(-2, 0.3, 0))))
		balls.Drive(cue, physics.Body{})
		if solid {
			ecs.Set(r.Game.World(), ball.Entity(), components.Solid{Shape: collision.Sphere(0.3)})
			ecs.Set(r.Game.World(), cue.Entity(), components.Solid{Shape: collision.Sphere(0.3)})
		}
		var stick Stick
		bot.PredictSet(c.Client, balls, func(*bot.Entity, physics.Body) Stick { return stick })
		c.OnCorrection(func(_ *bot.Entity, by bot.Correction) { t.Errorf("solid %v: corrected by %+v", solid, by) })
		r.Run(2 * time.Second)
		stick.X = 1
		r.Run(2 * time.Second)

		ends[i] = ball.Transform().Position
		_, blocked := r.Game.Level().Ray(r3.Add(ends[i], r3.Vec{Z: 2}), ends[i])
		if drawn := c.Entity(ball.Entity()).Drawn().Position; blocked != solid || ends[i].X < 1 || distance(drawn, ends[i]) > 1.5 {
			t.Errorf("solid %v: it is at %v, is drawn at %v, and blocks a ray: %v", solid, ends[i], drawn, blocked)
		}
	}
	if ends[0] != ends[1] {
		t.Errorf("the ball ends at %v, and as a solid at %v", ends[0], ends[1])
	}
}
