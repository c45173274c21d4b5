package track

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/motion"
)

// A World is a room at one sync. The cursor's next move changes it, and all that it refers to.
type World struct {
	Moment Moment
	// Entities has those that this sync destroys too.
	Entities []*Entity
	Events   []Event // that were sent since the sync before

	outline *Outline
	byID    map[ecs.Entity]*Entity
	byIndex map[uint64]*Entity // the living
	ending  bool               // some entity is destroyed
}

// An Entity is one that was replicated.
type Entity struct {
	ID        ecs.Entity
	Destroyed bool
	Values    []Value  // in order of slot
	Groups    []uint32 // a player who gets one of these sees it; everyone gets 0
	Owner     ecs.Entity
	Team      uint16
	View      *View // nil unless it is a player's own

	steps steps
	pose  pose
}

// A Value is what an entity has in a slot. Data is never changed, only replaced.
type Value struct {
	Slot int
	Data []byte
}

// A View is what a player is sent.
type View struct {
	Team   uint16
	Groups []uint32 // in rising order
}

// An Event is one that the room sent.
type Event struct {
	Kind      int // among the outline's
	Entity    ecs.Entity
	Addressed bool     // the game chose who got it
	To        []uint32 // the indexes of the players who did
	Data      []byte
}

// Reached reports whether a player got the event.
func (e *Event) Reached(player ecs.Entity) bool { return slices.Contains(e.To, uint32(player.Index())) }

func newWorld(outline *Outline) *World {
	return &World{outline: outline, byID: map[ecs.Entity]*Entity{}, byIndex: map[uint64]*Entity{}}
}

// Entity returns one of Entities, or nil.
func (w *World) Entity(id ecs.Entity) *Entity { return w.byID[id] }

// Placed reports whether the entity has a transform.
func (e *Entity) Placed() bool { return e.steps != steps{} }

// Position returns where the entity is, which for a child is relative to its parent.
func (e *Entity) Position() r3.Vec {
	step := e.steps.position
	return r3.Vec{X: float64(e.pose[0]) * step, Y: float64(e.pose[1]) * step, Z: float64(e.pose[2]) * step}
}

// Rotation is relative likewise. Its length is only close to 1.
func (e *Entity) Rotation() quat.Number {
	step := e.steps.rotation
	return quat.Number{Imag: float64(e.pose[3]) * step, Jmag: float64(e.pose[4]) * step, Kmag: float64(e.pose[5]) * step, Real: float64(e.pose[6]) * step}
}

// Precision returns the one that the entity's transform was sent with. Flat is unset.
func (e *Entity) Precision() motion.Precision {
	return motion.Precision{Position: e.steps.position * stepsPerPrecision, Rotation: e.steps.rotation * stepsPerPrecision}
}

// Value returns the bytes in a slot.
func (e *Entity) Value(slot int) (data []byte, has bool) {
	if i, found := e.find(slot); found {
		return e.Values[i].Data, true
	}
	return nil, false
}

func (e *Entity) find(slot int) (int, bool) {
	return slices.BinarySearchFunc(e.Values, slot, func(v Value, slot int) int { return v.Slot - slot })
}

// Public reports whether the entity is sent to everyone.
func (e *Entity) Public() bool { return slices.Contains(e.Groups, 0) }

// Sees reports whether the player whose own entity this is was sent another. One that is destroyed counts as of the sync before.
func (e *Entity) Sees(other *Entity) bool {
	return e.View != nil && slices.ContainsFunc(other.Groups, func(id uint32) bool {
		_, gets := slices.BinarySearch(e.View.Groups, id)
		return gets
	})
}

// Reads reports whether the player whose own entity this is was sent a slot of an entity that they saw.
func (e *Entity) Reads(other *Entity, slot Slot) bool {
	mate := e.View != nil && other.Team != 0 && other.Team == e.View.Team
	return slot.Only == "" || other.Owner == e.ID || slot.Only == OnlyTeam && mate
}

func byBits(a, b ecs.Entity) int { return cmp.Compare(a.Bits(), b.Bits()) }

// apply reads a frame's records.
func (w *World) apply(r *reader) {
	w.Events = w.Events[:0]
	if w.ending {
		w.bury()
	}
	var e *Entity
	for op := r.uint(); op != opEnd; op = r.uint() {
		switch {
		case op == opEntity:
			e = w.ensure(r.entity())
		case op == opEvent:
			w.readEvent(r)
		case op >= opMove:
			e = w.byIndex[op-opMove]
			w.change(e, opPose, r)
		default:
			w.change(e, op, r)
		}
	}
}

func (w *World) bury() {
	w.ending = false
	w.Entities = slices.DeleteFunc(w.Entities, func(e *Entity) bool {
		if e.Destroyed {
			delete(w.byID, e.ID)
		}
		return e.Destroyed
	})
}

func (w *World) ensure(id ecs.Entity) *Entity {
	e := w.byID[id]
	if e == nil {
		e = &Entity{ID: id}
		w.byID[id], w.Entities = e, append(w.Entities, e)
		if index := uint64(id.Index()); w.byIndex[index] == nil { // or else it came and went while another had the index
			w.byIndex[index] = e
		}
	}
	return e
}

func (w *World) change(e *Entity, op uint64, r *reader) {
	if e == nil {
		r.fail()
		return
	}
	switch op {
	case opSteps:
		e.steps, e.pose = steps{r.float64(), r.float64()}, pose{}
		if !(e.steps.position > 0 && e.steps.position < 1e6 && e.steps.rotation > 0 && e.steps.rotation < 1) {
			r.fail()
		}
	case opUnplaced:
		e.steps, e.pose = steps{}, pose{}
	case opPose:
		mask := r.byte()
		for i := range e.pose {
			if mask&(1<<i) != 0 {
				e.pose[i] += r.int()
			}
		}
	case opValue, opEdit, opRemove:
		w.changeValue(e, op, r)
	case opGroups:
		e.Groups = r.ids(e.Groups[:0])
	case opAudience:
		e.Owner, e.Team = r.entity(), uint16(r.below(1<<16))
	case opView:
		e.View = &View{Team: uint16(r.below(1 << 16)), Groups: r.ids(nil)}
	case opDestroyed:
		e.Destroyed, w.ending = true, true
		if index := uint64(e.ID.Index()); w.byIndex[index] == e {
			delete(w.byIndex, index)
		}
	default:
		r.fail()
	}
}

func (w *World) changeValue(e *Entity, op uint64, r *reader) {
	slot := int(r.below(uint64(len(w.outline.Slots))))
	i, had := e.find(slot)
	switch {
	case r.failed, !had && op != opValue:
		r.fail()
	case op == opRemove:
		e.Values = slices.Delete(e.Values, i, i+1)
	case op == opEdit:
		old := e.Values[i].Data
		data, fits := applyEdit(make([]byte, 0, len(old)), old, r.bytes())
		e.Values[i].Data = data
		if !fits {
			r.fail()
		}
	case had:
		e.Values[i].Data = slices.Clone(r.bytes()) // or a value that lasts would keep its whole block
	default:
		e.Values = slices.Insert(e.Values, i, Value{slot, slices.Clone(r.bytes())})
	}
}

func (w *World) readEvent(r *reader) {
	kind := r.below(2 * uint64(len(w.outline.Events)))
	event := Event{Kind: int(kind >> 1), Addressed: kind&1 != 0, Entity: r.entity(), To: r.ids(nil), Data: r.bytes()}
	if !r.failed {
		w.Events = append(w.Events, event)
	}
}
