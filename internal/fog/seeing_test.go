package fog_test

import (
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
)

var eye = ecs.With(components.Eye{})

func (y *yard) hold(child, parent ecs.Entity) ecs.Entity {
	y.t.Helper()
	if err := y.Game.SetParent(child, parent, r3.Vec{}); err != nil {
		y.t.Fatal(err)
	}
	return child
}

func TestOnlyEyesAndHitboxesSee(t *testing.T) {
	thrown := ecs.With(components.NoFollow{})
	for name, c := range map[string]struct {
		parts []ecs.Part
		may   components.Permission
		held  bool
		sees  bool
	}{
		"a flag":               {parts: []ecs.Part{hidden}},
		"a camera":             {may: components.MayMoveUnchecked},
		"an eye":               {parts: []ecs.Part{eye}, sees: true},
		"a hitbox":             {parts: []ecs.Part{hitbox}, sees: true},
		"a thrown hitbox":      {parts: []ecs.Part{hitbox, thrown}},
		"a thrown eye":         {parts: []ecs.Part{eye, thrown}, sees: true},
		"a hitbox that's held": {parts: []ecs.Part{hitbox}, held: true},
		"an eye that's held":   {parts: []ecs.Part{eye}, held: true, sees: true},
	} {
		y := openYard(t, game.Type{Parenting: true})
		viewer, monster := y.Join(), y.monster(north)
		e := viewer.Player.Spawn(c.may, append(c.parts, at(r3.Vec{X: -12, Z: 10}))...)
		if c.held {
			if err := y.Game.SetParent(e, viewer.Player.Spawn(0, at(south), hitbox), r3.Vec{Z: 8}); err != nil {
				t.Fatal(err)
			}
		}
		y.expect(viewer, monster, c.sees, name)
		y.Game.Despawn(viewer.Player.Spawn(0, at(south), hitbox))
		viewer.Player.Spawn(0, at(south), hitbox)
		y.expect(viewer, monster, c.sees, name+", beside a building")
		ecs.Remove[components.Eye](y.Game.World(), e)
		ecs.Remove[components.Hitbox](y.Game.World(), e)
		y.expect(viewer, monster, false, name+", dead")
	}
}

func TestARoomInWhichNothingSeesSaysSo(t *testing.T) {
	for want, part := range []ecs.Part{eye, {}} {
		var log strings.Builder
		y := openYard(t, game.Type{}, gametest.WithLog(slog.New(slog.NewTextHandler(&log, nil))))
		y.monster(north)
		c := y.Join()
		y.Run(time.Second)
		c.Player.Spawn(0, at(south), part)
		y.Run(time.Second)
		if got := strings.Count(log.String(), "nothing that sees them"); got != want {
			t.Errorf("it warned %d times, want %d", got, want)
		}
	}
}

func TestAnEyeSeesThroughItsOwnSolidAndNoOther(t *testing.T) {
	for name, flat := range map[string]game.Flat{"3D": {}, "from above": {Unit: 1}, "from the side": {Unit: 1, Side: true}} {
		for _, kind := range []string{"eye", "hitbox", "tilted", "turret", "the team's", "among many"} {
			t.Run(fmt.Sprint(name, ", ", kind), func(t *testing.T) {
				y := &yard{Room: gametest.Open(t, game.Type{Name: "towers", Flat: flat, Parenting: true}), t: t}
				owner, neighbour, shape := y.Join(), y.Join(), collision.Box(r3.Vec{X: 12, Y: 30, Z: 12})
				owner.Player.SetTeam(1)
				tower := y.Game.Spawn(at(r3.Vec{}), ecs.With(components.Solid{Shape: shape}))
				switch w := y.Game.World(); kind {
				case "hitbox":
					ecs.Set(w, tower, components.Hitbox{Shape: shape})
				case "turret":
					y.hold(owner.Player.Spawn(0, eye), tower)
				case "tilted":
					y.transform(tower).Rotation = quat.Number(r3.NewRotation(0.2, r3.Vec{Z: 1}))
					fallthrough
				default:
					ecs.Set(w, tower, components.Eye{})
				}
				if kind == "the team's" {
					ecs.Set(y.Game.World(), tower, components.Team(1))
				} else {
					y.Game.Give(tower, owner.Player, 0)
				}
				for i := 0; kind == "among many" && i < 40; i++ {
					y.box(r3.Vec{X: float64(500 + 2*i)}, r3.Vec{X: 1, Y: 1, Z: 1}, 0)
				}
				neighbour.Player.Spawn(0, at(r3.Vec{X: -12}), eye)
				y.box(r3.Vec{X: 100}, r3.Vec{X: 1, Y: 200, Z: 200}, 0)
				near, far, walled := y.monster(r3.Vec{X: 12}), y.monster(r3.Vec{X: 90}), y.monster(r3.Vec{X: 110})
				y.expect(owner, near, true, "near")
				y.expect(owner, far, true, "far")
				owner.NeverTold(walled)
				neighbour.NeverTold(near, far, walled)
			})
		}
	}
}

func TestARespawnEndsFollowing(t *testing.T) {
	for name, respawn := range map[string]func(*yard, person){
		"a new body": func(y *yard, p person) {
			y.Game.Despawn(p.body)
			p.Player.Spawn(0, at(r3.Vec{X: -12, Z: 10}), hitbox)
		},
		"its hitbox back": func(y *yard, p person) {
			ecs.Remove[components.Hitbox](y.Game.World(), p.body)
			y.Run(time.Second)
			ecs.Set(y.Game.World(), p.body, components.Standing(0.4, 1.8))
		},
	} {
		y := openYard(t, game.Type{})
		dead, mate := y.person(r3.Vec{X: -12, Z: 10}, 1), y.person(south, 1)
		nearMate, nearBody := y.monster(r3.Vec{X: -12}), y.monster(north)
		dead.Player.Follow(mate.Player.Entity())
		y.expect(dead.Client, nearMate, true, "dead")
		y.expect(dead.Client, nearBody, false, "dead")
		respawn(y, dead)
		y.expect(dead.Client, nearBody, true, "with "+name)
		y.expect(dead.Client, nearMate, false, "with "+name)
	}
}
