package replica

import (
	"slices"

	"github.com/umpire/umpire/internal/wire"
)

// A group is an ordered list of entities whose changes its viewers share.
// What each viewer reads at each sync comes first, in one cache line.
type group struct {
	encodedAt uint32
	touchedAt uint32 // its members changed
	joined    int    // in that sync; they are the last of members
	members   []*Record
	chunk     []byte // this sync's records, for viewers that had the group

	id      int // unique in the room
	label   int // its name on the wire, unique among the groups of any one viewer
	key     groupKey
	viewers []*Viewer
	// Like chunk, these lie in the encoder's arena.
	removals []byte
	roster   []byte // the add record of all members, for viewers that did not have it

	listedAt, summedAt uint32
	sum                uint32
}

// usualSize is how many members and viewers a new group has room for, so that the traffic through a cell seldom grows it.
const usualSize = 32

// A groupKey names a group: by the author's name, by grid cell, by team or by the one viewer that it serves.
type groupKey struct {
	name   string
	cell   cell
	team   uint16
	viewer *Viewer
}

// group returns the group of a key, making it if need be.
func (e *Encoder) group(key groupKey) *group {
	g := e.groups[key]
	if g != nil {
		return g
	}
	if last := len(e.spareGroups) - 1; last >= 0 {
		g, e.spareGroups = e.spareGroups[last], e.spareGroups[:last]
	} else {
		g = &group{id: len(e.groups), members: make([]*Record, 0, usualSize), viewers: make([]*Viewer, 0, usualSize)}
	}
	g.key, g.label = key, e.newLabel(key)
	e.groups[key] = g
	return g
}

// newLabel returns a new group's name on the wire. Cells come and go around every viewer, so a
// label that counted them would tell a client how far apart the players whom it cannot see are.
func (e *Encoder) newLabel(key groupKey) (label int) {
	switch last := len(e.spareLabels) - 1; {
	case key.cell.valid:
		return e.grid.label(key.cell, 0)
	case last >= 0:
		label, e.spareLabels = e.spareLabels[last], e.spareLabels[:last]
		return label
	}
	e.labels++
	return e.grid.label(key.cell, e.labels-1)
}

// teamGroup returns the group of a team, making it if need be. For as long as it
// exists its viewers are that team's players: they join here, or in SetTeam.
func (e *Encoder) teamGroup(team uint16) *group {
	g := e.groups[groupKey{team: team}]
	if g == nil {
		g = e.group(groupKey{team: team})
		for _, v := range e.viewers {
			if v != nil && v.team == team {
				e.subscribe(v, g)
			}
		}
	}
	return g
}

// freeIdleGroups recycles groups, and their ids, that nobody uses any more.
func (e *Encoder) freeIdleGroups() {
	for _, g := range e.maybeIdle {
		if len(g.members) == 0 && len(g.viewers) == 0 && g != e.everyone && e.groups[g.key] == g {
			delete(e.groups, g.key)
			e.spareGroups = append(e.spareGroups, g)
			if !g.key.cell.valid {
				e.spareLabels = append(e.spareLabels, g.label)
			}
		}
	}
	e.maybeIdle = e.maybeIdle[:0]
}

// regroup moves a record to the wanted groups. A fresh record leaves and rejoins even those that it keeps.
func (e *Encoder) regroup(r *Record, wanted []*group) {
	fresh := r.freshAt == e.sync
	if !fresh && slices.Equal(r.groups, wanted) {
		return
	}
	r.formerGroups, r.groups = r.groups, append(r.formerGroups[:0], wanted...)
	r.regroupedAt = e.sync
	for _, g := range r.formerGroups {
		if fresh || !slices.Contains(wanted, g) {
			e.touch(g)
		}
	}
	for _, g := range wanted {
		if fresh || !slices.Contains(r.formerGroups, g) {
			e.touch(g)
			g.members, g.joined = append(g.members, r), g.joined+1
		}
	}
}

func (e *Encoder) touch(g *group) {
	if g.touchedAt != e.sync {
		g.touchedAt, g.joined = e.sync, 0
		e.touched = append(e.touched, g)
	}
}

// applyMembership takes out the members that left, noting where they were.
func (e *Encoder) applyMembership(g *group) {
	entries, count, next := e.scratch[:0], 0, 0
	kept, newcomers := g.members[:0], g.newcomers(e.sync)
	for i, r := range g.members[:len(g.members)-len(newcomers)] {
		if r.regroupedAt != e.sync || r.freshAt != e.sync && slices.Contains(r.groups, g) {
			kept = append(kept, r)
			continue
		}
		entry := (i - next) << 1
		if r.gone && !r.endsUnseen {
			entry |= 1
		}
		entries, count, next = wire.AppendUint(entries, entry), count+1, i+1
	}
	e.scratch = entries
	g.removals = e.extendArena(appendList(e.arena, wire.TagRemove, g, count, entries))
	g.members = append(kept, newcomers...)
	if len(g.members) == 0 {
		e.maybeIdle = append(e.maybeIdle, g)
	}
}

// newcomers returns the members that joined in this sync.
func (g *group) newcomers(sync uint32) []*Record {
	if g.touchedAt != sync {
		return nil
	}
	return g.members[len(g.members)-g.joined:]
}

// chunkOf returns the group's records for this sync, encoding them for the first viewer that asks.
func (e *Encoder) chunkOf(g *group) []byte {
	if g.encodedAt == e.sync {
		return g.chunk
	}
	chunk := e.arena
	if g.touchedAt == e.sync {
		chunk = append(chunk, g.removals...)
	}
	newcomers := g.newcomers(e.sync)
	stayed := g.members[:len(g.members)-len(newcomers)]
	stirring := []run{{0, len(stayed)}}
	if e.hasResting(g) {
		stirring = e.rest.stirring
	}

	if slices.ContainsFunc(stirring, func(s run) bool { return slices.ContainsFunc(s.of(stayed), (*Record).surprising) }) {
		next := 0
		for _, s := range stirring {
			e.motion.PutAtRest(s.from - next)
			for _, r := range s.of(stayed) {
				if r.hasTrack {
					e.motion.Put(r.residual)
				}
			}
			next = s.to
		}
		e.motion.PutAtRest(max(len(stayed)-next, 0))
		e.scratch = e.motion.Finish(e.scratch[:0])
		chunk = wire.AppendBytes(wire.AppendUint(chunk, wire.MotionBase+g.label), e.scratch)
		if e.tally != nil {
			e.tally.addMotion(g, len(e.scratch))
		}
	}

	if e.anyChanges {
		entries, count, next := e.scratch[:0], 0, 0
		for _, s := range stirring {
			for i, r := range s.of(stayed) {
				if r.changed[wire.Public] {
					entries = append(r.appendChanges(wire.AppendUint(entries, s.from+i-next), wire.Public, wire.Public), 0)
					count, next = count+1, s.from+i+1
				}
			}
		}
		e.scratch = entries
		chunk = appendList(chunk, wire.TagChanges, g, count, entries)
	}
	g.encodedAt, g.chunk = e.sync, e.extendArena(appendAdd(chunk, g, newcomers))
	return g.chunk
}

// surprising reports whether a client needs a residual to follow the entity.
func (r *Record) surprising() bool { return r.hasTrack && !r.residual.Predicted() }

func (e *Encoder) rosterOf(g *group) []byte {
	if g.listedAt != e.sync {
		g.listedAt, g.roster = e.sync, e.extendArena(appendAdd(e.arena, g, g.members))
	}
	return g.roster
}

func appendAdd(dst []byte, g *group, records []*Record) []byte {
	dst = appendList(dst, wire.TagAdd, g, len(records), nil)
	for _, r := range records {
		dst = wire.AppendEntity(dst, r.entity)
	}
	return dst
}

// appendList appends a record that lists some of a group's members, unless it lists none.
func appendList(dst []byte, tag wire.Tag, g *group, count int, entries []byte) []byte {
	if count == 0 {
		return dst
	}
	return append(wire.AppendUint(wire.AppendUint(append(dst, byte(tag)), g.label), count), entries...)
}

// A teamView is what one team sees of a group.
type teamView struct {
	group *group
	team  uint16
}

// checksum returns the group's terms of the checksum of a viewer on a team, less what only an owner sees.
func (e *Encoder) checksum(g *group, team uint16) uint32 {
	if g.summedAt != e.sync {
		g.summedAt, g.sum = e.sync, 0
		stirring := []run{{0, len(g.members)}}
		if e.hasResting(g) {
			stirring, g.sum = e.rest.stirring, e.rest.sum
		}
		for _, s := range stirring {
			for _, r := range s.of(g.members) {
				sums := r.hashes()
				g.sum += sums[wire.Public]
				if r.audience.team != 0 && sums[wire.Team] != 0 {
					e.teamSums[teamView{g, r.audience.team}] += sums[wire.Team]
				}
			}
		}
	}
	return g.sum + e.teamSums[teamView{g, team}]
}
