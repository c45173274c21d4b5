package scripts

import (
	"slices"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
)

// A flight is a shot on its way.
type flight struct {
	*Weapon  `snapshot:"-"`
	*Shot    `snapshot:"-"`
	room     *game.Room `snapshot:"-"`
	position r3.Vec

	firedAt, aimedAt time.Duration // server times: of the launch, and of what the shooter then saw
	age              time.Duration

	// A spent projectile has struck someone whom not all who get it can see, and flies on to end as a miss would.
	spent   bool
	knowers []ecs.Entity // the players who saw its victim
}

func (f *flight) launch() {
	f.firedAt, f.aimedAt = f.room.Now(), f.Rewind.Time
	f.Projectile = f.Player.Spawn(0,
		ecs.With(components.Transform{Position: f.Origin}.Filled()), ecs.With(f.Team), ecs.With(components.NoFollow{}), f.groups(), f.secrecy())
	scope := f.room.On(f.Projectile)
	f.Trigger.Projectile.Set(scope, f.ID)
	f.keep(scope)
	scope.OnUpdate(0, f.fly)
}

// groups hides the projectile from those whom the shooter's Groups leave out, since it would show where the shooter is.
// A held weapon is hidden with its carrier, so the projectile has only the groups that both are in.
func (f *flight) groups() ecs.Part {
	var shared components.Groups
	limited := false
	for e := f.Shooter; !e.IsZero(); e = f.room.Parent(e) {
		groups := ecs.Get[components.Groups](f.room.World(), e)
		switch {
		case groups == nil || slices.Contains(*groups, components.Everyone):
		case limited:
			shared = slices.DeleteFunc(shared, func(name string) bool { return !slices.Contains(*groups, name) })
		default:
			shared, limited = slices.Clone(*groups), true
		}
	}
	if !limited {
		return ecs.Part{}
	}
	return ecs.With(shared)
}

// fly covers one tick. The path is a function of the shot's age alone, so a client predicts it at any frame rate.
func (f *flight) fly() {
	age := f.room.Now() - f.firedAt
	if age == 0 {
		return
	}
	f.Rewind.Time, f.Rewind.Lasting, f.age = f.aimedAt+f.age, age-f.age, age
	life := f.Range / f.Speed
	t := min(age.Seconds(), life)
	to := r3.Add(f.Origin, r3.Scale(f.Speed*t, f.Direction))
	to.Y -= f.Gravity * t * t / 2
	f.travel(to, t == life)
}

// travel sweeps the shot to a point, and ends it if it strikes something or that point is its last.
func (f *flight) travel(to r3.Vec, last bool) {
	targets, from, goal := f.Rewind, f.position, to
	if f.spent {
		targets = f.walls()
	}
	hit, struck := targets.Sweep(collision.Collider{Shape: collision.Sphere(f.Radius), Position: f.position}, to)
	if struck {
		to = r3.Add(f.position, r3.Scale(hit.Fraction, r3.Sub(to, f.position)))
	}
	f.position = to
	if t := ecs.Get[components.Transform](f.room.World(), f.Projectile); t != nil {
		t.Position = to
	}
	if !struck && !last {
		return
	}
	hooks, passes := struck && !f.spent, f.endWouldTell(hit.Entity)
	f.spent = f.spent || passes
	f.announce(game.Impact{
		Shot: f.ID, From: f.Origin, To: to, Entity: hit.Entity, Hitscan: f.Hitscan, Projectile: f.Projectile,
	})
	hook := f.OnHit
	if hit.Wall {
		hook = f.OnWall
	}
	if passes {
		f.noteKnowers(hit.Entity)
	}
	if hooks && hook != nil {
		hook(f.Shot, hit)
	}
	if passes && f.room.World().Alive(f.Projectile) {
		f.position = from
		f.travel(goal, last)
		return
	}
	f.room.Despawn(f.Projectile)
}

// announce sends an impact to those who see the shooter. It names to each only the entities that they see.
func (f *flight) announce(impact game.Impact) {
	type audience struct {
		impact  game.Impact
		players []*game.Player
	}
	audiences := make([]audience, 0, 4)
	for _, p := range f.room.Players() {
		told, hears := f.censor(impact, p)
		if !hears {
			continue
		}
		i := slices.IndexFunc(audiences, func(a audience) bool { return a.impact == told })
		if i < 0 {
			i, audiences = len(audiences), append(audiences, audience{impact: told})
		}
		audiences[i].players = append(audiences[i].players, p)
	}
	for _, a := range audiences {
		f.Trigger.Impact.SendTo(f.room.On(f.Shooter), a.impact, a.players...)
	}
}
