package replica

import (
	"slices"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/wire"
)

// A Watch is what a viewer is sent on the strength of other players' views. It never passes on what those get by a Watch of their own.
type Watch struct {
	Player ecs.Entity // whose hidden entities it gets, or zero
	Team   uint16     // that player's
	// All gives it every hidden entity, and every team's and player's however far away.
	All bool
	// Private adds the restricted slots of that player, or with All of everyone who plays, and the entities that only they get.
	Private bool
}

func (w Watch) on() bool { return w.All || !w.Player.IsZero() }

// shared returns the part of a watch that decides which slots it gives.
func (w Watch) shared() Watch {
	switch {
	case !w.Private || !w.on():
		return Watch{}
	case w.All:
		return Watch{All: true, Private: true}
	}
	return w
}

// Spectate says that a viewer does not play, so that nothing of theirs goes to those who watch everyone.
func (v *Viewer) Spectate() { v.spectator = true }

// SetWatch says, between End and the next Begin, whom a viewer watches.
func (e *Encoder) SetWatch(v *Viewer, w Watch) {
	if e.restricted && w.shared() != v.watch.shared() {
		e.Interrupt(v)
	}
	switch {
	case w.on() && !v.watch.on():
		e.watchers = append(e.watchers, v)
	case !w.on() && v.watch.on():
		e.watchers = slices.DeleteFunc(e.watchers, func(other *Viewer) bool { return other == v })
	}
	v.watch, v.shares = w, nil
	if w.on() && w.Private {
		v.shares = e
	}
}

// Watchers returns the viewers that watch anybody.
func (e *Encoder) Watchers() []*Viewer { return e.watchers }

// plays reports whether an entity is a player's who is not known to be a spectator.
func (e *Encoder) plays(player ecs.Entity) bool {
	v := e.viewerOf(player)
	return !player.IsZero() && (v == nil || !v.spectator)
}

// sharedReach is reach, by a private watch alone.
func (a audience) sharedReach(v *Viewer) wire.Audience {
	switch w := &v.watch; {
	case w.All && v.shares.plays(a.owner), !w.All && a.owner == w.Player:
		return wire.Owner
	case a.team != 0 && (w.All || a.team == w.Team):
		return wire.Team
	}
	return wire.Public
}

// open reports whether some groups leave an entity for anyone to see who is near enough.
func open(names []string) bool {
	return slices.Contains(names, components.Nearby) || slices.Contains(names, components.Everyone)
}

// addWatchers adds to a record's groups the own group of each watcher who should get it, and would not.
func (e *Encoder) addWatchers(r *Record, wanted []*group) []*group {
	if r.plain || slices.Contains(wanted, e.everyone) {
		return wanted
	}
	given, isOpen := wanted, r.namedAt != e.sync || open(r.names)
	sided := r.audience.team != 0 || e.plays(r.audience.owner)
	for _, v := range e.watchers {
		gets := false
		switch w := &v.watch; {
		case w.All && isOpen:
			gets = sided || r.Hidden()
		case w.All:
			gets = w.Private && slices.ContainsFunc(given, playedBy) || r.Hidden() && e.named(r, v)
		case w.Private || r.Hidden() && (isOpen || e.named(r, v)):
			watched := e.viewerOf(w.Player)
			gets = watched != nil && watched.wantsAny(given)
		}
		if gets && !v.wantsAny(given) {
			wanted = append(wanted, e.ownGroup(v))
		}
	}
	return wanted
}

// named reports whether a viewer is in one of the groups that a record names, none of which is open.
func (e *Encoder) named(r *Record, v *Viewer) bool {
	return slices.ContainsFunc(r.names, func(name string) bool {
		if name == components.Teammates {
			return v.team != 0 && v.team == r.audience.team
		}
		g := e.groups[groupKey{name: name}]
		return g != nil && v.watches(g, false)
	})
}

// playedBy reports whether anybody who plays wants a group.
func playedBy(g *group) bool {
	return slices.ContainsFunc(g.viewers, func(v *Viewer) bool { return !v.spectator && v.watches(g, false) })
}

// watchedBy gives the answer that addWatchers would. The watcher's eye stands for the watched player's, which it follows.
func (a *Audience) watchedBy(v *Viewer, o Outlook) bool {
	e := a.encoder
	onlyHidden := a.seers != nil && (a.open || a.mates && a.team == o.Team || v.wantsAny(a.named))
	switch w := &v.watch; {
	case w.All && a.open:
		return a.team != 0 || e.plays(a.owner) || a.seers != nil
	case w.All:
		mates := a.mates && a.teamGroup != nil && playedBy(a.teamGroup)
		return onlyHidden || w.Private && (mates || e.plays(a.owner) || slices.ContainsFunc(a.named, playedBy))
	case w.Private || onlyHidden:
		watched := e.viewerOf(w.Player)
		return watched != nil && a.includes(watched, Outlook{Team: w.Team, Eye: o.Eye})
	}
	return false
}

// noteShared tells those who share private values that a record's owner-only slots changed.
func (e *Encoder) noteShared(r *Record) {
	for _, v := range e.watchers {
		if v.streaming && v.shares != nil && r.audience.sharedReach(v) == wire.Owner {
			v.restricted = append(v.restricted, r)
		}
	}
}

// sharedChecksum is viewerChecksum for one who shares private values.
func (v *Viewer) sharedChecksum() (sum uint32) {
	for _, s := range v.subscriptions {
		for _, r := range s.members {
			sums := r.hashes()
			for _, term := range sums[:r.audience.reach(v)+1] {
				sum += term
			}
		}
	}
	return sum
}
