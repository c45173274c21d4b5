package matchmaking

import (
	"fmt"
	"hash/crc32"
	"maps"
	"slices"

	"github.com/umpire/umpire/game"
)

// This file has matches, lobbies and parties go on after a snapshot. What each had asked
// of its server is lost with the process, so it asks again, and a move that was cut short counts as not begun.

// keep has snapshots hold the match.
func (m *Match) keep() {
	r := m.room
	r.OnRestore(func() { m.vacancy.changed = true })
	if !r.Keep("match", m) {
		return
	}
	m.lineup.room = r
	if m.lineup.rated {
		m.lineup.store = m.queue.Rating
	}
	r.Continue("offers", m.vacancy.wake)

	rs := &m.returns
	rs.journeys = slices.DeleteFunc(rs.journeys, func(j *journey) bool { return j.player == nil })
	for _, t := range rs.targets {
		t.opening = false
	}
	for _, j := range rs.journeys {
		j.target, j.asking, j.then = rs.targets[j.home.ID], false, m.logFailure(j.player)
	}
}

// keep has snapshots hold the lobby.
func (l *Lobby) keep() {
	if l.room.Keep("lobby", l) {
		l.away.goOn()
	}
	for _, in := range l.lines {
		l.room.OnRestore(func() { in.changed = true })
		if l.room.Keep(fmt.Sprintf("queue-%x", crc32.ChecksumIEEE([]byte(in.queue.Name))), in) {
			l.reopen(in)
		}
	}
	if !l.room.Restoring() {
		return
	}
	for _, p := range l.room.Players() { // who may have been in a queue that this build lacks
		if l.tickets[p] == nil && Progress.Has(p) && Progress.Get(p).State != Idle {
			Progress.Set(p, SearchProgress{State: Idle, Code: errBroken.Code, Message: errBroken.Message})
		}
	}
}

func (l *Lobby) reopen(in *line) {
	for _, t := range slices.Clone(in.tickets) {
		size := len(t.players)
		t.line, t.players = in, slices.DeleteFunc(t.players, func(p *game.Player) bool { return p == nil })
		choices, err := in.rules.Choose(t.properties)
		if err != nil || len(t.players) < size || t.size > in.rules.TeamSize {
			l.end(t, errChanged)
			continue
		}
		t.choices = choices
		for _, p := range t.players {
			l.tickets[p] = t
		}
		if t.moving {
			for _, p := range t.players {
				l.away.release(p.User, l.away.trips[p.User])
			}
			t.moving, t.front, t.id = false, true, l.newID()
			t.update()
		}
		if len(t.players) < t.size {
			l.awaitRest(t)
		}
	}
}

// goOn joins up the users of each restored trip, and watches it again.
func (a *away) goOn() {
	byTicket := map[string]*trip{}
	for _, user := range slices.Sorted(maps.Keys(a.trips)) {
		t := a.trips[user]
		if byTicket[t.ticket] == nil {
			byTicket[t.ticket] = t
			a.watch(t)
		}
		a.trips[user] = byTicket[t.ticket]
	}
}
