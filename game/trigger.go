package game

import (
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/ecs"
)

// A Trigger is all that crosses the wire for one weapon, as one [Entry] of a
// Schema. scripts.Weapon answers it; bot.Weapon and the SDK's Weapon pull it. An
// entity with two weapons needs two triggers.
type Trigger struct {
	// Fire shoots, and replies with where the server put the muzzle. A shot that a
	// broken link kept from the server fails with "stale" after the resume.
	Fire *Request[Aim, r3.Vec]
	// State is on the shooter, for its owner.
	State *Prop[WeaponState]
	// Projectile marks a projectile, and holds its Aim's Shot.
	Projectile *Prop[uint32]
	// Course is on a projectile that does not fly as it was aimed, for its owner. It holds the direction that it left in.
	Course *Prop[r3.Vec]
	// Impact is sent on the shooter when a shot ends. It is [Fleeting].
	Impact *Event[Impact]
}

// NewTrigger declares a trigger. Its request, state and event have the name
// itself, and its projectiles' properties have "Shot" and "Course" added.
func NewTrigger(name string) *Trigger {
	fire := NewRequest[Aim, r3.Vec](name)
	fire.aimed = true
	return &Trigger{
		Fire: fire, State: NewProp[WeaponState](name, OwnerOnly),
		Projectile: NewProp[uint32](name + "Shot"), Course: NewProp[r3.Vec](name+"Course", OwnerOnly),
		Impact: NewEvent[Impact](name, Fleeting, Unshared),
	}
}

// An Aim is all that a client says about a shot.
type Aim struct {
	Direction r3.Vec // of length 1
	Shot      uint32 // the client's number for it, which the server only repeats
}

// WeaponState is what a client needs in order to predict its shots.
type WeaponState struct {
	Cooldown float64 // seconds
	Speed    float64 // m/s; 0 for hitscan
	Gravity  float64 // m/s²
	Range    float64 // metres
	Muzzle   float64 // metres above the entity's position
	Drop     float64 // metres by which crouching lowers that
	// Rounds is how many shots the ammunition pays for, up to 255, and 0 while the weapon is off.
	Rounds uint8
}

// An Impact is the end of a shot, for drawing a tracer or a splash.
type Impact struct {
	Shot       uint32
	From, To   r3.Vec
	Entity     ecs.Entity // the target or wall that it struck, if the recipient sees one
	Hitscan    bool
	Projectile ecs.Entity // none for hitscan, or if the recipient does not see it
}

func (t *Trigger) declared() *declaration { return t.Fire.declared() }

// expanded returns the schema with each trigger's parts in its place.
func (s Schema) expanded() (entries Schema) {
	for _, entry := range s {
		if t, ok := entry.(*Trigger); ok {
			entries = append(entries, t.Fire, t.State, t.Projectile, t.Course, t.Impact)
		} else {
			entries = append(entries, entry)
		}
	}
	return entries
}
