package delivery

import (
	"reflect"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/core"
	"github.com/umpire/umpire/internal/props"
	"github.com/umpire/umpire/internal/replica"
	"github.com/umpire/umpire/internal/wire"
)

// A painter describes one living entity at any moment, as package survey describes them all at a sync.
type painter struct {
	*core.Room
	inert      ecs.Map[core.Inert]
	solids     ecs.Map[components.Solid]
	precisions ecs.Map[components.Precision]
	properties ecs.Map[components.Properties]
	slots      map[string]int // of the properties, by key

	// The built-in slots' values pass through here, since the encoder reads by address.
	owner wire.OwnerSlot
	team  uint16
	solid collision.Collider
}

func newPainter(room *core.Room) painter {
	w := room.World
	p := painter{
		Room: room, inert: ecs.NewMap[core.Inert](w), solids: ecs.NewMap[components.Solid](w),
		precisions: ecs.NewMap[components.Precision](w), properties: ecs.NewMap[components.Properties](w), slots: map[string]int{},
	}
	for slot, binding := range room.Slots {
		if binding.Type != nil {
			p.slots[room.Schema().Slots[slot].Name] = slot
		}
	}
	return p
}

func (s *painter) presence(e ecs.Entity) replica.Presence {
	s.Place(e)
	p := s.ownPresence(e)
	for n := s.Child(e); n != nil && n.Parent != nil; n = n.Parent {
		above := replica.Presence{} // nobody sees a parent that its child's own end has despawned
		if s.World.Alive(n.Parent.Entity) {
			above = s.ownPresence(n.Parent.Entity)
		}
		p.Above = append(p.Above, above)
	}
	return p
}

func (s *painter) ownPresence(e ecs.Entity) replica.Presence {
	p := replica.Presence{Entity: e, Groups: s.GroupsOf(e), Team: uint16(s.Team(e)), Hidden: s.Fog.Seers(e)}
	if t := s.Transform(e); t != nil {
		p.Placed, p.Position = true, t.Position
	}
	if owner, _ := s.Owner(e); owner != nil {
		p.Owner = owner.Entity
	}
	return p
}

func (s *painter) paint(e ecs.Entity) *replica.Portrait {
	return s.fill(s.Encoder.NewPortrait(s.presence(e)))
}

// fill gives a new portrait its values.
func (s *painter) fill(p *replica.Portrait) *replica.Portrait {
	e := p.Entity
	s.paintTransform(p)
	s.paintOwner(p)
	if s.team = p.Team; s.team != 0 {
		paint(s, p, wire.SlotTeam, &s.team)
	}
	if properties := s.properties.Get(e); properties != nil {
		for key, pointer := range (*props.Table)(properties).All() {
			slot, declared := s.slots[key]
			if value := reflect.ValueOf(pointer).Elem(); declared && value.Type() == s.Slots[slot].Type {
				s.Encoder.Paint(p, slot, value)
			}
		}
	}
	for slot, binding := range s.Slots {
		if binding.Get == nil {
			continue
		}
		if value := binding.Get(s.World, e); value.IsValid() {
			s.Encoder.Paint(p, slot, value)
		}
	}
	return p
}

func (s *painter) paintTransform(p *replica.Portrait) {
	e, t := p.Entity, s.Transform(p.Entity)
	if t == nil {
		return
	}
	p.Rotation = t.Rotation
	if n := s.Child(e); n != nil {
		p.Parent, p.Offset = n.Parent.Entity, n.Offset
	}
	if own := s.precisions.Get(e); own != nil {
		p.Precision = s.PrecisionOf(*own)
	}
	if count := s.Teleports.Get(e); count != nil {
		paint(s, p, wire.SlotTeleports, count)
	}
	if s.Scaled(t) {
		paint(s, p, wire.SlotScale, &t.Scale)
	}
	if solid := s.solids.Get(e); solid != nil && !s.inert.Has(e) {
		s.solid = core.ColliderOf(solid, t, s.Frame)
		paint(s, p, wire.SlotSolid, &s.solid)
	}
}

func (s *painter) paintOwner(p *replica.Portrait) {
	e := p.Entity
	owner, may := s.Owner(e)
	s.owner = s.OwnerSlot(e, p.Owner, may)
	switch player := s.Player(e); {
	case e == s.Leaver.Entity:
		s.owner.Player = e
		paint(s, p, wire.SlotPlayer, &s.Leaver.Status)
	case player != nil:
		paint(s, p, wire.SlotPlayer, &player.Status)
	}
	if owner != nil || e == s.Leaver.Entity {
		paint(s, p, wire.SlotOwner, &s.owner)
	}
}

func paint[T any](s *painter, p *replica.Portrait, slot int, value *T) {
	s.Encoder.Paint(p, slot, reflect.ValueOf(value).Elem())
}
