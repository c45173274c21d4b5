package fog_test

import (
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
	"github.com/umpire/umpire/systems"
)

// smoke turns the yard's wall into something that shots pass through.
func (y *yard) smoke() { ecs.Get[components.Solid](y.Game.World(), y.wall).Blocks = collision.Sight }

// A runner goes in and out of smoke. Each shot and call that is aimed where it is drawn lands, from its first frame to its last.
func TestShotsAndCallsLandWhereATargetIsDrawn(t *testing.T) {
	y := openYard(t, game.Type{})
	y.smoke()
	shooter, runner := y.person(r3.Vec{Z: -30}, 0, gametest.Over(steady)), y.monster(north)
	y.Game.AddSystem("run", systems.Gameplay, func(r *game.Room) { y.transform(runner).Position.X = -2 - 4*math.Cos(2*r.Now().Seconds()) })
	hits, shots, returns, calls := 0, 0, 0, []*bot.Reply[ecs.Entity]{}
	y.Game.Attach(shooter.body, scripts.Weapon{Trigger: rifle, Hitscan: true, Cooldown: time.Second / 60, OnHit: func(*scripts.Shot, game.Hit) { hits++ }})
	poke.Handle(y.Game.On(runner), func(c *game.Call, _ struct{}) (ecs.Entity, error) {
		if !c.Player.Sees(runner) {
			t.Error("a caller does not see what they called")
		}
		return runner, nil
	}, game.Anyone())
	y.Run(2 * time.Second)
	shooter.OnAdd(func(*bot.Entity) { returns++ })
	gun, end := bot.Weapon{Trigger: rifle}, y.Game.Now()+8*time.Second
	for y.Game.Now() < end {
		y.Step()
		if drawn := shooter.Entity(runner); drawn != nil {
			own := shooter.Entity(shooter.body)
			if gun.Fire(own, r3.Sub(drawn.Drawn().Position, r3.Add(own.Drawn().Position, r3.Vec{Y: 0.5}))) != nil {
				shots++
			}
			calls = append(calls, bot.Ask(drawn, poke, struct{}{}))
		}
	}
	y.Run(time.Second)
	failed := slices.IndexFunc(calls, func(r *bot.Reply[ecs.Entity]) bool { return !r.Done || r.Err != nil })
	if returns < 2 || shots < 100 || hits != shots || failed >= 0 {
		t.Errorf("%d of %d shots hit, the first call to fail was %d, and it came into view %d times", hits, shots, failed, returns)
	}
}

func TestAShotThroughSmokeHitsAndLooksLikeAMiss(t *testing.T) {
	var impacts [2][]game.Impact
	for i, x := range []float64{-10, -15} {
		y := openYard(t, game.Type{})
		y.smoke()
		y.box(r3.Vec{X: -10, Z: 20}, r3.Vec{X: 20, Y: 16, Z: 1}, 0)
		shooter, witness, victim := y.person(south, 0), y.person(r3.Vec{X: -12}, 0), y.monster(r3.Vec{X: x, Z: 10})
		hits := 0
		y.Game.Attach(shooter.body, scripts.Weapon{Trigger: rifle, Hitscan: true, OnHit: func(*scripts.Shot, game.Hit) { hits++ }})
		for _, p := range []person{shooter, witness} {
			bot.On(p.Client.Client, rifle.Impact, func(_ *bot.Entity, impact game.Impact) { impacts[i] = append(impacts[i], impact) })
		}
		y.Run(time.Second)
		(&bot.Weapon{Trigger: rifle}).Fire(shooter.Entity(shooter.body), r3.Vec{Z: 1})
		y.Run(time.Second)
		shooter.NeverTold(victim)
		witness.NeverTold(victim)
		if hits != 1-i {
			t.Errorf("with the victim at x = %v there were %d hits", x, hits)
		}
	}
	if len(impacts[0]) != 2 || !slices.Equal(impacts[0], impacts[1]) {
		t.Errorf("a hit gave %+v, and a miss %+v", impacts[0], impacts[1])
	}
}

// The shooter and a witness get the same bytes whether or not a projectile strikes someone in the smoke. The victim is told once.
func TestAProjectileThatStrikesTheUnseenFliesOnLikeAMiss(t *testing.T) {
	for _, c := range []struct {
		name   string
		sight  game.Sight
		speed  float64
		public bool
	}{
		{name: "alone", speed: 25},
		{name: "shared", sight: game.Sight{Shared: true}, speed: 25},
		{name: "within a tick", speed: 3000},
		{name: "from a shooter who is not hidden", speed: 25, public: true},
	} {
		var worlds [2][2][]string
		for i, x := range []float64{-10, -15} {
			y := openYard(t, game.Type{Sight: c.sight})
			y.smoke()
			y.box(r3.Vec{X: -10, Z: 20}, r3.Vec{X: 20, Y: 16, Z: 1}, 0)
			shooter, witness, victim := y.person(south, 1), y.person(r3.Vec{X: -12}, 1), y.person(r3.Vec{X: x, Z: 10}, 2)
			behind := y.monster(r3.Vec{X: x, Z: 15})
			if c.public {
				ecs.Remove[components.Hidden](y.Game.World(), shooter.body)
			}
			var struck, told []ecs.Entity
			hook := func(_ *scripts.Shot, hit game.Hit) { struck = append(struck, hit.Entity) }
			y.Game.Attach(shooter.body, scripts.Weapon{Trigger: rifle, Speed: c.speed, OnHit: hook, OnWall: hook})
			bot.On(victim.Client.Client, rifle.Impact, func(_ *bot.Entity, impact game.Impact) { told = append(told, impact.Entity) })
			y.Run(time.Second)
			own, others, entities := y.tap(shooter.Client), y.tap(witness.Client), y.Game.World().Len()
			(&bot.Weapon{Trigger: rifle}).Fire(shooter.Entity(shooter.body), r3.Vec{Z: 1})
			y.Run(2 * time.Second)
			worlds[i] = [2][]string{*own, *others}
			shooter.NeverTold(victim.body, behind)
			if len(struck) != 1 || (struck[0] == victim.body) != (i == 0) || y.Game.World().Len() != entities {
				t.Errorf("%s: with the victim at x = %v it struck %v, and left %d entities of %d", c.name, x, struck, y.Game.World().Len(), entities)
			}
			if c.public && !slices.Equal(told, struck) {
				t.Errorf("%s: the victim was told that it struck %v, and not %v", c.name, told, struck)
			}
		}
		sameMessages(t, c.name+": the shooter", worlds[0][0], worlds[1][0])
		sameMessages(t, c.name+": the witness", worlds[0][1], worlds[1][1])
	}
}

func TestAHiddenShootersBulletIsSentOnlyWhereItIsSeen(t *testing.T) {
	y := openYard(t, game.Type{})
	viewer, shooter := y.person(r3.Vec{X: -2, Z: -30}, 0), y.person(r3.Vec{X: -15, Z: 6}, 0)
	y.Game.Attach(shooter.body, scripts.Weapon{Trigger: rifle, Range: 30})
	var first, last []float64
	viewer.OnAdd(func(e *bot.Entity) { first = append(first, e.Drawn().Position.X) })
	viewer.OnRemove(func(e *bot.Entity, _ bool) { last = append(last, e.Drawn().Position.X) })
	bot.On(viewer.Client.Client, rifle.Impact, func(_ *bot.Entity, impact game.Impact) { t.Errorf("the viewer was told of %+v", impact) })
	y.Run(time.Second)
	first = nil
	gun := bot.Weapon{Trigger: rifle}
	for _, aim := range []r3.Vec{{Z: -1}, {X: 1}} { // into the wall, and then past its end
		gun.Fire(shooter.Entity(shooter.body), aim)
		y.Run(2 * time.Second)
	}
	viewer.NeverTold(shooter.body)
	if len(first) != 1 || first[0] < -1.5 || first[0] > 0.1 || math.Abs(last[0]-15) > 0.01 {
		t.Errorf("bullets were first drawn at x = %v and last at %v: want one, from just before the wall's end to 15", first, last)
	}
}

func TestBulletsDoNotShowThroughAThinSlantedWall(t *testing.T) {
	y := openYard(t, game.Type{})
	turned := components.Transform{Position: r3.Vec{X: 100}, Rotation: components.Yaw(math.Pi / 4)}
	y.Game.Spawn(ecs.With(turned), ecs.With(components.Solid{Shape: collision.Box(r3.Vec{X: 100, Y: 16, Z: 0.02})}))
	viewer, shooter := y.person(r3.Vec{X: 95, Z: -5}, 0), y.person(r3.Vec{X: 100.35, Z: 0.35}, 0)
	var bullets []ecs.Entity
	y.Game.Attach(shooter.body, scripts.Weapon{Trigger: rifle, Speed: 60, Range: 20, OnFire: func(s *scripts.Shot) { bullets = append(bullets, s.Projectile) }})
	y.Run(time.Second)
	gun := bot.Weapon{Trigger: rifle}
	for _, toward := range []float64{0, 0.05, 0.1, 0.3, 1, 10} { // from along the wall to straight at it
		gun.Fire(shooter.Entity(shooter.body), r3.Vec{X: 1 - toward, Z: -1 - toward})
		y.Run(time.Second + time.Second/60)
	}
	viewer.NeverTold(append(bullets, shooter.body)...)
	if len(bullets) != 6 {
		t.Errorf("%d shots were fired", len(bullets))
	}
}
