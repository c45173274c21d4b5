package scripts_test

import (
	"errors"
	"fmt"
	"math"
	"strings"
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

var (
	splatter  = game.NewTrigger("fire")
	inkTank   = game.NewProp[float32]("ink")
	downrange = r3.Vec{Z: 1}
)

// A gallery is a room with an armed player of team 1 at the origin.
type gallery struct {
	*gametest.Room
	client  *gametest.Client
	shooter *bot.Entity
	gun     bot.Weapon

	shots   []scripts.Shot
	ages    []time.Duration // by how much each shot was rewound
	hits    []game.Hit
	impacts []game.Impact
}

func openGallery(t *testing.T, link gametest.Link, w scripts.Weapon) *gallery {
	t.Helper()
	return openGalleryOf(t, game.Type{}, link, w)
}

func openGalleryOf(t *testing.T, kind game.Type, link gametest.Link, w scripts.Weapon) *gallery {
	t.Helper()
	kind.Name, kind.Schema = "gallery", game.Schema{splatter, inkTank}
	g := &gallery{Room: gametest.Open(t, kind), gun: bot.Weapon{Trigger: splatter}}
	if kind.Extrapolate != 0 {
		g.Oracle()
	}
	g.client = g.Join(gametest.Over(link))
	g.client.Player.SetTeam(1)
	w.Trigger = splatter
	w.OnFire = func(s *scripts.Shot) {
		g.shots, g.ages = append(g.shots, *s), append(g.ages, g.Game.Now()-s.Rewind.Time)
	}
	hook := func(wall bool) func(*scripts.Shot, game.Hit) {
		return func(_ *scripts.Shot, hit game.Hit) {
			if g.hits = append(g.hits, hit); hit.Wall != wall {
				t.Errorf("the wrong hook got %+v", hit)
			}
		}
	}
	w.OnHit, w.OnWall = hook(false), hook(true)
	e := g.client.Player.Spawn(components.MayMove, ecs.With(components.At(0, 0, 0)), ecs.With(components.Standing(0.4, 1.8)))
	g.Game.Attach(e, scripts.SpeedLimit{}, w)
	bot.On(g.client.Client, splatter.Impact, func(_ *bot.Entity, impact game.Impact) { g.impacts = append(g.impacts, impact) })
	g.Run(2 * time.Second)
	g.shooter = g.client.Entity(e)
	return g
}

func (g *gallery) dummy(z float64, team components.Team) ecs.Entity {
	e := g.Game.Spawn(ecs.With(components.At(0, 0, z)), ecs.With(components.Standing(0.4, 1.8)), ecs.With(team))
	g.Run(time.Second)
	return e
}

func (g *gallery) slab(at, size r3.Vec) ecs.Entity {
	return g.Game.Spawn(ecs.With(components.Transform{Position: at}), ecs.With(components.Solid{Shape: collision.Box(size)}))
}

// shoot fires once and returns what that struck, if anything.
func (g *gallery) shoot(direction r3.Vec) (hit game.Hit) {
	g.hits = nil
	g.gun.Fire(g.shooter, direction)
	if g.Run(3 * time.Second); len(g.hits) == 1 {
		hit = g.hits[0]
	}
	return hit
}

func eachKindOfWeapon(t *testing.T, test func(*testing.T, scripts.Weapon)) {
	for name, w := range map[string]scripts.Weapon{
		"hitscan": {Hitscan: true}, "projectile": {}, "ball": {Radius: 0.1}, "bullet": {Speed: 2000},
	} {
		t.Run(name, func(t *testing.T) { test(t, w) })
	}
}

func TestAShotStopsAtTheFirstEnemyOrWall(t *testing.T) {
	eachKindOfWeapon(t, func(t *testing.T, w scripts.Weapon) {
		g := openGallery(t, gametest.WiFi(), w)
		g.dummy(5, 1)
		enemy := g.dummy(10, 2)
		g.dummy(11, 2)
		if hit := g.shoot(downrange); hit.Entity != enemy || math.Abs(hit.Point.Z-9.61) > 0.02 {
			t.Errorf("past a friend, the shot struck %+v", hit)
		}
		wall := g.slab(r3.Vec{Z: 9.5}, r3.Vec{X: 9, Y: 9, Z: 0.001})
		if hit := g.shoot(downrange); hit.Entity != wall || !hit.Wall {
			t.Errorf("with a thin wall in the way, the shot struck %+v", hit)
		}
		if hit := g.shoot(r3.Vec{Z: -1}); !hit.Entity.IsZero() {
			t.Errorf("with nothing in the way, the shot struck %+v", hit)
		}
		if len(g.impacts) != 3 || g.impacts[0].Entity != enemy || g.impacts[1].Shot != 2 || g.impacts[2].To != (r3.Vec{Y: 1.5, Z: -50}) {
			t.Errorf("the client was told of %+v", g.impacts)
		}
		for _, shot := range g.shots {
			if g.Game.World().Alive(shot.Projectile) {
				t.Errorf("projectile %d is still there", shot.ID)
			}
		}
	})
}

func TestFriendlyFireHitsTheTeamButNotTheShooter(t *testing.T) {
	g := openGallery(t, gametest.Link{}, scripts.Weapon{FriendlyFire: true})
	if friend, hit := g.dummy(5, 1), g.shoot(downrange); hit.Entity != friend {
		t.Errorf("the shot struck %+v", hit)
	}
}

func TestAProjectileHitsWhatTheShooterLed(t *testing.T) {
	g := openGallery(t, gametest.Link{Delay: 100 * time.Millisecond}, scripts.Weapon{})
	target := g.Game.On(g.dummy(20, 2))
	target.OnUpdate(0, func() { target.Transform().Position.X += 8 * g.Game.Delta() })
	target.Transform().Position.X = -16
	// It takes a shot 0.8 s to get there, in which the target runs 6.4 m.
	g.Until(5*time.Second, func() bool {
		x := g.client.Entity(target.Entity()).Drawn().Position.X
		return x > -6.45 && x < -6
	})
	if hit := g.shoot(downrange); hit.Entity != target.Entity() {
		t.Errorf("the shot struck %+v", hit)
	}
}

func TestAProjectileIsSeenWithItsOwnerTeamAndNumberAndFalls(t *testing.T) {
	g := openGallery(t, gametest.Link{}, scripts.Weapon{Gravity: 12})
	g.slab(r3.Vec{Y: -1}, r3.Vec{X: 99, Y: 2, Z: 99})
	watcher, seen := g.Join(), 0
	watcher.OnAdd(func(e *bot.Entity) {
		if seen++; bot.Get(e, splatter.Projectile) != 1 || e.Team() != 1 || e.Owner() != (components.Owner{Player: g.client.Me().ID()}) {
			t.Errorf("the projectile has team %d and owner %+v", e.Team(), e.Owner())
		}
	})
	if hit := g.shoot(downrange); seen != 1 || !hit.Wall || r3.Norm(r3.Sub(hit.Point, r3.Vec{Z: 12.5})) > 0.01 {
		t.Errorf("%d projectiles were seen, and one struck %+v", seen, hit)
	}
}

func TestEveryShotOfARunnerStartsWhereTheyFiredIt(t *testing.T) {
	g := openGallery(t, gametest.Mobile(), scripts.Weapon{Hitscan: true})
	var muzzles []r3.Vec
	var replies []*bot.Reply[r3.Vec]
	g.client.OnStep(func(dt float64) {
		control := g.shooter.Control()
		if control.Position.X += 8 * dt; len(replies) == 300 {
			return
		}
		if reply := g.gun.Fire(g.shooter, downrange); reply != nil {
			muzzles, replies = append(muzzles, r3.Add(control.Position, r3.Vec{Y: 1.5})), append(replies, reply)
		}
	})
	if g.Run(30 * time.Second); len(replies) != 300 {
		t.Errorf("%d shots in 30 s", len(replies))
	}
	g.Run(2 * time.Second)
	for i, reply := range replies {
		if reply.Err != nil || r3.Norm(r3.Sub(reply.Value, muzzles[i])) > 1e-3 {
			t.Fatalf("shot %d was fired at %v, and the reply is %+v", i, muzzles[i], reply)
		}
	}
}

func TestAnHonestShooterIsNotSuspectedForRunningDryOrDying(t *testing.T) {
	alive := true
	g := openGallery(t, gametest.Link{Delay: 150 * time.Millisecond}, scripts.Weapon{Ammo: inkTank, Enabled: func() bool { return alive }})
	tank := g.Game.On(g.shooter.ID())
	g.client.OnStep(func(float64) { g.gun.Fire(g.shooter, downrange) })
	inkTank.Set(tank, 7.5)
	if g.Run(3 * time.Second); len(g.shots) != 7 || inkTank.Get(tank) != 0.5 || len(g.Refusals) > 0 {
		t.Errorf("%d shots left %v ink, with refusals %+v", len(g.shots), inkTank.Get(tank), g.Refusals)
	}
	inkTank.Set(tank, 100)
	g.Run(time.Second)
	alive = false
	before := len(g.shots)
	if g.Run(3 * time.Second); len(g.shots) != before || len(g.Refusals) == 0 || g.Refusals[0].Rule != "weapon-off" {
		t.Errorf("%d shots from the dead, with refusals %+v", len(g.shots)-before, g.Refusals)
	}
	if suspicion := g.client.Player.Suspicion(); suspicion > 0 {
		t.Errorf("the suspicion is %v", suspicion)
	}
}

func TestAForgedAimIsRefusedAndAFairOneNormalised(t *testing.T) {
	g := openGallery(t, gametest.Link{}, scripts.Weapon{})
	for _, length := range []float64{0, 0.89, 1.11, 1e308, math.Inf(1), math.NaN(), 0.9, 1.1} {
		reply := bot.Ask(g.shooter, splatter.Fire, game.Aim{Direction: r3.Vec{Z: length}})
		g.Run(time.Second)
		if _, refused := errors.AsType[*bot.Error](reply.Err); refused == (length == 0.9 || length == 1.1) {
			t.Errorf("an aim of length %v got %+v", length, reply)
		}
	}
	if len(g.Refusals) != 6 || len(g.shots) != 2 || r3.Norm(r3.Sub(g.shots[1].Direction, downrange)) > 1e-12 {
		t.Errorf("shots %+v, refusals %+v", g.shots, g.Refusals)
	}
}

func ExampleWeapon() {
	fire, ink := game.NewTrigger("fire"), game.NewProp[float32]("ink")
	_ = game.Type{Name: "arena", Schema: game.Schema{fire, ink}, Setup: func(r *game.Room) {
		r.OnJoin(func(p *game.Player) {
			e := p.Spawn(components.MayMove, ecs.With(components.At(0, 0, 0)), ecs.With(components.Standing(0.4, 1.8)))
			ink.Set(r.On(e), 100)
			r.Attach(e, scripts.SpeedLimit{}, scripts.Weapon{
				Trigger: fire, Ammo: ink,
				OnHit: func(_ *scripts.Shot, hit game.Hit) { r.Teleport(hit.Entity, r3.Vec{}) },
			})
		})
	}}
}

func TestAProjectileOutlivesItsShooterButNotItsPlayer(t *testing.T) {
	g := openGallery(t, gametest.Link{}, scripts.Weapon{})
	enemy, gun := g.dummy(20, 2), g.shooter.ID()
	g.gun.Fire(g.shooter, downrange)
	g.Run(200 * time.Millisecond)
	g.gun.Fire(g.shooter, r3.Vec{Y: 1})
	g.Run(200 * time.Millisecond)
	g.Game.Despawn(gun)
	if g.Run(time.Second); len(g.hits) != 1 || g.hits[0].Entity != enemy || !g.Game.World().Alive(g.shots[1].Projectile) {
		t.Errorf("after the shooter went, the hits are %+v", g.hits)
	}
	g.client.Leave()
	if g.Sync(); g.Game.World().Alive(g.shots[1].Projectile) {
		t.Error("a projectile stayed when its player left")
	}
}

func TestAWeaponsCooldownHoldsAClientThatIgnoresIt(t *testing.T) {
	g := openGallery(t, gametest.Link{}, scripts.Weapon{Cooldown: time.Second})
	for range 150 {
		bot.Ask(g.shooter, splatter.Fire, game.Aim{Direction: downrange})
		g.Step()
	}
	if len(g.shots) != 3 {
		t.Errorf("%d shots in two and a half seconds", len(g.shots))
	}
}

func TestASpectatorsWeaponHasNoRounds(t *testing.T) {
	room := gametest.Open(t, game.Type{Name: "stands", MaxSpectators: 1, Schema: game.Schema{splatter}})
	for c, want := range map[*gametest.Client]uint8{room.Join(): 255, room.Join(gametest.Spectating()): 0} {
		body := c.Player.Spawn(components.WhileSpectating, ecs.With(components.At(0, 0, 0)))
		room.Game.Attach(body, scripts.Weapon{Trigger: splatter})
		room.Run(time.Second)
		if got := bot.Get(c.Entity(body), splatter.State).Rounds; got != want {
			t.Errorf("%d rounds, want %d", got, want)
		}
	}
}

func TestAShotFromBeforeABreakIsNotFiredAfterIt(t *testing.T) {
	g := openGallery(t, gametest.Broadband(), scripts.Weapon{Cooldown: time.Second})
	reply := g.gun.Fire(g.shooter, downrange)
	g.client.Drop()
	g.Run(14 * time.Second)
	g.dummy(10, 2) // walks in 14 s after the trigger was pulled
	g.client.Resume()
	g.Run(time.Second)
	if len(g.shots)+len(g.hits) > 0 || !strings.HasPrefix(fmt.Sprint(reply.Err), "stale") {
		t.Errorf("%d shots and %d hits, 15 s late, and the call got %v", len(g.shots), len(g.hits), reply.Err)
	}
	g.gun.Fire(g.shooter, downrange)
	g.Run(time.Second)
	if len(g.shots) != 1 || g.client.Player.Suspicion() != 0 {
		t.Errorf("a new pull made %d shots, and the suspicion is %v", len(g.shots), g.client.Player.Suspicion())
	}
}
