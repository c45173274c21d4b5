package matchmaking

import (
	"maps"
	"slices"
	"time"

	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/queue"
)

// rollGap is how often a room asks a match which of its players are still there.
const rollGap = 30 * time.Second

var errSeatsKept = &game.Error{Code: "full", Message: "The room is full. Some of its players are in a match."}

// away is the players who have left a lobby for a match. A private lobby, such as a party, stays open and keeps
// their seats for as long as they are in it. A public one forgets them once they are there, since any other would do.
//
// These are no reservations, which a failed move gives up and a drain waits for.
type away struct {
	room  *game.Room       `snapshot:"-"`
	trips map[string]*trip // by user
}

// A trip is one ticket's visit to a match.
type trip struct {
	ticket string
	match  queue.Offer
	leader *game.Player
	// back is for a player who loses their seat on the way there, and comes back with no data.
	back homecoming
}

func (a *away) begin(players []*game.Player, match queue.Offer, s search, leader *game.Player) *trip {
	t := &trip{ticket: s.Ticket, match: match, leader: leader, back: homecoming{Again: &s}}
	for _, p := range players {
		a.trips[p.User] = t
	}
	a.changed()
	a.watch(t)
	return t
}

func (a *away) private() bool { return games.Controls(a.room).Status().Private }
func (a *away) changed()      { games.SetAwaiting(a.room, len(a.trips) > 0 && a.private()) }

func (a *away) has(ticket string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(a.trips)), func(t *trip) bool { return t.ticket == ticket })
}

func (a *away) arrived(t *trip) {
	t.back = homecoming{}
	if !a.private() {
		a.keepOnly(t, nil)
	}
}

func (a *away) release(user string, t *trip) {
	if a.trips[user] == t {
		delete(a.trips, user)
		a.changed()
	}
}

// keepOnly releases all of a trip's users but some.
func (a *away) keepOnly(t *trip, users []string) {
	maps.DeleteFunc(a.trips, func(user string, theirs *trip) bool { return theirs == t && !slices.Contains(users, user) })
	a.changed()
}

// end takes a player who has joined, and returns what they bring.
func (a *away) end(p *game.Player) homecoming {
	back, brought := homecomingParam.Of(p)
	t := a.trips[p.User]
	if t == nil || p.Spectator {
		return back
	}
	if !brought {
		back = t.back
		back.Leader = t.leader != nil && t.leader.User == p.User
	}
	a.release(p.User, t)
	a.callRoll(t, func() {}) // so that nobody at home waits for the seat of one who has quit
	return back
}

func (a *away) watch(t *trip) {
	after(a.room, rollGap, func() { a.callRoll(t, func() { a.watch(t) }) })
}

// callRoll releases those who are no longer in a trip's match. It does nothing if the trip is over.
func (a *away) callRoll(t *trip, then func()) {
	if !a.has(t.ticket) {
		return
	}
	ask(a.room, queue.CallRoll, t.match, func(present []string, err error) {
		if err == nil {
			for _, coming := range a.room.Expected() {
				present = append(present, coming.User)
			}
			a.keepOnly(t, present)
		}
		then()
	})
}

// admit refuses a newcomer who would take a seat that is kept.
func (a *away) admit(newcomer *game.Applicant) error {
	if len(a.trips) == 0 || !a.private() || a.trips[newcomer.User] != nil {
		return nil
	}
	users := maps.Clone(a.trips)
	count := func(other *game.Applicant) {
		if !other.Bot && !other.Spectator {
			users[other.User] = nil
		}
	}
	for _, p := range a.room.Players() {
		count(&p.Applicant)
	}
	for _, coming := range a.room.Expected() {
		count(coming)
	}
	before := len(users)
	count(newcomer)
	if len(users) > max(before, games.MaxPlayers(a.room)) {
		return errSeatsKept
	}
	return nil
}
