package core

import (
	"cmp"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
)

// unitAge is how long a player must have owned an entity for it to count as a unit, and not a projectile.
const unitAge = 10 * time.Second

// avatars is the state of the choice of which of a player's entities their interest follows.
// One ranking makes that choice, at each sync and for the events that are sent in between.
//
// What it follows is their body. Once that has gone, nothing that they owned
// beside it takes its place unless they steer it, or a dead player would
// see from wherever their last grenade flew. What has outlived any grenade
// stands in until they have a new body.
type avatars struct {
	owned    *ecs.Query[components.Owner]
	listedAt uint64 // the version of the owners when the players' lists were last complete
	gains    *Table[gain]
	serial   uint64
	told     bool // the author has been, of a player with no avatar
}

// A gain is how an entity came to its owner.
type gain struct {
	player ecs.Entity
	beside bool   // they had an avatar
	serial uint64 // rises with each gain
}

// A Holding sums up what a player owns.
type Holding struct {
	Count int // without gifts, at the last sync

	chosen   candidate     // at the last sync
	avatarAt time.Duration // the last sync at which they had an avatar
	entities []ecs.Entity  // what they owned then, and have got since; some may have gone
	ranked   int           // how many of those lost to chosen
}

type candidate struct {
	entity ecs.Entity
	rank   int
}

// A candidate's rank is the highest of these that it has. From rankNew up it is an avatar.
const (
	rankRecent     = iota + 1 // got beside the last avatar, and perhaps in flight
	rankUnit                  // likewise, but owned for unitAge
	rankStandingIn            // the unit that is followed already
	rankNew                   // got while the player had no avatar
	rankCurrent
	rankSteered
	rankSteeredNew
	rankSteeredCurrent
)

// NoteOwner records whether an entity's new owner still has their avatar. By the
// next sync that may have gone, and only the order tells a last grenade from a new body.
func (r *Room) NoteOwner(e ecs.Entity) {
	r.NoteJump(e) // it may have been another's body
	p, _ := r.Owner(e)
	if p == nil {
		return
	}
	h := &p.Holding
	r.avatars.serial++
	*r.avatars.gains.Ensure(e) = gain{p.Entity, h.chosen.rank >= rankNew && r.rank(p, h.chosen.entity) > 0, r.avatars.serial}
	if r.followable(e) {
		h.entities = append(h.entities, e)
		r.NoteView(p)
	}
}

// followable reports whether interest may follow an entity that the game has not chosen.
func (r *Room) followable(e ecs.Entity) bool { return !r.unfollowed.Has(e) }

// Eye returns where a player's interest is centred, or nil if it has nothing to follow.
func (r *Room) Eye(p *Player) *r3.Vec {
	if t := r.Transform(r.followed(p)); t != nil {
		return &t.Position
	}
	return nil
}

// followed returns the entity that a player's interest would follow if a sync were made now, if any.
func (r *Room) followed(p *Player) ecs.Entity {
	if r.Replica.Cell == 0 {
		return ecs.Entity{}
	}
	if w := p.Watched; w != nil && r.followsAs(p, w) {
		p = w
	}
	if r.Transform(p.Eye) != nil && r.MayTrack(p, p.Eye) { // or the cells around it would show where it hides
		return p.Eye
	}
	if r.avatars.listedAt != r.owners.Version() { // the game has set an Owner itself
		r.listOwned()
	}
	h := &p.Holding
	best, rivals := candidate{h.chosen.entity, r.rank(p, h.chosen.entity)}, h.entities
	switch best.rank {
	case rankSteeredCurrent:
		rivals = nil
	case rankCurrent: // an army is not ranked again for each event
		rivals = rivals[h.ranked:]
	}
	if best = r.best(p, best, rivals); best.rank < rankUnit {
		return ecs.Entity{}
	}
	return best.entity
}

// ChooseAvatars settles, at a sync, what each player's interest follows.
func (r *Room) ChooseAvatars() {
	r.listOwned()
	for _, p := range r.Players {
		h := &p.Holding
		best := r.best(p, candidate{}, h.entities)
		switch {
		case best.rank >= rankNew:
			h.avatarAt = r.Now()
		case best.rank == rankRecent:
			r.warnOfStillView(p, best.entity)
			best = candidate{}
		}
		h.chosen, h.ranked = best, len(h.entities)
	}
}

func (r *Room) listOwned() {
	r.avatars.listedAt = r.owners.Version()
	for _, p := range r.Players {
		p.Holding.entities, p.Holding.ranked = p.Holding.entities[:0], 0
	}
	if r.Replica.Cell == 0 { // nothing follows anything
		return
	}
	r.avatars.owned.Each(func(e ecs.Entity, owner *components.Owner) {
		if p := r.Player(owner.Player); p != nil {
			p.Holding.entities = append(p.Holding.entities, e)
		}
	})
}

// best returns the highest in rank of a candidate and some entities. The first that the player got wins a tie.
func (r *Room) best(p *Player, best candidate, rivals []ecs.Entity) candidate {
	for _, e := range rivals {
		rank := r.rank(p, e)
		if rank > best.rank || rank > 0 && rank == best.rank && r.gotBefore(p, e, best.entity) {
			best = candidate{e, rank}
		}
	}
	return best
}

func (r *Room) gotBefore(p *Player, a, b ecs.Entity) bool {
	return cmp.Or(cmp.Compare(r.gainOf(p, a).serial, r.gainOf(p, b).serial), a.Index()-b.Index()) < 0
}

// gainOf returns how a player got an entity. One whose Owner the game set itself counts as their last, and as a body.
func (r *Room) gainOf(p *Player, e ecs.Entity) gain {
	if g := r.avatars.gains.Get(e); g != nil && g.player == p.Entity {
		return *g
	}
	return gain{serial: r.avatars.serial + 1}
}

// rank is 0 for an entity that is not the player's, or that interest cannot follow.
func (r *Room) rank(p *Player, e ecs.Entity) int {
	owner, may := r.Owner(e)
	if owner != p || r.Transform(e) == nil || !r.followable(e) {
		return 0
	}
	h := &p.Holding
	steered := may&components.MayMove != 0 || r.Driven(e)
	if e == h.chosen.entity && h.chosen.rank >= rankNew {
		if steered {
			return rankSteeredCurrent
		}
		return rankCurrent
	}
	since, told := r.ownedSince(e, p, may)
	isNew := (!told || since > h.avatarAt) && !r.gainOf(p, e).beside
	switch {
	case steered && isNew:
		return rankSteeredNew
	case steered:
		return rankSteered
	case isNew:
		return rankNew
	case e == h.chosen.entity:
		return rankStandingIn
	case told && r.Now()-since >= unitAge:
		return rankUnit
	}
	return rankRecent
}

// warnOfStillView warns the author, once, that a view stays put although its player owns something that it could follow.
func (r *Room) warnOfStillView(p *Player, e ecs.Entity) {
	if r.avatars.told || r.Transform(p.Eye) != nil {
		return
	}
	r.avatars.told = true
	r.Log.Warn("a player's body has gone, and their view stays put because what else they own may be a projectile: "+
		"pass their next body to p.Follow, or give a projectile components.NoFollow", "player", p.Entity.String(), "entity", e.String())
}
