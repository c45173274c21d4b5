package sight

import "github.com/umpire/umpire/collision"

// HiddenThrough is [Scene.Hidden] for an eye that one of the room's solids does not blind, such as a tower's own.
func (s *Scene) HiddenThrough(id collision.ID, eye, target *Region, h *Hint) bool {
	own := s.byID[id]
	if own == nil || own.blocks&collision.Sight == 0 || eye.name == 0 || target.name == 0 {
		return s.Hidden(eye, target, h)
	}
	regions := (eye.name*31+target.name)*31 + uint64(id)
	if h.at == 0 || h.at < s.changed[h.tier] || h.regions != regions {
		own.toggleSight()
		s.answer(eye, target, h, own.sheet)
		own.toggleSight()
		h.regions, h.at = regions, s.clock
	}
	return h.hidden
}

// toggleSight stops a solid from blocking sight, or undoes that. One that is withdrawn blocks nothing, and stays so.
func (o *solid) toggleSight() {
	for i := range o.prisms {
		switch p := &o.prisms[i]; {
		case p.blocks&collision.Sight != 0:
			p.blocks = p.blocks&^collision.Sight | lifted
		case p.blocks&lifted != 0:
			p.blocks = p.blocks&^lifted | collision.Sight
		}
	}
}

// lifted is the layer of what would block sight, but for the eye whose proof is under way.
const lifted = ground << 1
