package replica

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/ecs"
)

// A Viewer is one client's side of the stream: which groups it wants, and which it holds.
type Viewer struct {
	player        ecs.Entity
	team          uint16
	subscriptions []subscription // in order of label, since that of id would tell which cells others had looked at first
	eye           r3.Vec         // where its cells were chosen from
	looking       bool
	sight         *group // of the hidden entities that it sees by itself, once the room has any

	spectator bool
	watch     Watch
	shares    *Encoder // its own, if the watch is a private one

	streaming bool         // it got the last sync, so changes are enough
	held      []ecs.Entity // what it had when the stream was interrupted, in order
	ended     []ecs.Entity // those of held that it saw destroyed, and has no sighting of
	sightings sightings

	restricted []*Record // this sync's records with changes that not everyone sees
	owned      []*Record
	ownedAt    uint32
}

type subscription struct {
	*group
	order        int32 // the group's label, at hand for searches
	held, wanted bool  // at the last sync, and at this one
}

// AddViewer returns a player's viewer, which is subscribed to everyone's group.
func (e *Encoder) AddViewer(player ecs.Entity) *Viewer {
	v := &Viewer{player: player}
	for len(e.viewers) <= player.Index() {
		e.viewers = append(e.viewers, nil)
	}
	e.viewers[player.Index()] = v
	e.subscribe(v, e.everyone)
	return v
}

// RemoveViewer forgets a viewer.
func (e *Encoder) RemoveViewer(v *Viewer) {
	e.SetWatch(v, Watch{})
	for i := range v.subscriptions {
		v.subscriptions[i].wanted = false
	}
	e.commitSubscriptions(v)
	e.viewers[v.player.Index()] = nil
	for _, old := range v.sightings.list {
		e.release(old.Portrait)
	}
	v.sightings, v.held, v.ended = sightings{}, nil, nil
}

func (e *Encoder) viewerOf(player ecs.Entity) *Viewer {
	if i := player.Index(); i < len(e.viewers) && e.viewers[i] != nil && e.viewers[i].player == player {
		return e.viewers[i]
	}
	return nil
}

// Player returns the entity of the viewer's player.
func (v *Viewer) Player() ecs.Entity { return v.player }

// Looking reports whether the viewer has had a place to look from.
func (v *Viewer) Looking() bool { return v.looking }

// Subscribe adds a named group to what a viewer sees.
func (e *Encoder) Subscribe(v *Viewer, name string) { e.subscribe(v, e.group(groupKey{name: name})) }

// Unsubscribe takes a named group, other than everyone's, from what a viewer sees.
func (e *Encoder) Unsubscribe(v *Viewer, name string) {
	e.unsubscribe(v, groupKey{name: name})
}

func (e *Encoder) unsubscribe(v *Viewer, key groupKey) {
	if g := e.groups[key]; g != nil && g != e.everyone {
		if i, found := v.find(g); found {
			v.subscriptions[i].wanted = false
		}
	}
}

func (e *Encoder) subscribe(v *Viewer, g *group) {
	i, found := v.find(g)
	if !found {
		v.subscriptions, g.viewers = slices.Insert(v.subscriptions, i, subscription{group: g, order: int32(g.label)}), append(g.viewers, v)
	}
	v.subscriptions[i].wanted = true
}

// find returns where a group is among the subscriptions, or where it belongs.
func (v *Viewer) find(g *group) (int, bool) {
	return slices.BinarySearchFunc(v.subscriptions, g, func(s subscription, g *group) int {
		if int(s.order) == g.label { // a cell that is being dropped may have the label of a new one
			return s.id - g.id
		}
		return int(s.order) - g.label
	})
}

// subscriptionTo returns one that is neither held nor wanted if there is none.
func (v *Viewer) subscriptionTo(g *group) subscription {
	if i, found := v.find(g); found {
		return v.subscriptions[i]
	}
	return subscription{}
}

// commitSubscriptions makes what a viewer wants what it holds.
func (e *Encoder) commitSubscriptions(v *Viewer) {
	kept := v.subscriptions[:0]
	for _, s := range v.subscriptions {
		if s.held = v.streaming; s.wanted {
			kept = append(kept, s)
			continue
		}
		i := slices.Index(s.viewers, v)
		s.viewers = slices.Delete(s.viewers, i, i+1)
		e.maybeIdle = append(e.maybeIdle, s.group)
	}
	v.subscriptions = kept
}

// SetTeam says, before Begin, which team a viewer is on.
func (e *Encoder) SetTeam(v *Viewer, team uint16) {
	if team == v.team {
		return
	}
	if e.restricted {
		e.Interrupt(v)
	}
	if v.team != 0 {
		e.unsubscribe(v, groupKey{team: v.team})
	}
	if g := e.groups[groupKey{team: team}]; g != nil && team != 0 {
		e.subscribe(v, g)
	}
	v.team = team
}

// Interrupt says, before Begin, that a viewer will miss this sync or needs it
// in full. Either way the next one that it gets is full.
func (e *Encoder) Interrupt(v *Viewer) {
	if v.streaming {
		v.streaming = false
		e.visits++
		for _, s := range v.subscriptions {
			for _, r := range s.members {
				if s.held && r.visit != e.visits {
					r.visit = e.visits
					v.held = append(v.held, r.entity)
				}
			}
		}
		slices.SortFunc(v.held, byBits)
	}
	e.commitSubscriptions(v)
}

func byBits(a, b ecs.Entity) int { return cmp.Compare(a.Bits(), b.Bits()) }

func (v *Viewer) own(r *Record, sync uint32) {
	if v.ownedAt != sync {
		v.ownedAt, v.owned = sync, v.owned[:0]
	}
	v.owned = append(v.owned, r)
}

func (v *Viewer) wantsAny(groups []*group) bool {
	return slices.ContainsFunc(groups, func(g *group) bool { return v.watches(g, false) })
}

func (v *Viewer) heldAny(groups []*group) bool {
	return slices.ContainsFunc(groups, func(g *group) bool { return v.watches(g, true) })
}

// followsAny reports whether the viewer gets this sync's changes to one of some groups.
func (v *Viewer) followsAny(groups []*group) bool {
	return slices.ContainsFunc(groups, func(g *group) bool { return v.watches(g, true) && v.watches(g, false) })
}

// watches reports whether the viewer wants a group now, or held it at the last sync.
func (v *Viewer) watches(g *group, lastSync bool) bool {
	s := v.subscriptionTo(g)
	return lastSync && s.held || !lastSync && s.wanted
}
