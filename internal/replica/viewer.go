package replica

import (
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/ecs"
)

// A Viewer is one client's side of the stream: which groups it wants, and which it holds.
type Viewer struct {
	player        ecs.Entity
	team          uint16
	subscriptions []*subscription
	byGroup       map[*group]*subscription
	eye           r3.Vec // where its cells were chosen from
	looking       bool

	streaming bool         // it got the last sync, so changes are enough
	held      []ecs.Entity // what it had when the stream was interrupted

	restricted []*Record // this sync's records with changes that not everyone sees
	owned      []*Record
	ownedAt    uint32
	visit      uint64
}

type subscription struct {
	*group
	held, wanted bool // at the last sync, and at this one
}

// AddViewer returns a player's viewer, which is subscribed to everyone's group.
func (e *Encoder) AddViewer(player ecs.Entity) *Viewer {
	v := &Viewer{player: player, byGroup: map[*group]*subscription{}}
	for len(e.viewers) <= player.Index() {
		e.viewers = append(e.viewers, nil)
	}
	e.viewers[player.Index()] = v
	e.subscribe(v, e.everyone)
	return v
}

// RemoveViewer forgets a viewer.
func (e *Encoder) RemoveViewer(v *Viewer) {
	for _, s := range v.subscriptions {
		s.wanted = false
	}
	e.commitSubscriptions(v)
	e.viewers[v.player.Index()] = nil
}

func (e *Encoder) viewerOf(player ecs.Entity) *Viewer {
	if i := player.Index(); i < len(e.viewers) && e.viewers[i] != nil && e.viewers[i].player == player {
		return e.viewers[i]
	}
	return nil
}

// Player returns the entity of the viewer's player.
func (v *Viewer) Player() ecs.Entity { return v.player }

// Subscribe adds a named group to what a viewer sees.
func (e *Encoder) Subscribe(v *Viewer, name string) { e.subscribe(v, e.group(groupKey{name: name})) }

// Unsubscribe takes a named group, other than everyone's, from what a viewer sees.
func (e *Encoder) Unsubscribe(v *Viewer, name string) {
	if s := v.byGroup[e.groups[groupKey{name: name}]]; s != nil && s.group != e.everyone {
		s.wanted = false
	}
}

func (e *Encoder) subscribe(v *Viewer, g *group) {
	s := v.byGroup[g]
	if s == nil {
		if last := len(e.spareSubscriptions) - 1; last >= 0 {
			s, e.spareSubscriptions = e.spareSubscriptions[last], e.spareSubscriptions[:last]
		} else {
			s = new(subscription)
		}
		*s = subscription{group: g}
		v.byGroup[g], v.subscriptions, g.viewers = s, append(v.subscriptions, s), append(g.viewers, v)
	}
	s.wanted = true
}

// commitSubscriptions makes what a viewer wants what it holds.
func (e *Encoder) commitSubscriptions(v *Viewer) {
	v.subscriptions = slices.DeleteFunc(v.subscriptions, func(s *subscription) bool {
		if s.held = v.streaming; s.wanted {
			return false
		}
		i := slices.Index(s.viewers, v)
		s.viewers = slices.Delete(s.viewers, i, i+1)
		delete(v.byGroup, s.group)
		e.maybeIdle, e.spareSubscriptions = append(e.maybeIdle, s.group), append(e.spareSubscriptions, s)
		return true
	})
}

// SetTeam says, before Begin, which team a viewer is on.
func (e *Encoder) SetTeam(v *Viewer, team uint16) {
	if team != v.team && e.restricted {
		e.Interrupt(v)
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
	}
	e.commitSubscriptions(v)
}

func (v *Viewer) own(r *Record, sync uint32) {
	if v.ownedAt != sync {
		v.ownedAt, v.owned = sync, v.owned[:0]
	}
	v.owned = append(v.owned, r)
}

func (v *Viewer) wantsAny(groups []*group) bool {
	return slices.ContainsFunc(groups, func(g *group) bool { return v.watches(g, false) })
}

// watches reports whether the viewer wants a group now, or held it at the last sync.
func (v *Viewer) watches(g *group, lastSync bool) bool {
	s := v.byGroup[g]
	return s != nil && (lastSync && s.held || !lastSync && s.wanted)
}
