package ecs

import "fmt"

// lastGeneration lets a browser hold a generation and an index of 24 bits in one number.
const lastGeneration = 1<<29 - 1

// Entity is a handle to one entity of a [World]. It is comparable, and its zero
// value is no entity. Once its entity is despawned, it never refers to another.
type Entity struct {
	index      uint32
	generation uint32
}

// IsZero reports whether e is the zero Entity.
func (e Entity) IsZero() bool { return e == Entity{} }

// Index returns a small number that no other living entity of the world has,
// for use in side tables. It is reused after a despawn. Only the zero Entity has
// index 0.
func (e Entity) Index() int { return int(e.index) }

// Bits returns e as one number, for storing or sending it.
func (e Entity) Bits() uint64 { return uint64(e.generation)<<32 | uint64(e.index) }

// FromBits is the inverse of [Entity.Bits]. Any number is safe: one that no
// living entity has gives a handle that is not alive.
func FromBits(bits uint64) Entity { return Entity{uint32(bits), uint32(bits >> 32)} }

// String returns the index and generation, as in "7v2", or "none".
func (e Entity) String() string {
	if e.IsZero() {
		return "none"
	}
	return fmt.Sprintf("%dv%d", e.index, e.generation)
}

// A record tracks the entity at one index. Its table and shape differ only
// while a loop runs.
type record struct {
	generation uint32
	table      tableID // where its row is; nowhere if it has none
	row        uint32
	shape      tableID // the components it has now; nowhere if it is dead
	unsettled  bool    // listed in World.unsettled
	dying      bool    // its despawn hooks are running
}

// find returns the record of a living entity, or nil. A spawn invalidates it.
func (w *World) find(e Entity) *record {
	if uint(e.index) < uint(len(w.records)) {
		if r := &w.records[e.index]; r.generation == e.generation && r.shape != nowhere {
			return r
		}
	}
	return nil
}

// newEntity returns a handle that has never been returned before.
func (w *World) newEntity() Entity {
	var index uint32
	if last := len(w.free) - 1; last >= 0 {
		index, w.free = w.free[last], w.free[:last]
	} else {
		index = uint32(len(w.records))
		w.records = append(w.records, record{})
	}
	r := &w.records[index]
	r.generation++
	return Entity{index, r.generation}
}

// recycle frees a dead entity's index. An index whose generations have run out
// is retired, because wrapping would revive old handles.
func (w *World) recycle(index uint32) {
	if w.records[index].generation < lastGeneration {
		w.free = append(w.free, index)
	}
}
