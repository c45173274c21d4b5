package game

import (
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/wire"
)

const (
	// largeValue is the size from which setting a property is charged, in bytes.
	largeValue = 1 << 10
	// stateDiscount is how many bytes of state count as one of events. At the default
	// limit a player can then change a value of 32 KiB in every sync.
	stateDiscount = 4
)

// measured remembers the properties that were charged for in a sync, since each goes out only once.
type measured struct {
	after   wire.Mark // the sync before
	values  map[valueKey]bool
	scratch []byte
}

type valueKey struct {
	entity ecs.Entity
	name   string
}

// chargeSet counts a large value against the call that sets it, if any. A change may
// cost the whole value, so a call that rewrites a long list would otherwise flood everyone's link.
func (p *Prop[T]) chargeSet(s *Scope, value *T) {
	r, m := s.room, &s.room.measured
	switch p.slot.Type.Kind {
	case wire.String, wire.Bytes, wire.List, wire.Map, wire.Struct:
	default:
		return
	}
	if after := r.core.Early.Mark(); m.after != after {
		m.after = after
		clear(m.values)
	}
	key := valueKey{s.entity, p.message.Name}
	if m.values[key] {
		return
	}
	if m.values == nil {
		m.values = map[valueKey]bool{}
	}
	m.values[key] = true
	m.scratch = wire.Encode(m.scratch[:0], p.slot.Type, value)
	if len(m.scratch) < largeValue {
		return
	}
	viewers := 0
	for _, player := range r.players {
		if player.Sees(s.entity) {
			viewers++
		}
	}
	if p.slot.Audience == wire.Owner {
		viewers = min(viewers, 1)
	}
	r.chargeEvent(len(m.scratch)/stateDiscount, float64(viewers)/float64(max(len(r.players), 1)))
}
