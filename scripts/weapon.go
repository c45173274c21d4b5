package scripts

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
)

// Weapon lets an entity's owner shoot entities that have a components.Hitbox.
// The client gives only a direction. The server starts the shot from its own
// position of the shooter, and tests it against what the shooter saw.
// In a flat room its lengths and their defaults are in the room's units.
type Weapon struct {
	// Trigger is required, and must be in the room type's Schema.
	Trigger *game.Trigger
	// Hitscan makes shots arrive at once. Otherwise each is a projectile: an entity
	// with the shooter's owner, team and groups, which flies on if the weapon goes.
	Hitscan bool

	Cooldown time.Duration // default 100 ms
	Speed    float64       // of a projectile, m/s; default 25
	Gravity  float64       // on a projectile, m/s²; default none
	Radius   float64       // of the shot, metres; default a point
	Range    float64       // metres, not counting the fall; default 50
	Muzzle   float64       // metres above the entity's position; default 1.5, or 0 in a room that is seen from above. Crouching lowers it.

	// Spread is the most, in radians, by which a shot strays from its aim. The server draws where
	// it goes after it has been fired, so a client can neither know nor choose that.
	Spread float64
	// Pellets is how many shots of a Hitscan weapon one pull of the trigger makes, for one Cost; default 1, at most 64.
	Pellets int

	// Ammo, if set, pays for each shot. It is on the entity, or else on its owner's player.
	Ammo *game.Prop[float32]
	Cost float32 // default 1
	// FriendlyFire lets shots hit the shooter's team. Otherwise they pass through it.
	FriendlyFire bool
	// Enabled, if set, switches the weapon off while it returns false. It is asked on every tick.
	Enabled func() bool

	// OnFire runs for each shot that is allowed, before it flies. It may change the Origin, the Direction and the Spread.
	OnFire func(*Shot)
	// OnHit runs when a shot strikes a hitbox, and OnWall when it strikes the level. Either ends the shot.
	// A projectile whose end would give away a hidden victim flies on to where it would have missed, and strikes nothing more.
	OnHit, OnWall func(*Shot, game.Hit)
}

// A Shot is one that the server has allowed.
type Shot struct {
	ID         uint32 // the client's number for it
	Player     *game.Player
	Shooter    ecs.Entity
	Team       components.Team // the shooter's when it was fired
	Projectile ecs.Entity      // none for hitscan; despawn it to end the shot
	Origin     r3.Vec
	Direction  r3.Vec  // of length 1; as aimed in OnFire, and afterwards as it flies
	Spread     float64 // radians; it is applied after OnFire
	Pellet     int     // which of one pull's shots it is, from 0
	// Rewind is what the shot is tested against: what the shooter saw as they
	// fired, and for a projectile what they saw at each point of its flight.
	Rewind game.Rewind `snapshot:"-"`
}

// maxPellets bounds the impacts that one call sends to everybody.
const maxPellets = 64

var errWeaponOff = &game.Error{Code: "weapon-off", Message: "the weapon is switched off"}

// Attach implements game.Script.
func (w Weapon) Attach(s *game.Scope) {
	flat := s.Room().Flat()
	w.fill(flat)
	w.Trigger.Fire.Handle(s, func(c *game.Call, aim game.Aim) (r3.Vec, error) { return w.fire(s, c, aim), nil }, w.rules(flat)...)
	w.publish(s)
	s.OnUpdate(math.MaxInt, func() { w.publish(s) })
	s.OnDetach(func() { w.Trigger.State.Delete(s) })
	if s.Room().Restoring() {
		w.takeUp(s.Room(), s)
	}
}

// fill gives the weapon its defaults, and checks it.
func (w *Weapon) fill(flat game.Flat) {
	w.Cooldown, w.Cost = cmp.Or(w.Cooldown, 100*time.Millisecond), cmp.Or(w.Cost, 1)
	muzzle := 1.5
	if flat.On() && !flat.Side {
		muzzle = 0
	}
	w.Speed, w.Range = cmp.Or(w.Speed, 25*flat.Metre()), cmp.Or(w.Range, 50*flat.Metre())
	// From here on these two are along y, which may be down.
	w.Muzzle, w.Gravity = cmp.Or(w.Muzzle, muzzle*flat.Metre())*flat.Up(), w.Gravity*flat.Up()
	if w.Trigger == nil {
		panic("umpire: scripts.Weapon needs a Trigger: make one with game.NewTrigger, and list it in the Schema")
	}
	if sum := w.Speed + w.Range + w.Radius + math.Abs(w.Gravity) + math.Abs(w.Muzzle); !(w.Speed > 0 && w.Range > 0 && w.Radius >= 0 && sum < 1e9) {
		panic(fmt.Sprintf("umpire: scripts.Weapon %+v: its numbers must be finite, Speed and Range positive, and Radius not negative", w))
	}
	w.Pellets = cmp.Or(w.Pellets, 1)
	if !(w.Spread >= 0 && w.Spread <= math.Pi) || w.Pellets < 1 || w.Pellets > maxPellets || w.Pellets > 1 && !w.Hitscan {
		panic(fmt.Sprintf("umpire: scripts.Weapon has a Spread of %v and %d Pellets: give radians from 0 to π, and 1 pellet, or up to %d with Hitscan", w.Spread, w.Pellets, maxPellets))
	}
}

func (w *Weapon) rules(flat game.Flat) []game.Rule {
	rules := []game.Rule{
		game.Range("the aim's length", func(aim game.Aim) float64 { return r3.Norm(aimed(flat, aim)) }, 0.9, 1.1),
		game.Cooldown(w.Cooldown),
		game.Require(func(*game.Call) error {
			if !w.enabled() {
				return errWeaponOff
			}
			return nil
		}),
	}
	if w.Ammo != nil {
		rules = append(rules, game.Cost(w.Ammo, w.Cost))
	}
	return rules
}

// aimed returns the direction of a shot, which in a flat room stays in the plane.
func aimed(flat game.Flat, aim game.Aim) r3.Vec {
	if flat.On() {
		aim.Direction.Z = 0
	}
	return aim.Direction
}

func (w *Weapon) enabled() bool { return w.Enabled == nil || w.Enabled() }

func (w *Weapon) publish(s *game.Scope) {
	state := game.WeaponState{Cooldown: w.Cooldown.Seconds(), Range: w.Range, Muzzle: w.Muzzle, Rounds: w.rounds(s)}
	state.Drop = w.drop(s)
	if !w.Hitscan {
		state.Speed, state.Gravity = w.Speed, w.Gravity
	}
	w.Trigger.State.Set(s, state)
}

func (w *Weapon) rounds(s *game.Scope) uint8 {
	owner := s.Owner()
	if owner == nil || owner.Spectator || !w.enabled() {
		return 0
	}
	if w.Ammo == nil {
		return math.MaxUint8
	}
	held := w.Ammo.Get(owner)
	if w.Ammo.Has(s) {
		held = w.Ammo.Get(s)
	}
	return uint8(clamp(float64(held)/float64(w.Cost), 0, math.MaxUint8))
}

// teamOf returns an entity's team, or else that of what carries it.
func teamOf(r *game.Room, e ecs.Entity) (team components.Team) {
	for ; team == 0 && !e.IsZero(); e = r.Parent(e) {
		team = r.On(e).Team()
	}
	return team
}

// fire makes the shots of one pull of the trigger, and returns where the first started.
func (w *Weapon) fire(s *game.Scope, c *game.Call, aim game.Aim) (origin r3.Vec) {
	r := s.Room()
	_, height := w.carrier(s)
	pull := Shot{
		ID: aim.Shot, Player: c.Player, Shooter: s.Entity(), Team: teamOf(r, s.Entity()),
		Origin: r3.Add(c.Position, r3.Vec{Y: w.Muzzle - height*c.Crouch}), Direction: r3.Unit(aimed(r.Flat(), aim)),
		Spread: w.Spread, Rewind: c.Rewind(),
	}
	origin = w.shoot(r, pull)
	for pull.Pellet = 1; pull.Pellet < w.Pellets; pull.Pellet++ {
		w.shoot(r, pull)
	}
	return origin
}

// spare has a shot pass through its own projectile and its team too.
func (w *Weapon) spare(r *game.Room, shot *Shot) {
	own := shot.Rewind.Skip
	shot.Rewind.Skip = func(e ecs.Entity) bool {
		return own != nil && own(e) || e == shot.Projectile || !w.FriendlyFire && shot.Team != 0 && teamOf(r, e) == shot.Team
	}
}

func (w *Weapon) shoot(r *game.Room, shot Shot) (origin r3.Vec) {
	w.spare(r, &shot)
	f := &flight{Weapon: w, Shot: &shot, room: r, position: shot.Origin}
	if !w.Hitscan {
		f.launch()
	}
	aim := shot.Direction
	if w.OnFire != nil {
		w.OnFire(&shot)
	}
	f.settle(aim)
	origin = shot.Origin
	if w.Hitscan {
		f.travel(r3.Add(origin, r3.Scale(w.Range, shot.Direction)), true)
	}
	return origin
}
