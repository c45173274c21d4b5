package replica

import (
	"fmt"
	"maps"
	"slices"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/wire"
)

// A Mirror follows a viewer's syncs as a client would, and can say in one full sync what they have come to.
// An encoder knows only the present, so this is how a client that is shown the past can join it or resume.
type Mirror struct {
	decoder  *Decoder
	mark     wire.Mark   // of the last sync
	departed []departure // oldest first
	bytes    int         // that those take
	lostIn   wire.Mark   // the newest sync with an event whose entity was dropped from them
}

// A stay is when a copy came into view, and when it last had an event.
type stay struct{ since, event wire.Mark }

// A departure is an entity that has left the view, in a sync that the client has yet to acknowledge.
type departure struct {
	stay
	entity    ecs.Entity
	at        wire.Mark
	destroyed bool
	entry     []byte
}

// NewMirror returns a mirror that holds nothing. The first sync that it is given must be full.
func NewMirror(schema *wire.Schema, framesPerSync int) *Mirror {
	return &Mirror{decoder: NewDecoder(schema, framesPerSync)}
}

// Apply takes the replicated part of the next sync, and the entities that its events are on.
func (m *Mirror) Apply(sync []byte, events []ecs.Entity) {
	d := m.decoder
	if err := d.Decode(sync); err != nil {
		panic(fmt.Sprintf("umpire: a delayed sync cannot be read back: %v", err))
	}
	m.mark = wire.MarkOf(d.Tick, d.Early)
	for _, c := range d.Added {
		c.Data = &stay{since: m.mark}
	}
	for _, e := range events {
		if c := d.Target(e); c != nil {
			c.Data.(*stay).event = m.mark
		}
	}
	for _, c := range d.Removed {
		s := *c.Data.(*stay)
		if s.since == m.mark { // it came only to bring an event
			s.event = m.mark
		}
		if c.Destroyed || s.event != 0 {
			left := departure{s, c.ID, m.mark, c.Destroyed, c.appendEntry(nil)}
			m.departed, m.bytes = append(m.departed, left), m.bytes+left.size()
		}
	}
	for m.bytes > maxSighted {
		m.lostIn = max(m.lostIn, m.departed[0].event)
		m.forgetOldest()
	}
}

func (d *departure) size() int { return cap(d.entry) + 64 }

func (m *Mirror) forgetOldest() {
	m.bytes -= m.departed[0].size()
	m.departed[0] = departure{}
	m.departed = m.departed[1:]
}

// Acknowledge lets go of what left the view in the syncs up to a mark.
func (m *Mirror) Acknowledge(mark wire.Mark) {
	for len(m.departed) > 0 && m.departed[0].at <= mark {
		m.forgetOldest()
	}
}

// AppendFull appends the last sync in full, for a client whose own last was at a mark.
// It reports whether that lacks the entity of an event which the client has yet to get.
func (m *Mirror) AppendFull(dst []byte, has wire.Mark) (sync []byte, lost bool) {
	d := m.decoder
	dst = wire.AppendUint(append(dst, wire.KindFullSync), d.Tick)
	if d.Early > 0 {
		dst = wire.AppendUint(append(dst, byte(wire.TagEarly)), uint64(d.Early))
	}
	for _, label := range slices.Sorted(maps.Keys(d.groups)) {
		members := d.groups[label]
		dst = appendList(dst, wire.TagAdd, &group{label: int(label)}, len(members), nil)
		for _, c := range members {
			dst = wire.AppendEntity(dst, c.ID)
		}
	}
	for _, c := range d.Copies {
		dst = c.appendEntry(dst)
	}
	return m.appendDeparted(dst, has), m.lostIn > has
}

// appendDeparted shows in passing each entity that has events which the client lacks, or whose end it has not seen.
func (m *Mirror) appendDeparted(dst []byte, has wire.Mark) []byte {
	newest, needed := map[ecs.Entity]int{}, map[ecs.Entity]bool{}
	for i, left := range m.departed {
		newest[left.entity] = i
		if left.event > has || left.destroyed && left.since <= has && has < left.at {
			needed[left.entity] = true
		}
	}
	for i, left := range m.departed {
		if newest[left.entity] != i || !needed[left.entity] || m.decoder.Copy(left.entity) != nil {
			continue
		}
		dst = append(dst, left.entry...)
		if left.destroyed {
			dst = wire.AppendEntity(append(dst, byte(wire.TagDestroyed)), left.entity)
		}
	}
	return dst
}

// appendEntry appends the copy's enter record.
func (c *Copy) appendEntry(dst []byte) []byte {
	dst = wire.AppendEntity(append(dst, byte(wire.TagEnter)), c.ID)
	if c.HasTrack {
		dst = c.Track.AppendState(append(dst, 1))
	} else {
		dst = append(dst, 0)
	}
	for slot, value := range c.Slots {
		if value != nil {
			dst = append(wire.AppendFieldHeader(dst, slot, wire.FieldWhole), value...)
		}
	}
	return append(dst, 0)
}
