package replica

import (
	"bytes"
	"math"
	"slices"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/wire"
)

// maxFarewellView bounds, in bytes, the view that a farewell holds whole. Of a larger one it holds the essentials.
const maxFarewellView = 128 << 10

// hasAll stands for the mark of a client that got every sync that was sent.
const hasAll = math.MaxUint64

// A Farewell is the replicated part of a viewer's last sync. It shows one moment between two syncs, so that
// nothing later can reach the client. Once finished it refers to nothing of its room, and any goroutine may read it.
//
// Call NewFarewell, then Describe for each entity in view, then Finish.
type Farewell struct {
	viewer *Viewer
	inView map[ecs.Entity]bool // true for the essentials

	view, essentials listing
	brief            bool     // the view was too large
	changes          *listing // for a client that has the last sync, or nil
	drops            []byte   // of that client's groups

	passed []byte // records of entities that are out of view
	spans  []span // these divide up passed
	ended  []byte
	lostIn wire.Mark
}

// A listing is one group's members, and the enter records of those that need one.
type listing struct {
	count        int
	ids, entries []byte
}

// A span is one entity's records, which a client lacks unless it has the sync at a mark. No sync covered those with 0.
type span struct {
	sentAt wire.Mark
	bytes  int
	inView bool // but left out of a view that was too large
}

// A Witness is a farewell whose viewer sees an entity, with the slots up to Reach.
type Witness struct {
	*Farewell
	Reach     wire.Audience
	Essential bool // it is kept however large the view is
}

// NewFarewell ends a viewer's stream, between syncs. inStep says that its client is getting changes.
func (e *Encoder) NewFarewell(v *Viewer, inStep bool) *Farewell {
	f := &Farewell{viewer: v, inView: map[ecs.Entity]bool{}, lostIn: v.sightings.lostIn}
	if inStep && v.streaming {
		f.changes = new(listing)
		for _, s := range v.subscriptions {
			if s.held {
				f.drops = wire.AppendUint(append(f.drops, byte(wire.TagDrop)), s.label)
			}
		}
	}
	e.Interrupt(v)
	return f
}

// Describe adds an entity to some farewells.
func (e *Encoder) Describe(p *Portrait, to []Witness) {
	var entries [wire.Audiences][]byte
	r := e.lookup(p.Entity)
	changedFor := e.changedFor(r, p)
	for _, w := range to {
		if entries[w.Reach] == nil {
			entries[w.Reach] = e.appendPortrait(nil, p, w.Reach)
		}
		entry := entries[w.Reach]
		w.inView[p.Entity] = w.Essential
		if w.Essential {
			w.essentials.add(p.Entity, entry)
		}
		if !w.brief {
			w.view.add(p.Entity, entry)
		}
		if w.view.size() > maxFarewellView {
			w.view, w.brief = listing{}, true
		}
		if w.changes == nil {
			continue
		}
		if w.Reach < changedFor && w.Reach == r.audience.reach(w.viewer) && e.Holds(w.viewer, p.Entity) {
			entry = nil
		}
		w.changes.add(p.Entity, entry)
	}
}

// changedFor returns the widest audience to which a portrait differs from what the last sync leads clients to expect.
func (e *Encoder) changedFor(r *Record, p *Portrait) wire.Audience {
	if r == nil || p.Placed != r.hasTrack {
		return wire.Public
	}
	if p.Placed {
		e.still = *r.track
		if e.precisionOf(p) != r.track.Precision() || !e.motion.Observe(&e.still, p.Position, p.Rotation, false).Predicted() {
			return wire.Public
		}
	}
	widest := wire.Audiences
	for _, s := range p.slots {
		if held := r.slot(s.index); held == nil || !bytes.Equal(held.value, p.data[s.start:s.end]) {
			widest = min(widest, e.schema.Slots[s.index].Audience)
		}
	}
	for _, held := range r.slots {
		if !p.has(held.index) {
			widest = min(widest, held.audience)
		}
	}
	return widest
}

// Finish adds the entities that are out of view, but whose events or end the client may lack.
func (e *Encoder) Finish(f *Farewell) {
	s := &f.viewer.sightings
	e.keepNewest(s, 0)
	for _, seen := range s.list {
		essential, inView := f.inView[seen.Entity]
		inView = inView && !seen.destroyed
		if inView && (essential || !f.brief || !seen.hasEvent) || seen.passing && seen.after != e.sync {
			continue
		}
		start := len(f.passed)
		if seen.hasEvent || seen.passing || !f.brief || seen.sentAt == 0 && f.changes != nil {
			f.passed = e.appendPortrait(f.passed, seen.Portrait, seen.reach)
		}
		if seen.destroyed {
			f.passed = wire.AppendEntity(append(f.passed, byte(wire.TagDestroyed)), seen.Entity)
		}
		f.spans = append(f.spans, span{seen.sentAt, len(f.passed) - start, inView})
	}
	f.ended = f.viewer.appendEnded(nil)
	if f.brief {
		f.view = f.essentials
	}
	f.viewer, f.inView, f.essentials = nil, nil, listing{}
}

// AppendLive appends the sync at a tick for the viewer's present link. Call it at most once, before Append.
func (f *Farewell) AppendLive(dst []byte, tick uint64) []byte {
	if f.changes == nil {
		return f.Append(dst, tick, hasAll)
	}
	dst = f.changes.append(append(append(dst, wire.KindSync), f.drops...))
	return f.appendPassed(dst, hasAll, false)
}

// Shed lets go of what only AppendLive needs, and returns the bytes that are left.
func (f *Farewell) Shed() int {
	f.changes, f.drops = nil, nil
	f.view.ids, f.view.entries, f.passed = slices.Clone(f.view.ids), slices.Clone(f.view.entries), slices.Clone(f.passed)
	return f.view.size() + len(f.passed) + len(f.ended)
}

// Append appends the full sync at a tick, for a client whose last was at a mark.
func (f *Farewell) Append(dst []byte, tick uint64, has wire.Mark) []byte {
	dst = f.view.append(wire.AppendUint(append(dst, wire.KindFullSync), tick))
	return f.appendPassed(dst, has, true)
}

// Lost reports whether a client whose last sync was at a mark lacks an entity that was dropped with its events.
func (f *Farewell) Lost(has wire.Mark) bool { return f.lostIn > has }

func (f *Farewell) appendPassed(dst []byte, has wire.Mark, leftOut bool) []byte {
	records := f.passed
	for _, s := range f.spans {
		if (s.sentAt == 0 || s.sentAt > has) && (leftOut || !s.inView) {
			dst = append(dst, records[:s.bytes]...)
		}
		records = records[s.bytes:]
	}
	return append(dst, f.ended...)
}

func (l *listing) add(entity ecs.Entity, entry []byte) {
	l.count, l.ids, l.entries = l.count+1, wire.AppendEntity(l.ids, entity), append(l.entries, entry...)
}

func (l *listing) size() int { return len(l.ids) + len(l.entries) }

// append gives the listing the label of everyone's group, which is 0.
func (l *listing) append(dst []byte) []byte {
	return append(appendList(dst, wire.TagAdd, &group{}, l.count, l.ids), l.entries...)
}
