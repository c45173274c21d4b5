package replica

import (
	"slices"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/wire"
)

const (
	// maxSighted bounds, in bytes, the portraits that are kept for one viewer from earlier syncs.
	maxSighted = 2 << 20
	// recentSightings is how far back a portrait is looked for. Missing one costs only a duplicate.
	recentSightings = 8
)

// A sighting is a portrait that a viewer was entitled to. A sync uses it only if
// the entity is by then out of their view, so that its events and its last values still have an entity to arrive on.
type sighting struct {
	*Portrait
	reach    wire.Audience
	hasEvent bool      // one that is kept until it is acknowledged
	passing  bool      // only the next sync has a use for it, unless it replaces one that is not passing
	after    uint32    // the sync that it followed
	sentAt   wire.Mark // the sync that covered it, or 0
}

// sightings are what a viewer has not acknowledged, oldest first. Those that were sent come first.
type sightings struct {
	list   []sighting
	bytes  int
	lost   bool      // one with an event was dropped before the viewer had it
	lostIn wire.Mark // the newest sync that covered one which was dropped afterwards, or that told of a loss
}

// A Need is why a viewer is shown a portrait.
type Need uint8

// The needs.
const (
	InPassing  Need = iota // for a fleeting event, or as the end of an entity that they do not hold
	ForRemoval             // as the end of one that they hold
	ForEvent
)

// Show keeps a portrait for a viewer until they acknowledge the next sync that they get.
func (e *Encoder) Show(v *Viewer, p *Portrait, reach wire.Audience, need Need) {
	s, hasEvent, passing := &v.sightings, need == ForEvent, need == InPassing
	if seen := s.recent(p); seen != nil && seen.reach == reach {
		seen.hasEvent, seen.passing = seen.hasEvent || hasEvent, seen.passing && passing
		return
	}
	p.holders++
	s.bytes += p.size()
	s.list = append(s.list, sighting{Portrait: p, reach: reach, hasEvent: hasEvent, passing: passing, after: e.sync})
}

// Shown reports whether a portrait is among the last that a viewer was shown, and with the slots up to reach.
func (e *Encoder) Shown(v *Viewer, p *Portrait, reach wire.Audience) bool {
	seen := v.sightings.recent(p)
	return seen != nil && seen.reach == reach
}

func (s *sightings) recent(p *Portrait) *sighting {
	for i := len(s.list) - 1; i >= max(len(s.list)-recentSightings, 0); i-- {
		if s.list[i].Portrait == p {
			return &s.list[i]
		}
	}
	return nil
}

// Acknowledge lets go of what the syncs up to a tick covered.
func (e *Encoder) Acknowledge(v *Viewer, tick uint64) { e.acknowledge(v, wire.MarkOf(tick, 0)) }

func (e *Encoder) acknowledge(v *Viewer, mark wire.Mark) {
	s, read := &v.sightings, 0
	for ; read < len(s.list) && s.list[read].sentAt != 0 && s.list[read].sentAt <= mark; read++ {
		e.forget(s, s.list[read])
	}
	s.list = slices.Delete(s.list, 0, read)
	if s.lostIn <= mark {
		s.lostIn = 0
	}
}

// Rewind says that no sync after a mark reached a viewer, so the next must cover what they did.
func (e *Encoder) Rewind(v *Viewer, mark wire.Mark) {
	e.acknowledge(v, mark)
	s := &v.sightings
	for i := range s.list {
		s.list[i].sentAt = 0
	}
	s.lost = s.lost || s.lostIn > mark
}

// Trim holds what is kept for a viewer to its bound, before Begin. Portraits without events go first,
// and the newest stays. It reports whether the viewer's next sync may lack the entity of an event.
func (e *Encoder) Trim(v *Viewer) (lost bool) {
	s := &v.sightings
	if s.bytes <= maxSighted || s.list[0].after == e.sync {
		return s.lost
	}
	e.keepNewest(s, 0)
	for _, withEvents := range []bool{false, true} {
		left := len(s.list)
		s.list = slices.DeleteFunc(s.list, func(old sighting) bool {
			left--
			if s.bytes <= maxSighted*7/8 || old.hasEvent != withEvents || old.after == e.sync || left == 0 {
				return false
			}
			if withEvents {
				s.lost, s.lostIn = s.lost || old.sentAt == 0, max(s.lostIn, old.sentAt)
			}
			if old.destroyed && !v.streaming && e.Holds(v, old.Entity) {
				v.ended = append(v.ended, old.Entity)
			}
			e.forget(s, old)
			return true
		})
	}
	return s.lost
}

func (e *Encoder) forget(s *sightings, old sighting) {
	s.bytes -= old.size()
	e.release(old.Portrait)
}

// keepNewest drops, from an index on, each sighting that a later one of its entity replaces.
func (e *Encoder) keepNewest(s *sightings, from int) {
	newest := map[ecs.Entity]int{}
	for i := from; i < len(s.list); i++ {
		if older, seen := newest[s.list[i].Entity]; seen {
			s.list[i].hasEvent = s.list[i].hasEvent || s.list[older].hasEvent
			s.list[i].passing = s.list[i].passing && s.list[older].passing
			e.forget(s, s.list[older])
			s.list[older].Portrait = nil
		}
		newest[s.list[i].Entity] = i
	}
	s.list = slices.DeleteFunc(s.list, func(old sighting) bool { return old.Portrait == nil })
}

// appendSightings appends what a sync has to say of entities that are not in the view which it leaves.
func (e *Encoder) appendSightings(dst []byte, v *Viewer, mark wire.Mark) []byte {
	s := &v.sightings
	first := len(s.list)
	for first > 0 && s.list[first-1].sentAt == 0 {
		first--
	}
	if !v.streaming {
		e.keepNewest(s, first)
	}
	e.visits++
	for i := first; i < len(s.list); i++ {
		seen := &s.list[i]
		seen.sentAt = mark
		missed := seen.passing && seen.after != e.sync-1
		if !missed && seen.visit != e.visits {
			seen.visit = e.visits
			dst = e.appendSighting(dst, v, seen)
		}
	}
	if s.lost {
		s.lost, s.lostIn = false, mark
	}
	return dst
}

// appendEnded appends what is left to say of the destroyed entities whose last portraits were trimmed.
func (v *Viewer) appendEnded(dst []byte) []byte {
	for _, entity := range v.ended {
		dst = wire.AppendEntity(append(dst, byte(wire.TagDestroyed)), entity)
	}
	return dst
}

func (e *Encoder) appendSighting(dst []byte, v *Viewer, seen *sighting) []byte {
	r := seen.record // a streaming viewer has only this sync's sightings, so that is still the entity's
	if !seen.destroyed {
		if r = e.lookup(seen.Entity); r == nil {
			r = e.goneByEntity[seen.Entity]
		} else if v.wantsAny(r.groups) {
			return dst
		}
	}
	held := v.streaming && r != nil && v.heldAny(r.groupsBefore(e.sync))
	switch {
	case held && !seen.destroyed:
		return dst
	case !held || r.freshAt == e.sync || e.restricted && seen.reach != r.audience.reach(v):
		dst = e.appendPortrait(dst, seen.Portrait, seen.reach)
	case r.surprising() || slices.Contains(r.changed[:seen.reach+1], true):
		dst = e.appendHandover(dst, r, seen.reach)
	}
	removedByGroup := held && !r.endsUnseen && v.followsAny(r.groupsBefore(e.sync))
	if seen.destroyed && !removedByGroup {
		dst = wire.AppendEntity(append(dst, byte(wire.TagDestroyed)), seen.Entity)
	}
	return dst
}
