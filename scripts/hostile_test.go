package scripts_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/internal/geom"
	"github.com/umpire/umpire/scripts"
)

// Random bytes seldom get past the parser. These ops all do, with extreme values in any order.
func TestWellFormedNonsenseHarmsNobodyElse(t *testing.T) {
	for seed := range uint64(6) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { sendNonsense(t, seed) })
	}
}

func sendNonsense(t *testing.T, seed uint64) {
	random, gun := rand.New(rand.NewPCG(seed, 2)), game.NewTrigger("gun")
	room := gametest.Open(t, game.Type{
		Name: "nonsense", Schema: game.Schema{gun}, Grace: pick(random, []time.Duration{0, game.None}),
		Interest: pick(random, []game.Interest{{}, {Radius: 2}}), Precision: pick(random, []components.Precision{{}, {Position: 0.001}}),
	})
	r := room.Game
	r.Spawn(ecs.With(components.At(0, -1, 0)), ecs.With(components.Solid{Shape: collision.Box(r3.Vec{X: 9, Y: 2, Z: 9})}))
	hostile, honest := room.Join(), room.Join()
	spawn := func(parts ...ecs.Part) ecs.Entity {
		parts = append(parts, ecs.With(components.At(0, 0, 0)), ecs.With(components.Hitbox{Shape: collision.Sphere(1), Turns: true}))
		e := hostile.Player.Spawn(components.MayMoveUnchecked|components.MayScale, parts...)
		r.Attach(e, scripts.Weapon{Trigger: gun, Hitscan: random.IntN(2) == 0, Radius: float64(random.IntN(2))})
		return e
	}
	free, limited, walker := spawn(), spawn(), spawn()
	crate := spawn(ecs.With(components.Solid{Shape: collision.Box(r3.Vec{X: 1, Y: 1, Z: 1})}))
	r.Attach(limited, scripts.SpeedLimit{})
	r.Attach(walker, scripts.SpeedLimit{Body: &character.Config{}})
	room.Run(time.Second / 4)

	number := func() float64 { return pick(random, []float64{0, 0, 0.1, 1e-300, -3, 1e5, 1e9, -1e9}) }
	vector := func() r3.Vec { return r3.Vec{X: number(), Y: number(), Z: number()} }
	spans := []time.Duration{0, time.Microsecond, time.Second / 60, time.Second / 60, time.Second / 4, 24 * time.Hour, -time.Second}
	nonsense := func() gametest.Op {
		e := pick(random, []ecs.Entity{free, limited, walker, crate})
		move := gametest.Move{
			Entity: e, Epoch: ecs.Get[components.CorrectionState](r.World(), e).Epoch,
			Position: pick(random, []*r3.Vec{nil, new(vector())}), Scale: pick(random, []*r3.Vec{nil, new(vector())}),
			Rotation: pick(random, []*quat.Number{nil, new(geom.Unit(quat.Number{Real: 1, Imag: number(), Jmag: number()}))}),
			Progress: pick(random, []*uint64{nil, nil, nil, new(uint64(0)), new(uint64(300)), new(uint64(math.MaxUint64))}),
		}
		return pick(random, []gametest.Op{
			gametest.Ack{Tick: hostile.Tick() >> random.IntN(2), Delay: pick(random, spans)}, gametest.Step{Time: pick(random, spans)}, move, move,
			gametest.Call{Entity: e, Name: "gun", Args: game.Aim{Direction: r3.Unit(r3.Add(vector(), r3.Vec{X: 1})), Shot: 1}},
		})
	}
	hostile.Hostile().Rewrite = func(op gametest.Op) []gametest.Op {
		ops := []gametest.Op{op}
		if _, ok := op.(gametest.Ack); ok {
			for range 30 {
				ops = append(ops, nonsense())
			}
		}
		return ops
	}
	room.Run(4 * time.Second)

	if hostile.Err != nil || honest.Err != nil || honest.Desyncs() > 0 {
		t.Errorf("the connections ended with %v and %v, and the honest one had %d desyncs", hostile.Err, honest.Err, honest.Desyncs())
	}
	if at := r.On(limited).Transform().Position; !(geom.Horizontal(at) <= 10*5.1) {
		t.Errorf("the limited entity got to %v", at)
	}
}

func TestWithNoGraceAShooterCannotDartOutAndBack(t *testing.T) {
	gun := game.NewTrigger("gun")
	room := gametest.Open(t, game.Type{Name: "dart", Schema: game.Schema{gun}, Grace: game.None})
	c := room.Join()
	e := c.Player.Spawn(components.MayMove, ecs.With(components.At(0, 0, 0)))
	var origins []r3.Vec
	room.Game.Attach(e, scripts.SpeedLimit{}, scripts.Weapon{Trigger: gun, OnFire: func(s *scripts.Shot) { origins = append(origins, s.Origin) }})
	room.Run(time.Second)
	var ops []gametest.Op
	for i := 1; i <= 40; i++ {
		ops = append(ops, gametest.Step{Time: time.Second / 4}, gametest.Move{Entity: e, Epoch: 1, Position: &r3.Vec{X: 2 * float64(min(i, 40-i))}})
		if i == 20 {
			ops = append(ops, gametest.Call{Entity: e, Name: "gun", Args: game.Aim{Direction: r3.Vec{X: 1}, Shot: 1}})
		}
	}
	c.Hostile().Send(ops...)
	room.Run(time.Second)
	if len(origins) != 1 || origins[0].X > 0.34 {
		t.Errorf("the shots start at %v, want one within a sync's travel of the origin", origins)
	}
}
