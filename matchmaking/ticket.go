package matchmaking

import (
	"fmt"
	"math"
	"net/netip"
	"slices"
	"time"

	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/queue"
)

// A ticket is one search. Its room has the last word on it: whatever the servers offer, it moves once or not at all.
type ticket struct {
	id         string // a new one for each offer that may come
	line       *line  `snapshot:"-"`
	players    []*game.Player
	size       int // more than the players while they are coming back from a match
	rating     float64
	properties map[string]string
	choices    []string
	began      time.Duration // in the room's time

	was      string // its id in a match that fell through
	front    bool
	moving   bool
	setbacks setbacks
	pausedBy *game.Error
	goesOn   time.Duration // when that pause ends
}

// pause keeps the ticket out of the queue for a time. Its players are shown why.
func (t *ticket) pause(d time.Duration, why *game.Error) {
	t.pausedBy, t.goesOn = why, t.line.room.Now()+d
	t.update()
}

func (t *ticket) pauseLeft() time.Duration { return t.goesOn - t.line.room.Now() }

func (t *ticket) waited() time.Duration { return t.line.room.Now() - t.began }

func (t *ticket) state() SearchState {
	switch {
	case t.moving:
		return Found
	case t.pauseLeft() > 0 || len(t.players) < t.size || slices.ContainsFunc(t.players, (*game.Player).Stalled):
		return Paused
	}
	return Searching
}

// update tells the server and the players of a change.
func (t *ticket) update() {
	t.line.changed = true
	t.show()
}

func (t *ticket) show() {
	in := t.line
	progress := SearchProgress{
		State: t.state(), Queue: in.rules.Name, Waited: int32(t.waited().Seconds()), Front: t.front,
		Typical: int32(in.progress.Typical.Round(time.Second).Seconds()), Players: int32(max(in.progress.Players, t.size)),
	}
	if left := t.pauseLeft(); left > 0 {
		progress.Code, progress.Message = t.pausedBy.Code, fmt.Sprintf("%s It goes on in %.0f s.", t.pausedBy.Message, math.Ceil(left.Seconds()))
	}
	if in.queue.Rating != nil {
		progress.Spread = float32(in.rules.Reach(t.waited()))
	}
	for _, p := range t.players {
		Progress.Set(p, progress)
	}
}

// list returns the tickets that can be matched now.
func (in *line) list() (tickets []queue.Ticket) {
	in.listen = len(in.tickets) > 0 // so that a paused one is looked at each second
	for _, t := range in.tickets {
		if t.state() != Searching {
			continue
		}
		listed := queue.Ticket{ID: t.id, Rating: t.rating, Choices: t.choices, Waited: t.waited(), Front: t.front}
		listed.Users, listed.Addresses = identify(t.players)
		tickets = append(tickets, listed)
	}
	return tickets
}

// identify returns the players' users, and those of their addresses that are known.
func identify(players []*game.Player) (users []string, addresses []netip.Addr) {
	for _, p := range players {
		users = append(users, p.User)
		if address, _ := games.Origin(&p.Applicant); address.IsValid() {
			addresses = append(addresses, address)
		}
	}
	return users, addresses
}
