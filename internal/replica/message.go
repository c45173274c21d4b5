package replica

import (
	"encoding/binary"
	"slices"

	"github.com/umpire/umpire/internal/wire"
)

// Append appends the replicated part of a viewer's sync, after End. An early sync takes the tick of the last regular one.
func (e *Encoder) Append(dst []byte, v *Viewer, tick uint64, checksum bool) []byte {
	dst = e.AppendHeader(dst, v, tick)
	arrivals := e.arrivals[:0]
	resubscribed := false
	for _, s := range v.subscriptions { // drops come first, since a new group may have the label of an old one
		resubscribed = resubscribed || !s.held || !s.wanted
		if s.held && !s.wanted {
			dst = wire.AppendUint(append(dst, byte(wire.TagDrop)), s.label)
		}
	}
	for _, s := range v.subscriptions {
		switch {
		case s.held && s.wanted:
			dst, arrivals = append(dst, e.chunkOf(s.group)...), append(arrivals, s.newcomers(e.sync)...)
		case s.wanted:
			dst, arrivals = append(dst, e.rosterOf(s.group)...), append(arrivals, s.members...)
		}
	}
	e.visits++
	for _, records := range [][]*Record{arrivals, v.restricted} {
		for _, r := range records {
			if r.visit != e.visits {
				r.visit = e.visits
				dst = e.appendOwn(dst, v, r)
			}
		}
	}
	e.arrivals, v.restricted = arrivals, v.restricted[:0]

	dst = v.appendEnded(e.appendSightings(dst, v, wire.MarkOf(tick, e.early)))
	v.held, v.ended, v.streaming = nil, nil, true
	if resubscribed {
		e.commitSubscriptions(v)
	}
	if checksum {
		dst = binary.LittleEndian.AppendUint32(append(dst, byte(wire.TagChecksum)), e.viewerChecksum(v))
	}
	return dst
}

// AppendHeader appends what Append would for a viewer to whom nothing has happened.
func (e *Encoder) AppendHeader(dst []byte, v *Viewer, tick uint64) []byte {
	if v.streaming {
		dst = append(dst, wire.KindSync)
	} else {
		dst = wire.AppendUint(append(dst, wire.KindFullSync), tick)
	}
	if e.early > 0 {
		dst = wire.AppendUint(append(dst, byte(wire.TagEarly)), uint64(e.early))
	}
	return dst
}

// appendOwn appends what the groups' shared bytes do not tell a viewer about an entity.
func (e *Encoder) appendOwn(dst []byte, v *Viewer, r *Record) []byte {
	if !v.wantsAny(r.groups) {
		return dst
	}
	held, followed := false, false // at the last sync; by a group that it is still in
	for _, g := range r.groupsBefore(e.sync) {
		if s := v.subscriptionTo(g); s.held {
			held = true
			followed = followed || s.wanted && slices.Contains(r.groups, g)
		}
	}
	reach := r.audience.reach(v)
	switch {
	case !held || r.freshAt == e.sync || e.restricted && reach != r.before.reach(v):
		return append(r.appendSlots(append(dst, e.introOf(r)...), wire.Team, reach), 0)
	case !followed:
		return e.appendHandover(dst, r, reach)
	case slices.Contains(r.changed[wire.Team:reach+1], true):
		dst = wire.AppendEntity(append(dst, byte(wire.TagFields)), r.entity)
		return append(r.appendChanges(dst, wire.Team, reach), 0)
	}
	return dst
}

// appendHandover appends this sync's changes to an entity that no group brings them for.
func (e *Encoder) appendHandover(dst []byte, r *Record, reach wire.Audience) []byte {
	residual := e.scratch[:0]
	if r.surprising() {
		e.motion.Put(r.residual)
		residual = e.motion.Finish(residual)
	}
	e.scratch = residual
	dst = wire.AppendBytes(wire.AppendEntity(append(dst, byte(wire.TagHandover)), r.entity), residual)
	return append(r.appendChanges(dst, wire.Public, reach), 0)
}

// introOf returns an entity's enter record up to the end of its public slots.
func (e *Encoder) introOf(r *Record) []byte {
	if r.introducedAt != e.sync {
		intro := wire.AppendEntity(append(e.arena, byte(wire.TagEnter)), r.entity)
		if r.hasTrack {
			intro = r.track.AppendState(append(intro, 1))
		} else {
			intro = append(intro, 0)
		}
		r.introducedAt, r.intro = e.sync, e.extendArena(r.appendSlots(intro, wire.Public, wire.Public))
	}
	return r.intro
}

// extendArena takes the arena with something appended, and returns that part. It lasts until the next Begin.
func (e *Encoder) extendArena(arena []byte) []byte {
	added := arena[len(e.arena):]
	e.arena = arena
	return added
}

func (e *Encoder) viewerChecksum(v *Viewer) (sum uint32) {
	if v.shares != nil {
		return v.sharedChecksum()
	}
	for _, s := range v.subscriptions {
		sum += e.checksum(s.group, v.team)
	}
	if !e.restricted || v.ownedAt != e.sync {
		return sum
	}
	for _, r := range v.owned {
		sums := r.hashes()
		if r.audience.team == 0 || r.audience.team != v.team {
			sums[wire.Owner] += sums[wire.Team]
		}
		for _, g := range r.groups {
			if v.watches(g, false) {
				sum += sums[wire.Owner]
			}
		}
	}
	return sum
}
