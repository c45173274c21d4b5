package fog_test

import (
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/scripts"
)

var (
	health = game.NewProp[int32]("health")
	enemy  = game.NewProp[ecs.Entity]("enemy")
	shout  = game.NewEvent[string]("shout")
	flash  = game.NewEvent[struct{}]("flash", game.Fleeting)
	poke   = game.NewRequest[struct{}, ecs.Entity]("poke")
	rifle  = game.NewTrigger("rifle")
)

// The yard has a wall along z = 5, from x = -20 to 0. South is where a viewer stands.
var (
	south     = r3.Vec{X: -10}
	north     = r3.Vec{X: -10, Z: 10} // behind the wall
	northEast = r3.Vec{X: 30, Z: 10}  // in plain view
)

type yard struct {
	*gametest.Room
	t    *testing.T
	wall ecs.Entity
}

func openYard(t *testing.T, kind game.Type, options ...gametest.Option) *yard {
	t.Helper()
	kind.Name, kind.MaxSpectators = "yard", 2
	kind.Schema = append(game.Schema{health, enemy, shout, flash, poke, rifle}, kind.Schema...)
	y := &yard{Room: gametest.Open(t, kind, options...), t: t}
	y.box(r3.Vec{Y: -0.5}, r3.Vec{X: 400, Y: 1, Z: 400}, 0)
	y.wall = y.box(r3.Vec{X: -10, Z: 5}, r3.Vec{X: 20, Y: 16, Z: 1}, 0)
	return y
}

func at(p r3.Vec) ecs.Part { return ecs.With(components.At(p.X, p.Y, p.Z)) }

func (y *yard) box(centre, size r3.Vec, blocks collision.Layers) ecs.Entity {
	return y.Game.Spawn(at(centre), ecs.With(components.Solid{Shape: collision.Box(size), Blocks: blocks}))
}

var (
	hidden = ecs.With(components.Hidden{})
	hitbox = ecs.With(components.Standing(0.4, 1.8))
)

// A person is a client with a hidden body that it moves.
type person struct {
	*gametest.Client
	body ecs.Entity
}

func (y *yard) person(p r3.Vec, team components.Team, options ...gametest.JoinOption) person {
	c := y.Join(options...)
	c.Player.SetTeam(team)
	body := c.Player.Spawn(components.MayMove, at(p), hitbox, hidden)
	y.Game.Attach(body, scripts.SpeedLimit{Body: &character.Config{}})
	return person{c, body}
}

// monster spawns a hidden entity that the server moves.
func (y *yard) monster(p r3.Vec, parts ...ecs.Part) ecs.Entity {
	return y.Game.Spawn(append(parts, at(p), hitbox, hidden)...)
}

func (y *yard) transform(e ecs.Entity) *components.Transform {
	return ecs.Get[components.Transform](y.Game.World(), e)
}

// expect runs until what was seen has ceased to linger, and checks whether a client then has an entity.
func (y *yard) expect(c *gametest.Client, e ecs.Entity, sent bool, when string) {
	y.t.Helper()
	y.Run(200 * time.Millisecond)
	if got := c.Entity(e) != nil; got != sent {
		y.t.Errorf("%s: sent is %v, want %v", when, got, sent)
	}
}
