package game

import (
	"fmt"
	"math"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/core"
	"github.com/umpire/umpire/internal/volumes"
	"github.com/umpire/umpire/systems"
)

// A Volume is a region that tells when entities enter and leave it, such as a door, a goal or a pool of lava. It stops
// nothing, and clients do not know of it.
//
// It senses every other entity that has a Transform: as its Hitbox, or else the Body of its SpeedLimit or the Config of its
// controller, or else a point. A Solid is sensed only if it has a Hitbox. Each is followed along its whole path, so no speed
// skips a volume, while a teleport counts only at its ends.
//
// Handlers run after the tick's gameplay, in the order of the crossings, and may change anything.
type Volume struct {
	life   *Scope
	sensed *volumes.Volume
}

// AddVolume adds a volume, for as long as the scope lasts. If the scope's entity has a Transform, the region is
// relative to its position and rotation, and moves with it. On the room it is a place in the world, as a marker's volume is.
func (s *Scope) AddVolume(region collision.Collider) *Volume {
	if gap, _ := region.Gap(collision.Collider{}); math.IsInf(gap, 1) || region.Shape == (collision.Shape{}) || region.Mesh != nil {
		panic(fmt.Sprintf("umpire: AddVolume got %+v: give it a Shape, such as collision.Sphere(1), finite numbers, and no Mesh, which has no inside", region))
	}
	r := s.room
	if r.sensor == nil {
		r.sensor = volumes.NewSensor(r.core, func(p *core.Player) any { return r.playerOf(p) })
		r.addSystem("volumes", systems.History-1, r.sensor.Run)
	}
	v := &Volume{life: s.child(), sensed: r.sensor.Add(s.entity, region)}
	if v.life.detached {
		v.sensed.Remove()
	}
	v.life.OnDetach(v.sensed.Remove)
	return v
}

// OnEnter runs f for each entity that comes into the volume, or that is there when either of them appears.
func (v *Volume) OnEnter(f func(ecs.Entity)) {
	v.sensed.Enter = append(v.sensed.Enter, func(e ecs.Entity, _ any) { f(e) })
}

// OnExit runs f once for each entry, when the entity leaves. If it is despawned
// or the volume ends, f runs at once, while both entities still have their components.
func (v *Volume) OnExit(f func(ecs.Entity)) {
	v.sensed.Exit = append(v.sensed.Exit, func(e ecs.Entity, _ any) { f(e) })
}

// OnPlayerEnter is OnEnter for the entities that players move, by positions or by inputs.
// It leaves out what they only own, such as a held item or a projectile, and all that is a spectator's.
func (v *Volume) OnPlayerEnter(f func(*Player, ecs.Entity)) {
	v.sensed.Enter = append(v.sensed.Enter, forPlayers(f))
}

// OnPlayerExit is OnExit for the entries that OnPlayerEnter hears of. It gets the player who entered, who may since have left the room.
func (v *Volume) OnPlayerExit(f func(*Player, ecs.Entity)) {
	v.sensed.Exit = append(v.sensed.Exit, forPlayers(f))
}

func forPlayers(f func(*Player, ecs.Entity)) volumes.Handler {
	return func(e ecs.Entity, mover any) {
		if p, _ := mover.(*Player); p != nil {
			f(p, e)
		}
	}
}

// Inside returns a new list of the entities that have entered and not left, in order of entering.
func (v *Volume) Inside() []ecs.Entity { return v.sensed.Inside() }

// Contains reports whether an entity has entered and not left.
func (v *Volume) Contains(e ecs.Entity) bool { return v.sensed.Contains(e) }

// Remove ends the volume. Whatever is inside exits.
func (v *Volume) Remove() { v.life.end() }
