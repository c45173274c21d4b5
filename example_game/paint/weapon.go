package paint

import (
	"math"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/scripts"
)

// Lengths are in metres.
const (
	hitboxRadius, hitboxHeight = 0.5, 1.8
	// The radii of the puddles that are left by a drip from a shot in flight, a shot, a charged one, and a splatted player.
	dripRadius, shotRadius, chargedRadius, splatRadius = 0.45, 0.8, 1.5, 2.4
	// reach is how far pages and bots aim at most. The weapon's Range holds anyone else to much the same.
	reach = 10.0
)

// weapon keeps the script's defaults: a shot each 100 ms for one ink, at 25 m/s, from 1.5 m above the feet.
func (a *arena) weapon() scripts.Weapon {
	return scripts.Weapon{
		Trigger: fire, Ammo: ink, Gravity: 20, Radius: 0.15, Range: reach + 1,
		Enabled: a.playing,
		OnFire: func(shot *scripts.Shot) {
			l := a.lives[shot.Player.Entity()]
			l.FiredAt, l.painter().Shielded = a.Now(), false
			a.showHitboxes(shot)
		},
		OnWall: a.land,
		OnHit: func(shot *scripts.Shot, hit game.Hit) {
			a.land(shot, hit)
			if victim := a.On(hit.Entity).Owner(); victim != nil && a.playing() {
				a.lives[victim.Entity()].hurt(shot.Player)
			}
		},
	}
}

// land paints where a shot came down, and a drip somewhere on its way.
func (a *arena) land(shot *scripts.Shot, hit game.Hit) {
	radius := shotRadius
	if l := a.lives[shot.Player.Entity()]; l != nil && a.Now() < l.ChargedUntil {
		radius = chargedRadius
	}
	a.splash(shot.Player, r3.Add(hit.Point, r3.Scale(radius/2, hit.Normal)), radius)
	a.splash(shot.Player, r3.Add(shot.Origin, r3.Scale(a.Rand().Float64(), r3.Sub(hit.Point, shot.Origin))), dripRadius)
}

// splash paints the floor for a player, unless the round ended while the paint was in the air.
func (a *arena) splash(p *game.Player, at r3.Vec, radius float64) {
	if a.playing() {
		a.record(p).Cells += uint32(a.turf.splash(at, radius, p.Team()))
	}
}

// lob returns the direction in which a shot from the feet's muzzle comes down at a point. ../web/gun.ts does the same.
func lob(weapon game.WeaponState, feet, at r3.Vec) r3.Vec {
	straight := r3.Sub(at, r3.Add(feet, r3.Vec{Y: weapon.Muzzle}))
	seconds := r3.Norm(straight) / weapon.Speed
	return r3.Add(straight, r3.Vec{Y: weapon.Gravity * seconds * seconds / 2})
}

func facing(direction r3.Vec) quat.Number {
	return components.Yaw(math.Atan2(direction.X, direction.Z))
}
