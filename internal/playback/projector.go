package playback

import (
	"bytes"
	"fmt"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/geom"
	"github.com/umpire/umpire/internal/motion"
	"github.com/umpire/umpire/internal/recording"
	"github.com/umpire/umpire/internal/replica"
	"github.com/umpire/umpire/internal/track"
	"github.com/umpire/umpire/internal/wire"
)

// maxIndex bounds entities' indexes, by which the encoder sizes its tables.
const maxIndex = 1 << 22

// watcher is the client's own player. No room has an entity of generation 0.
var watcher = ecs.FromBits(1)

// A translation matches a recording's slots and events to today's schema.
type translation struct {
	// schema has every slot public, since the lens has chosen already.
	schema *wire.Schema
	flat   bool
	slots  []conversion
	// restricted has each recorded slot with the narrower of its audiences, then and now.
	restricted []track.Slot
	events     []conversion
	parentSlot int // today's, or -1
}

func translate(outline *track.Outline, today *wire.Schema) *translation {
	t := &translation{schema: &wire.Schema{}, flat: outline.Flat != nil, parentSlot: today.SlotNamed(wire.ParentSlot)}
	for _, slot := range today.Slots {
		t.schema.Slots = append(t.schema.Slots, wire.Slot{Name: slot.Name, Type: slot.Type})
	}
	for _, slot := range outline.Slots {
		i := today.SlotNamed(slot.Name)
		if i >= 0 && today.Slots[i].Audience == wire.Owner {
			slot.Only = track.OnlyOwner
		} else if i >= 0 && today.Slots[i].Audience == wire.Team && slot.Only == "" {
			slot.Only = track.OnlyTeam
		}
		t.restricted = append(t.restricted, slot)
		t.slots = append(t.slots, newConversion(i, slot.Type, func() *wire.Type { return today.Slots[i].Type }))
	}
	for _, event := range outline.Events {
		i := wire.Named(today.Events, event.Name)
		t.events = append(t.events, newConversion(i, event.Type, func() *wire.Type { return today.Events[i].Args }))
	}
	return t
}

// A projector turns recorded worlds into one client's syncs, as a room does its own. Its first is full.
type projector struct {
	*translation
	lens    *lens
	encoder *replica.Encoder
	viewer  *replica.Viewer
	shown   map[*track.Entity]*shown // that the client holds
	heard   []*track.Event
	err     error
}

// shown is what was last sent of an entity.
type shown struct {
	values []shownValue // as the entity's own are ordered
	at     geom.Pose
}

type shownValue struct {
	slot           int
	recorded, wire []byte
}

func newProjector(t *translation, l *lens) *projector {
	// Each entity has its own precision from the recording.
	encoder := replica.NewEncoder(replica.Config{Schema: t.schema, Precision: motion.Precision{Position: 0.01, Rotation: 0.001, Flat: t.flat}})
	return &projector{translation: t, lens: l, encoder: encoder, viewer: encoder.AddViewer(watcher), shown: map[*track.Entity]*shown{}}
}

// appendBlank appends a full sync, of tick 0, with only the room's entity.
func (p *projector) appendBlank(dst []byte, w *track.World) ([]byte, error) {
	p.lens.focus(w)
	p.encoder.Begin()
	if room := w.Entity(ecs.FromBits(p.lens.outline.Room)); room != nil {
		p.describe(room, false)
	}
	p.encoder.End()
	return p.appendWatcher(p.encoder.Append(dst, p.viewer, 0, false)), p.err
}

// appendSync appends the sync of a world. One that does not follow the last is full, and has no events.
func (p *projector) appendSync(dst []byte, w *track.World, follows bool) ([]byte, error) {
	p.lens.focus(w)
	p.heard = p.heard[:0]
	early := uint16(0)
	if follows {
		early = w.Moment.Early()
		p.heard = p.lens.hears(p.heard, w)
		p.showPortraits(w)
	} else {
		p.encoder.Interrupt(p.viewer)
	}
	p.encoder.BeginEarly(early)
	for _, e := range w.Entities {
		switch {
		case e.Destroyed:
			delete(p.shown, e)
		case p.lens.sees(e):
			p.describe(e, early > 0)
		case p.shown[e] != nil: // an entity that is not described would be destroyed
			p.encoder.Record(e.ID).SetGroups(nil)
			delete(p.shown, e)
		}
	}
	p.encoder.End()
	dst = p.encoder.Append(dst, p.viewer, w.Moment.Tick(), false)
	p.encoder.Acknowledge(p.viewer, w.Moment.Tick()+1)
	if !follows {
		dst = p.appendWatcher(dst)
	}
	return p.appendEvents(dst), p.err
}

// appendWatcher adds the client's player to a full sync, in a group of its own. The encoder
// keeps one entity for each index, and any index may be the recording's, so it cannot hold this one.
func (p *projector) appendWatcher(dst []byte) []byte {
	const group, count, unplaced = 1, 1, 0
	dst = wire.AppendEntity(append(dst, byte(wire.TagAdd), group, count), watcher)
	dst = append(wire.AppendEntity(append(dst, byte(wire.TagEnter)), watcher), unplaced)
	dst = wire.AppendFieldHeader(dst, wire.SlotOwner, wire.FieldWhole)
	dst = wire.Encode(dst, p.schema.Slots[wire.SlotOwner].Type, &wire.OwnerSlot{Player: watcher})
	dst = wire.AppendFieldHeader(dst, wire.SlotPlayer, wire.FieldWhole)
	dst = wire.Encode(dst, p.schema.Slots[wire.SlotPlayer].Type, &wire.PlayerSlot{Connected: true, Spectator: true})
	return append(dst, 0)
}

func (p *projector) describe(e *track.Entity, early bool) {
	if !p.admits(e) {
		return
	}
	s := p.shown[e]
	if s == nil {
		s = new(shown)
		p.shown[e] = s
	}
	r, jumped := p.encoder.Record(e.ID), false
	p.eachValue(e, s, func(slot int, value []byte) {
		if p.encoder.SetEncoded(r, slot, value) && (slot == wire.SlotTeleports || slot == p.parentSlot) {
			jumped = true
		}
	})
	if !e.Placed() {
		return
	}
	at := geom.Pose{Position: e.Position(), Rotation: e.Rotation()}
	r.Teleported = jumped || early && at != s.at // no track advances in an early sync
	s.at = at
	r.SetPrecision(p.precisionOf(e))
	p.encoder.Place(r, at.Position, at.Rotation)
}

func (p *projector) admits(e *track.Entity) bool {
	if i := e.ID.Index(); i < 0 || i >= maxIndex || e.ID.Bits()>>32 == 0 {
		p.err = fmt.Errorf("%w: it has an entity %v", recording.ErrDamaged, e.ID)
	}
	return p.err == nil
}

func (p *projector) precisionOf(e *track.Entity) motion.Precision {
	recorded := e.Precision()
	return motion.Precision{
		Position: min(max(recorded.Position, motion.MinPosition), motion.MaxPosition),
		Rotation: min(max(recorded.Rotation, motion.MinRotation), motion.MaxRotation), Flat: p.flat,
	}
}

// eachValue calls f with the values that the client is shown, in today's slots. It converts only those that s has not.
func (p *projector) eachValue(e *track.Entity, s *shown, f func(slot int, value []byte)) {
	for len(s.values) < len(e.Values) {
		s.values = append(s.values, shownValue{slot: -1})
	}
	for i, v := range e.Values {
		conversion, last := p.slots[v.Slot], &s.values[i]
		if conversion.index < 0 || !p.lens.reads(e, p.restricted[v.Slot]) {
			continue
		}
		if last.slot != v.Slot || !bytes.Equal(last.recorded, v.Data) {
			value, err := conversion.apply(v.Data)
			if err != nil {
				p.err = err
				return
			}
			*last = shownValue{v.Slot, v.Data, value}
		}
		f(conversion.index, last.wire)
	}
}

// showPortraits gives the client the last state of what it held, and the entities of events that it would otherwise lack.
func (p *projector) showPortraits(w *track.World) {
	for _, e := range w.Entities {
		if e.Destroyed && p.shown[e] != nil {
			p.showPortrait(e, replica.ForRemoval)
		}
	}
	for _, event := range p.heard {
		e := w.Entity(event.Entity)
		if p.shown[e] == nil && (e.Destroyed || !p.lens.sees(e)) && p.encoder.Portrait(e.ID) == nil {
			p.showPortrait(e, replica.ForEvent)
		}
	}
}

func (p *projector) showPortrait(e *track.Entity, need replica.Need) {
	if !p.admits(e) {
		return
	}
	portrait := p.encoder.NewPortrait(replica.Presence{Entity: e.ID, Placed: e.Placed(), Position: e.Position()})
	portrait.Rotation, portrait.Precision = e.Rotation(), p.precisionOf(e)
	p.eachValue(e, new(shown), portrait.PaintEncoded)
	if !e.Destroyed || p.encoder.Destroy(portrait) {
		p.encoder.Show(p.viewer, portrait, wire.Public, need)
	}
}

func (p *projector) appendEvents(dst []byte) []byte {
	for _, event := range p.heard {
		conversion := p.events[event.Kind]
		if conversion.index < 0 {
			continue
		}
		args, err := conversion.apply(event.Data)
		if err != nil {
			p.err = err
		}
		dst = (&wire.Private{Tag: wire.TagEvent, Entity: event.Entity, Index: uint32(conversion.index), Data: args}).Append(dst)
	}
	return dst
}
