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
)

func TestAMemberIsJudgedWhereEachCallerDrewIt(t *testing.T) {
	type Aim struct{ At r3.Vec }
	point := game.NewRPC[Aim]("point")
	r := openRink(t, func(kind *game.Type) { kind.Schema = append(kind.Schema, point) })
	puck := r.Game.Attach(r.Game.Spawn(ecs.With(components.At(0, 0, -20)), ecs.With(components.Hitbox{Shape: collision.Sphere(1)})),
		game.ScriptFunc(func(s *game.Scope) { play.Add(s, Disc{}) }))
	var misses []float64
	point.Handle(r.Game, func(c *game.Call, aim Aim) error {
		for _, hitbox := range c.Rewind().Hitboxes() {
			misses = append(misses, distance(hitbox.Position, aim.At))
		}
		return nil
	}, game.Anyone())
	driver, watcher := r.skate(steady, 20), r.watch(gametest.Over(steady))
	r.Run(2 * time.Second)
	r.Game.Push(puck.Entity(), r3.Vec{X: 25})
	r.Run(time.Second) // it now goes about 0.15 m in a tick
	if apart := distance(driver.drawn(puck), watcher.drawn(puck)); apart < 1 {
		t.Fatalf("the two draw it only %.2f m apart", apart)
	}
	for _, s := range []*skater{driver, watcher} {
		bot.Call(s.Room(), point, Aim{s.drawn(puck)})
	}
	if r.Run(time.Second); len(misses) != 2 || max(misses[0], misses[1]) > 0.35 {
		t.Errorf("it was tested %v m from where they drew it", misses)
	}
}
