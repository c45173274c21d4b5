package replica

import (
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/motion"
	"github.com/umpire/umpire/internal/wire"
)

// rest lets a sync pass over resting entities without reading their records. All of them are in everyone's group alone.
type rest struct {
	byIndex  []bool // Record.resting, by entity index
	count    int
	sum      uint32 // their terms of a checksum
	stirring []run  // the group's other members, as of the last End
	changed  bool   // some entity has begun or ended a rest since then
}

// A run is a group's members from one place up to another.
type run struct{ from, to int }

// Resting reports whether a living entity needs no description at this sync.
//
// A solid rests once it has nothing but a track that has stopped. The room must then end the rest if its transform or
// collider changes, with Record or Wake, and if it goes, with ClearSolid. Anything that it gains is given through
// Record, which ends the rest too.
func (e *Encoder) Resting(entity ecs.Entity) bool {
	i := entity.Index()
	return i < len(e.rest.byIndex) && e.rest.byIndex[i]
}

// Wake has the next sync need a description of an entity.
func (e *Encoder) Wake(entity ecs.Entity) {
	if r := e.lookup(entity); r != nil {
		e.wake(r)
	}
}

func (e *Encoder) wake(r *Record) {
	if r.resting {
		e.rest.count--
		e.rest.sum -= r.hashes()[wire.Public]
		r.resting, e.rest.byIndex[r.entity.Index()], e.rest.changed = false, false, true
		e.records = append(e.records, r)
	}
}

// mayRest takes a plain record. An early sync advances no track, so its residuals do not show which have stopped.
func (e *Encoder) mayRest(r *Record) bool {
	return r.residual == motion.Residual{} && e.early == 0 && !r.overridden && r.solid
}

func (e *Encoder) putToRest(r *Record) {
	for len(e.rest.byIndex) <= r.entity.Index() {
		e.rest.byIndex = append(e.rest.byIndex, false)
	}
	e.rest.count++
	e.rest.sum += r.hashes()[wire.Public]
	r.resting, e.rest.byIndex[r.entity.Index()], e.rest.changed = true, true, true
}

// findStirring follows the changes to groups' members.
func (e *Encoder) findStirring() {
	if e.rest.count == 0 || !e.rest.changed && e.everyone.touchedAt != e.sync {
		return
	}
	runs := e.rest.stirring[:0]
	for i, r := range e.everyone.members {
		switch last := len(runs) - 1; {
		case r.resting:
		case last >= 0 && runs[last].to == i:
			runs[last].to++
		default:
			runs = append(runs, run{i, i + 1})
		}
	}
	e.rest.stirring, e.rest.changed = runs, false
}

// hasResting reports whether rest describes a group's members.
func (e *Encoder) hasResting(g *group) bool { return g == e.everyone && e.rest.count > 0 }

// of returns a run's part of a group's members, which may lack the newcomers. None of those is resting.
func (s run) of(members []*Record) []*Record { return members[s.from:min(s.to, len(members))] }
