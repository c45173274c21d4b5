package fog

import (
	"slices"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/core"
)

// eachEye visits the entities that see, with their owners. One that has none sees for its team.
func (f *Fog) eachEye(visit func(ecs.Entity, *core.Player)) {
	r := f.room
	r.CheckWatches()
	f.owned.Each(func(e ecs.Entity, owner *components.Owner) {
		if p := r.Player(owner.Player); p != nil && p.Watched == nil && f.hasEye(e, p) {
			visit(e, p)
		}
	})
	f.wards.Each(func(e ecs.Entity, _ *components.Eye) {
		if owner, _ := r.Owner(e); owner == nil && r.Team(e) != 0 && r.Transform(e) != nil {
			visit(e, nil)
		}
	})
}

// hasEye reports whether a player can see from an entity that they own. What has neither an Eye nor a Hitbox
// may be a corpse, a camera or a flag, and must not show them anything.
func (f *Fog) hasEye(e ecs.Entity, p *core.Player) bool {
	r := f.room
	switch {
	case r.Transform(e) == nil || r.Inert(e):
		return false
	case f.eyes.Has(e):
		return true
	case !f.hitboxes.Has(e) || f.thrown.Has(e) || p.Status.Spectator:
		return false
	}
	if n := r.Child(e); n != nil { // a rider sees, and what a body holds out around a corner does not
		carrier, _ := r.Owner(n.Parent.Entity)
		return carrier != p || !f.hitboxes.Has(n.Parent.Entity)
	}
	return true
}

// noteRespawns ends the following of each player who sees as another and has gained an eye, or they would play blind.
func (f *Fog) noteRespawns() {
	r := f.room
	r.CheckWatches()
	for _, p := range r.Players {
		if p.Watched == nil || p.Status.Spectator {
			p.Shut.Noted = false
			continue
		}
		now, gained := f.spare[:0], false
		f.owned.Each(func(e ecs.Entity, owner *components.Owner) {
			if owner.Player == p.Entity && f.hasEye(e, p) {
				now, gained = append(now, e), gained || p.Shut.Noted && !slices.Contains(p.Shut.Eyes, e)
			}
		})
		f.spare, p.Shut = p.Shut.Eyes, core.ShutEyes{Noted: true, Eyes: now}
		if gained {
			r.Follow(p, ecs.Entity{})
		}
	}
}

// warnOfBlindness tells the author, once, that players have bodies and that nothing in the room has ever seen.
func (f *Fog) warnOfBlindness() {
	r := f.room
	f.sighted = f.sighted || f.parties.eyes > 0
	if f.sighted {
		return
	}
	f.owned.Each(func(e ecs.Entity, owner *components.Owner) {
		p := r.Player(owner.Player)
		if f.sighted || p == nil || p.Status.Spectator || p.Watched != nil || r.Transform(e) == nil || f.thrown.Has(e) {
			return
		}
		f.sighted = true
		r.Log.Warn("the room has hidden entities and nothing that sees them: give each player's body a components.Eye or a components.Hitbox",
			"player", p.Entity.String(), "entity", e.String())
	})
}
