package survey

import (
	"fmt"
	"reflect"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/internal/core"
	"github.com/umpire/umpire/internal/replica"
	"github.com/umpire/umpire/internal/wire"
)

// children returns the pass that places each child relative to its parent. It follows the pass over transforms.
func (s *scan) children() func() {
	slot := s.Schema().SlotNamed(wire.ParentSlot)
	describe := func(n *core.Node) {
		e, parent := n.Entity, &n.Parent.Entity
		if err := s.CheckChild(e); err != nil {
			panic(fmt.Sprintf("umpire: %v is a child of %v, but %v, or call Room.Unparent", e, *parent, err))
		}
		r, t := s.Encoder.Record(e), s.Transform(e)
		offset := components.Transform{Position: n.Offset.Position, Rotation: n.Offset.Rotation, Scale: t.Scale}
		shifted := s.Early.Count > 0 && s.Early.Shifted(e) && offset != n.Sent
		r.Teleported = r.Teleported || shifted || r.Parent() != *parent
		n.Sent = offset
		s.Encoder.SetStamped(r, slot, replica.Stamp{parent.Bits()}, reflect.ValueOf(parent).Elem())
		r.SetGroups(s.GroupsOf(e))
		s.Encoder.SetParent(r, *parent)
		s.Encoder.PlaceChild(r, t.Position, n.Offset)
	}
	return func() { s.EachChild(describe) }
}
