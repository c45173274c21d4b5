package replica

import (
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/wire"
)

// A Presence is all that decides who can see an entity.
type Presence struct {
	Entity   ecs.Entity
	Groups   []string
	Placed   bool // it has a transform
	Position r3.Vec
	Owner    ecs.Entity
	Team     uint16
	Hidden   *Seers     // nil unless it is hidden from all others
	Above    []Presence // its ancestors, all of whom a viewer must see too; a portrait keeps the list
}

// An Outlook is what decides, besides their subscriptions, what a player can see.
type Outlook struct {
	Team uint16
	Eye  *r3.Vec // nil leaves their interest where it was
}

// An Audience is those who would see an entity if a sync were made now.
// It changes nothing, and is good until the world or a subscription changes.
type Audience struct {
	audience
	encoder         *Encoder
	open            bool // its groups leave it for anyone who is near enough
	grid            grid
	everyone, mates bool
	cell            cell
	cellGroup       *group // may be nil
	teamGroup       *group // likewise
	named           []*group
	seers           *Seers     // nil unless it is hidden
	above           []Audience // of the ancestors
}

// FindAudience makes a the audience of an entity, reusing its storage.
func (e *Encoder) FindAudience(a *Audience, p *Presence) {
	*a = Audience{audience: audience{p.Owner, p.Team}, grid: e.grid, seers: p.Hidden, named: a.named[:0], above: slices.Grow(a.above[:0], len(p.Above))[:len(p.Above)]}
	a.encoder, a.open = e, len(e.watchers) > 0 && open(p.Groups)
	for i := range p.Above {
		e.FindAudience(&a.above[i], &p.Above[i])
	}
	for _, name := range p.Groups {
		switch {
		case name == components.Everyone, name == components.Nearby && (e.grid.size == 0 || !p.Placed || p.Hidden != nil):
			a.everyone = true
		case name == components.Nearby:
			a.cell = e.grid.cellAt(e.grid.ground(p.Position))
			if r := e.lookup(p.Entity); r != nil && e.grid.keeps(r.cell, p.Position) {
				a.cell = r.cell
			}
			a.cellGroup = e.groups[groupKey{cell: a.cell}]
		case name == components.Teammates:
			a.mates, a.teamGroup = p.Team != 0, e.groups[groupKey{team: p.Team}]
		default:
			if g := e.groups[groupKey{name: name}]; g != nil {
				a.named = append(a.named, g)
			}
		}
	}
}

// Needs reports which parts of an Outlook can decide anything. The others need not be looked up.
func (a *Audience) Needs() (team, eye bool) {
	child := len(a.above) > 0
	return a.team != 0 || a.seers != nil || child, a.cell.valid && !a.everyone || child
}

// Includes reports whether a viewer is in the audience, and which of the entity's slots they see.
func (a *Audience) Includes(v *Viewer, o Outlook) (reach wire.Audience, included bool) {
	for i := range a.above {
		if _, sees := a.above[i].Includes(v, o); !sees {
			return wire.Public, false
		}
	}
	return a.reachOn(v, o.Team), a.includes(v, o) || v.watch.on() && a.watchedBy(v, o)
}

// includes reports whether a viewer sees the entity by their own right, if they see its ancestors.
func (a *Audience) includes(v *Viewer, o Outlook) bool {
	switch {
	case a.owner == v.player:
		return true
	case a.seers != nil && !a.seers.Include(v.player, o.Team):
		return false
	}
	return a.everyone || a.mates && a.team == o.Team || v.wantsAny(a.named) || a.cell.valid && a.near(v, o.Eye)
}

// Subscribers calls f for each viewer of the entity's groups, perhaps more than once. Besides its owner, only
// they and viewers that have Strayed can be in the audience. If any viewer may be, it calls nothing and reports false.
func (a *Audience) Subscribers(f func(*Viewer)) bool {
	if a.everyone || a.mates && a.teamGroup == nil {
		return false
	}
	for _, groups := range [][]*group{{a.cellGroup, a.teamGroup}, a.named} {
		for _, g := range groups {
			if g == nil {
				continue
			}
			for _, v := range g.viewers {
				f(v)
			}
		}
	}
	return true
}

// Local reports whether a viewer's place or team can put them in the audience.
func (a *Audience) Local() bool { return a.cell.valid || a.mates }

// Around reports whether an eye is close enough that its viewer might keep the entity's cell.
func (a *Audience) Around(eye r3.Vec) bool {
	return a.cell.valid && a.grid.within(a.cell, eye, a.grid.reach()+3*a.grid.margin())
}

// Strayed reports whether the next sync would give a viewer another team's group, and other cells.
func (e *Encoder) Strayed(v *Viewer, o Outlook) (team, cells bool) {
	return o.Team != v.team, o.Eye != nil && !e.grid.settled(v, *o.Eye)
}

// near gives the answer that LookFrom would.
func (a *Audience) near(v *Viewer, eye *r3.Vec) bool {
	g := a.grid
	if eye != nil && !a.Around(*eye) {
		return false
	}
	subscribed := a.cellGroup != nil && v.watches(a.cellGroup, false)
	if eye == nil || g.settled(v, *eye) {
		return subscribed
	}
	return g.within(a.cell, *eye, g.reach()) || subscribed && g.within(a.cell, *eye, g.reach()+2*g.margin())
}

// Holds reports whether the last sync that a viewer got had an entity. Call it between syncs.
func (e *Encoder) Holds(v *Viewer, entity ecs.Entity) bool {
	if !v.streaming {
		_, held := slices.BinarySearchFunc(v.held, entity, byBits)
		return held
	}
	r := e.lookup(entity)
	return r != nil && v.heldAny(r.groups)
}

// Knows reports whether the last sync had an entity.
func (e *Encoder) Knows(entity ecs.Entity) bool { return e.lookup(entity) != nil }

// Sees reports whether a viewer sees an entity as of the last sync, or saw it until that sync removed it.
func (e *Encoder) Sees(v *Viewer, entity ecs.Entity) bool {
	if r := e.lookup(entity); r != nil {
		return v.wantsAny(r.groups)
	}
	r := e.goneByEntity[entity]
	return r != nil && v.heldAny(r.groupsBefore(e.sync))
}
