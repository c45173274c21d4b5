package matchmaking

import (
	"fmt"
	"slices"
	"time"

	"github.com/umpire/umpire/internal/queue"
)

const (
	// offerRest is how long a match offers nothing after its seats were taken, by when it expects those who took them.
	offerRest = 2 * time.Second
	// maxLeavers bounds how many a match remembers, beyond its seats, so as not to be given them again.
	maxLeavers = 64
)

// A vacancy is a match's link to its queue. Before the start it hears who will not come, and afterwards it offers the free seats.
type vacancy struct {
	poster
	match    *Match `snapshot:"-"` // nil in a room that no queue made
	users    []string
	offers   int           // that have been taken
	since    time.Duration // when the present one was first made
	offering bool
	resting  bool
	closed   bool
}

func (v *vacancy) start(m *Match) {
	v.match = m
	v.poster = poster{room: m.room, id: m.room.ID(), rules: m.plan.Rules, list: v.list, hear: v.hear, listen: true, changed: true}
	m.room.OnUpdate(0, v.update)
	m.room.OnDetach(v.withdraw)
}

// open reports whether the match takes latecomers.
func (v *vacancy) open() bool {
	return v.match != nil && v.match.queue.Backfill && v.match.phase == playing && !v.closed
}

// refresh is for when the seats or the phase may have changed.
func (v *vacancy) refresh() {
	if v.match != nil {
		v.changed, v.listen = true, !v.closed && !v.match.Started()
	}
}

func (v *vacancy) close() {
	v.closed = true
	v.refresh()
}

// exclude keeps the seats from someone who is or was in the match.
func (v *vacancy) exclude(user string) {
	if v.match != nil {
		v.users = append(v.users, user)
		v.users = v.users[max(len(v.users)-v.match.size()-maxLeavers, 0):]
	}
}

func (v *vacancy) list() []queue.Ticket {
	m, was := v.match, v.offering
	free, people := m.freeSeats(""), m.people()
	v.offering = v.open() && !v.resting && len(people) > 0 && slices.Max(free) > 0
	if !v.offering {
		return nil
	}
	if !was {
		v.since = m.room.Now()
	}
	users := slices.Clone(v.users)
	for _, p := range people {
		if !slices.Contains(users, p.User) {
			users = append(users, p.User)
		}
	}
	return []queue.Ticket{{
		ID: fmt.Sprintf("%s-seats-%d", m.room.ID(), v.offers), Room: m.room.ID(), Free: free, Users: users,
		Rating: m.lineup.mean, Choices: m.plan.Choices, Waited: m.room.Now() - v.since,
	}}
}

func (v *vacancy) hear(news queue.News, _ error) { // with no server, the match stops waiting by itself
	m := v.match
	if slices.ContainsFunc(news.Absent, func(ticket string) bool { return m.arrived(ticket) < m.plan.Sizes[ticket] }) {
		m.callOff()
	}
	if len(news.Outcomes) > 0 {
		v.offers++
		v.resting = true
		v.refresh()
		m.room.After(offerRest, v.wake).Named("offers")
	}
}

func (v *vacancy) wake() {
	v.resting = false
	v.refresh()
}
