package playback

import (
	"slices"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/track"
)

// Terms are what one watcher may be shown.
type Terms struct {
	track.Part
	Players []track.Mark // who played in it, without its spectators
	known   []string     // whom the watcher is known as
}

// TermsFor returns the terms of a watcher who is known as some users, or false if the game has not opened the part to them.
func (s *Showing) TermsFor(users []string) (Terms, bool) {
	t := Terms{Part: *s.part, known: users}
	admitted := t.Anyone || slices.ContainsFunc(t.Users, t.is)
	for _, m := range s.seated {
		admitted = admitted || t.was(m)
		if !m.Spectator {
			t.Players = append(t.Players, m)
		}
	}
	return t, admitted
}

func (t *Terms) is(user string) bool { return user != "" && slices.Contains(t.known, user) }

func (t *Terms) was(player track.Mark) bool { return !player.Bot && t.is(player.User) }

// A lens decides what one point of view is shown of each sync.
type lens struct {
	terms   *Terms
	outline *track.Outline
	player  ecs.Entity // zero for a spectator
	private bool       // it may be shown the private values and events of its point of view

	// Of the present sync.
	eyes   *track.Entity   // nil for a spectator, and while the player is not in the room
	groups map[uint32]bool // that any player gets, in an overview
}

// lensFor returns the lens of a player, or of a spectator for the zero entity. It returns nil if the terms forbid that.
func (t *Terms) lensFor(outline *track.Outline, player ecs.Entity) *lens {
	l := &lens{terms: t, outline: outline, player: player, private: t.Private, groups: map[uint32]bool{}}
	if player.IsZero() {
		return l
	}
	i := slices.IndexFunc(t.Players, func(m track.Mark) bool { return m.Player == player.Bits() })
	if i < 0 || !t.AnyPlayer && !t.was(t.Players[i]) {
		return nil
	}
	l.private = t.Private || t.was(t.Players[i])
	return l
}

// focus comes before each sync's questions.
func (l *lens) focus(w *track.World) {
	l.eyes = nil
	if e := w.Entity(l.player); e != nil && e.View != nil {
		l.eyes = e
		return
	}
	clear(l.groups)
	if !l.terms.Overview {
		return
	}
	for _, m := range l.terms.Players {
		if e := w.Entity(ecs.FromBits(m.Player)); e != nil && e.View != nil {
			for _, id := range e.View.Groups {
				l.groups[id] = true
			}
		}
	}
}

func (l *lens) sees(e *track.Entity) bool {
	if l.eyes != nil {
		return l.eyes.Sees(e)
	}
	return e.Public() || slices.ContainsFunc(e.Groups, func(id uint32) bool { return l.groups[id] })
}

// reads takes an entity that it sees.
func (l *lens) reads(e *track.Entity, slot track.Slot) bool {
	if l.eyes != nil {
		return slot.Only == "" || l.private && l.eyes.Reads(e, slot)
	}
	return slot.Only == "" || l.terms.Private
}

// hears appends the events of a sync that it is shown.
func (l *lens) hears(heard []*track.Event, w *track.World) []*track.Event {
	for rest := w.Events; len(rest) > 0; {
		versions := l.versions(rest)
		rest = rest[len(versions):]
		if event := l.choose(w, versions); event != nil {
			heard = append(heard, event)
		}
	}
	return heard
}

// versions returns the first of some events, with the other versions of it that follow if it is tailored.
func (l *lens) versions(events []track.Event) []track.Event {
	first, n := &events[0], 1
	for ; n < len(events) && l.outline.Events[first.Kind].Tailored; n++ {
		next := &events[n]
		again := slices.ContainsFunc(events[:n], func(earlier track.Event) bool {
			return len(earlier.To) == 0 || slices.ContainsFunc(earlier.To, func(p uint32) bool { return slices.Contains(next.To, p) })
		})
		if next.Kind != first.Kind || next.Entity != first.Entity || again {
			break
		}
	}
	return events[:n]
}

func (l *lens) choose(w *track.World, versions []track.Event) *track.Event {
	first := &versions[0]
	subject := w.Entity(first.Entity)
	tailored := first.Addressed && l.outline.Events[first.Kind].Tailored
	secret := first.Addressed && !tailored
	switch {
	case subject == nil:
		return nil
	case l.eyes != nil:
		i := slices.IndexFunc(versions, func(e track.Event) bool { return e.Reached(l.player) })
		if i < 0 || secret && !l.private {
			return nil
		}
		return &versions[i]
	case secret && !l.terms.Private:
		return nil
	case tailored && l.terms.Overview:
		if i := slices.IndexFunc(versions, func(e track.Event) bool { return l.reachedAny(&e) }); i >= 0 {
			return &versions[i]
		}
	case l.terms.Overview && (l.sees(subject) || l.reachedAny(first)):
		return first
	case len(versions) > 1: // each may say what others were not told
	case tailored && first.Entity.Bits() == l.outline.Room: // a sound, which only those near it got
	case subject.Public(), subject.Destroyed && l.reachedAll(w, first):
		return first
	}
	return nil
}

func (l *lens) reachedAny(event *track.Event) bool {
	return slices.ContainsFunc(l.terms.Players, func(m track.Mark) bool { return event.Reached(ecs.FromBits(m.Player)) })
}

// reachedAll stands in for the groups of an entity that came and went between two syncs, and so was never in any.
func (l *lens) reachedAll(w *track.World, event *track.Event) bool {
	return len(event.To) > 1 && !slices.ContainsFunc(l.terms.Players, func(m track.Mark) bool {
		player := ecs.FromBits(m.Player)
		return w.Entity(player) != nil && !event.Reached(player)
	})
}
