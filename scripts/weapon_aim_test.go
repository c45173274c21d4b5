package scripts_test

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/scripts"
)

// rearm gives the gallery's shooter a weapon with hooks of its own, in a room of a type.
func rearm(t *testing.T, kind game.Type, w scripts.Weapon) *gallery {
	t.Helper()
	g := openGalleryOf(t, kind, gametest.Link{}, scripts.Weapon{})
	g.Game.Despawn(g.shooter.ID())
	w.Trigger, w.OnHit = splatter, func(_ *scripts.Shot, hit game.Hit) { g.hits = append(g.hits, hit) }
	e := g.client.Player.Spawn(0, ecs.With(components.At(0, 0, 0)))
	g.Game.Attach(e, w)
	g.Run(time.Second)
	g.shooter = g.client.Entity(e)
	return g
}

func TestShotsAndBlastsPassFencesAndSmokeAndStopAtGlass(t *testing.T) {
	eachKindOfWeapon(t, func(t *testing.T, w scripts.Weapon) {
		g := openGallery(t, gametest.Link{}, w)
		enemy, wall := g.dummy(10, 2), g.slab(r3.Vec{Z: 5}, r3.Vec{X: 9, Y: 9, Z: 0.1})
		for blocks, want := range map[collision.Layers]ecs.Entity{collision.Walkers: enemy, collision.Sight: enemy, collision.Walkers | collision.Shots: wall} {
			ecs.Get[components.Solid](g.Game.World(), wall).Blocks = blocks
			hit, now := g.shoot(downrange), g.Game.Rewind(g.Game.Now())
			blast := collision.Collider{Shape: collision.Sphere(9), Position: r3.Vec{Y: 1, Z: 3}}
			blasted := slices.Contains(slices.Collect(now.Overlap(blast)), enemy)
			now.Layers = collision.Sight
			flashed := slices.Contains(slices.Collect(now.Overlap(blast)), enemy)
			_, stopsWalkers := g.client.Level().Ray(r3.Vec{}, r3.Vec{Z: 9})
			if hit.Entity != want || blasted != (want == enemy) || flashed == blocks.Has(collision.Sight) || stopsWalkers != blocks.Has(collision.Walkers) {
				t.Errorf("past what blocks %v: struck %+v, blasted %v, flashed %v, stops the client's walkers %v", blocks, hit, blasted, flashed, stopsWalkers)
			}
		}
	})
}

func TestAHitNamesTheFirstZoneOnItsLine(t *testing.T) {
	for name, w := range map[string]scripts.Weapon{"hitscan": {Hitscan: true}, "slow": {Speed: 3}, "ball": {Radius: 0.05}} {
		t.Run(name, func(t *testing.T) {
			g := openGallery(t, gametest.Link{}, w)
			enemy := g.dummy(5, 2)
			hitbox := ecs.Get[components.Hitbox](g.Game.World(), enemy)
			hitbox.Turns, hitbox.Zones = true, &components.Zones{
				{Name: "heart", Shape: collision.Sphere(0.1), Offset: r3.Vec{Y: 1.5}},
				{Name: "pack", Shape: collision.Sphere(0.3), Offset: r3.Vec{Y: 1.5, Z: 1}},
			}
			for _, c := range []struct {
				yaw  float64
				aim  r3.Vec
				want string
			}{
				{0, downrange, "heart at 4.6"}, {math.Pi, downrange, "pack at 3.7"}, {0, r3.Vec{Y: -0.7, Z: 5}, " at 4.6"},
				{math.Pi / 2, r3.Vec{X: 1, Z: 5}, "pack at 4.7"}, {0, r3.Vec{X: 1, Z: 5}, " at 0.0"},
			} {
				g.Game.On(enemy).Transform().Rotation = components.Yaw(c.yaw)
				g.Run(time.Second)
				if hit := g.shoot(c.aim); fmt.Sprintf("%s at %.1f", hit.Zone, hit.Point.Z) != c.want {
					t.Errorf("turned by %.1f, a shot toward %v struck %+v; want %s", c.yaw, c.aim, hit, c.want)
				}
			}
			swing := collision.Collider{Shape: collision.Sphere(0.2), Position: r3.Vec{Y: 1.5, Z: 6.4}}
			if got := slices.Collect(g.Game.Rewind(g.Game.Now()).Overlap(swing)); !slices.Equal(got, []ecs.Entity{enemy}) {
				t.Errorf("a swing at the pack met %v", got)
			}
		})
	}
}

func TestWhatOnFireChangesIsUsed(t *testing.T) {
	eachKindOfWeapon(t, func(t *testing.T, w scripts.Weapon) {
		origin := r3.Vec{X: -6, Y: 1, Z: 10}
		w.OnFire = func(shot *scripts.Shot) { shot.Origin, shot.Direction = origin, r3.Vec{X: 7} }
		g := rearm(t, game.Type{}, w)
		g.slab(r3.Vec{Z: 5}, r3.Vec{X: 30, Y: 9, Z: 0.1})
		enemy := g.dummy(10, 2)
		reply := g.gun.Fire(g.shooter, downrange)
		g.Run(time.Second)
		if len(g.hits) != 1 || g.hits[0].Entity != enemy || reply.Value != origin || g.impacts[0].From != origin {
			t.Errorf("it struck %+v, the reply was %v, and the impacts %+v", g.hits, reply.Value, g.impacts)
		}
	})
}

func TestSpreadFillsItsConeEvenlyWhateverTheClientSends(t *testing.T) {
	const spread = 0.1
	for name, kind := range map[string]game.Type{"3D": {}, "2D": {Flat: game.Flat{Unit: 1}}} {
		t.Run(name, func(t *testing.T) {
			g, aim := rearm(t, kind, scripts.Weapon{Hitscan: true, Spread: spread, Pellets: 20}), r3.Vec{X: 0.6, Y: 0.8}
			for range 50 { // the same message each time
				bot.Ask(g.shooter, splatter.Fire, game.Aim{Direction: aim, Shot: 7})
				g.Run(200 * time.Millisecond)
			}
			var inner float64
			var mean r3.Vec
			distinct := map[r3.Vec]bool{}
			for _, impact := range g.impacts {
				line := r3.Unit(r3.Sub(impact.To, impact.From))
				off := math.Acos(r3.Dot(line, aim))
				if off > spread+1e-9 || kind.Flat.On() && line.Z != 0 {
					t.Fatalf("a pellet went %v", line)
				}
				if off < spread/2 {
					inner += 0.001
				}
				mean, distinct[line] = r3.Add(mean, r3.Scale(0.001, line)), true
			}
			want := map[string]float64{"3D": 0.25, "2D": 0.5}[name]
			if len(distinct) != 1000 || math.Abs(inner-want) > 0.05 || r3.Norm(r3.Sub(mean, aim)) > 0.01 {
				t.Errorf("%d lines, of which %.2f within half the angle, around %v", len(distinct), inner, mean)
			}
		})
	}
}

func TestOnlyItsOwnerIsToldWhereASpreadProjectileWent(t *testing.T) {
	var projectile ecs.Entity
	g := rearm(t, game.Type{}, scripts.Weapon{OnFire: func(shot *scripts.Shot) { shot.Spread, projectile = 0.3, shot.Projectile }})
	other := g.Join()
	g.gun.Fire(g.shooter, downrange)
	g.Run(time.Second)
	e := g.client.Entity(projectile)
	course, flown := bot.Get(e, splatter.Course), r3.Unit(r3.Sub(e.Latest().Position, r3.Vec{Y: 1.5}))
	if course == downrange || r3.Norm(r3.Sub(course, flown)) > 0.001 || bot.Has(other.Entity(projectile), splatter.Course) {
		t.Errorf("its course is %v, and it has flown along %v", course, flown)
	}
}
