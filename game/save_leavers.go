package game

import (
	"fmt"
	"slices"
	"time"
)

const (
	// maxDeparted is how many saves of players who have left a room goes on watching, for a change through a kept pointer.
	maxDeparted = 32
	// lingerTime is how long a leaver's saves wait for the work that their calls started. Their next join waits too.
	lingerTime = 3 * time.Second
)

// A wait numbers a room's commits and updates together, in the order that they were asked for.
type wait uint64

func (s *roomSaves) newWait() wait {
	s.waits++
	return s.waits
}

// A leaver is a player who has gone, and whose saves the room still holds. A client chooses when to
// leave, so a callback that is on its way must find their saves, or the client could fail the room.
type leaver struct {
	*Player
	at     time.Duration
	marked bool // the tick that they left in has ended
	last   wait // the last that their saves stay for
}

// leave has a player's saves let go, at the end of this tick or a later one.
func (s *roomSaves) leave(p *Player) {
	if len(p.saves) > 0 && !p.saves[0].scratch {
		s.entry.Urgent = true
		s.leavers = append(s.leavers, leaver{Player: p, at: s.room.Now()})
	}
}

// keepLeaversFor has those who stayed for an update stay for its callback too.
func (s *roomSaves) keepLeaversFor(update wait) {
	for i := range s.leavers {
		if l := &s.leavers[i]; l.last >= update {
			l.last = s.waits
		}
	}
}

// lingers needs no bound for commits and updates: they wait for the store, as letting go would.
func (s *roomSaves) lingers(l leaver) bool {
	return len(s.commits) > 0 && s.commits[0].wait <= l.last || len(s.updates) > 0 && s.updates[0].wait <= l.last ||
		l.awaited > 0 && s.room.Now() < l.at+lingerTime
}

// keepCallersSaves has the saves of the player whose act this is stay if they leave, until done.
// It is not for a move, which ends only after the saves have been let go.
func (r *Room) keepCallersSaves() (done func()) {
	p := r.cause.player
	if p == nil {
		return func() {}
	}
	p.awaited++
	return func() { p.awaited-- }
}

// checkDeparted fails the room if a leaver's save has changed. A tick that stores nothing cannot store
// half of a trade, so a change through a kept pointer is looked for only when there is something to store.
func (s *roomSaves) checkDeparted() {
	stores := len(s.entry.Changes)+len(s.entry.Scores)+len(s.leavers) > 0 || s.entry.Urgent || s.room.status.Closed != nil
	if !stores && !s.lentDeparted {
		return
	}
	s.lentDeparted = false
	for _, slot := range s.departed {
		if slot.refresh() {
			panic(fmt.Sprintf("umpire: %s was changed after they left, so nothing of this tick is stored: check Player.Left first, or change it in OnLeave", slot))
		}
	}
}

// letGo adds the leavers who are done with to the tick's entry, and moves their saves from held to departed.
func (s *roomSaves) letGo() {
	staying := s.leavers[:0]
	for _, l := range s.leavers {
		if !l.marked {
			l.marked, l.last = true, s.waits
		}
		if s.lingers(l) {
			staying = append(staying, l)
			continue
		}
		s.entry.Left = append(s.entry.Left, l.saves[0].key)
		for i := range l.saves {
			slot := &l.saves[i]
			slot.gone = true
			if slot.watched {
				s.departed = append(s.departed, slot)
			}
		}
	}
	if len(staying) < len(s.leavers) {
		s.held = slices.DeleteFunc(s.held, func(slot *saveSlot) bool { return slot.gone })
	}
	s.leavers = slices.Delete(s.leavers, len(staying), len(s.leavers))
	surplus := max(len(s.departed)-maxDeparted, 0)
	for _, slot := range s.departed[:surplus] {
		slot.watched = false
	}
	s.departed = slices.Delete(s.departed, 0, surplus)
}
