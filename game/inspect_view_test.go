package game_test

import (
	"testing"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/internal/host"
	mapped "github.com/umpire/umpire/internal/plan"
)

func TestAnInspectionMarksWhatAPlayerIsNotSentAndWhatEachSolidIs(t *testing.T) {
	room := gametest.Open(t, game.Type{Name: "map", Sight: game.Sight{Range: 20}})
	r, c := room.Game, room.Join()
	c.Player.Spawn(0, atMark(0), ecs.With(components.Eye{Height: 1.5}))
	r.Spawn(ecs.With(components.At(5, 0, 0)), ecs.With(components.Hidden{}))
	r.Spawn(atMark(1), ecs.With(components.Hidden{}))
	r.Spawn(atMark(2), ecs.With(components.Groups{"other"}))
	for _, solid := range []components.Solid{{}, {Blocks: collision.Walkers}, {Blocks: collision.Sight}, {OneWay: collision.NoDrop}} {
		solid.Shape = collision.Box(r3.Vec{X: 1, Y: 4, Z: 1})
		r.Spawn(atMark(3), ecs.With(solid))
	}
	r.AddVolume(collision.Collider{Shape: collision.Sphere(1)}).Remove()
	r.On(r.Spawn(atMark(4))).AddVolume(collision.Collider{Shape: collision.Sphere(2), Position: r3.Vec{X: 1}})
	room.Sync()

	controls := game.Internals(host.Door{}).Controls(r)
	in := controls.Inspect(ecs.Entity{}, c.Player.Entity())
	var kinds []string
	unsent, hidden := 0, 0
	for _, m := range in.Markers {
		held := false
		for _, e := range c.Entities() {
			held = held || e.ID().String() == m.Entity
		}
		expectEqual(t, "whether "+m.Entity+" is unsent", m.Unsent, !held)
		if m.Unsent {
			unsent++
		}
		if m.Hidden {
			hidden++
		}
		if m.Solid != [3]float32{} {
			kinds = append(kinds, m.Kind)
			expectEqual(t, "a solid's span", m.Span, [2]float32{-2, 2})
		}
	}
	expectList(t, "the counts of unsent and hidden", []int{unsent, hidden}, 2, 2)
	expectList(t, "the kinds", kinds, "", "clear", "smoke", "floor")
	expectList(t, "the eyes", in.Eyes, mapped.Eye{Height: 1.5, Range: 20})
	expectList(t, "the volumes", in.Volumes, mapped.Shape{X: 401, Solid: [3]float32{2: 2}, Kind: "volume", Span: [2]float32{-2, 2}})

	for _, m := range controls.Inspect(ecs.Entity{}, r.Entity()).Markers {
		expectEqual(t, "with no viewer, whether "+m.Entity+" is unsent", m.Unsent, false)
	}
}
