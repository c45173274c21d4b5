package matchmaking

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/umpire/umpire/game"
)

const returnTries, returnGap = 3, time.Second

// A returnState is how far a closing match is with sending a player back.
type returnState int

const (
	untried returnState = iota
	underWay
	homeless // neither their home nor its successor could take them
	over
)

// Return sends a player back to the party or lobby that they came from. If that has closed, everyone who came
// from it meets in a new one of its type. Then is as for [game.Player.Move], and may be nil.
func (m *Match) Return(p *game.Player, then func(error)) {
	m.sendBack(p, homecoming{Leader: m.seats[p].Leader}, returnTries, func(err error) {
		if then != nil {
			then(err)
		} else if err != nil {
			m.room.Log().Warn("a player could not go back from a match", "user", p.User, "error", err)
		}
	})
}

// Close sends everyone back, as [Match.Return] does, and then closes the room. Those who stay get the reason.
// A match that has not been finished is not rated, and one that has not started is called off.
func (m *Match) Close(reason string) {
	if m.Started() {
		m.enter(finished)
	} else {
		m.enter(calledOff)
	}
	m.closing = &reason
	m.vacancy.close()
}

// sendBack tries a player's home and then its successor, and again while a server is out of reach.
func (m *Match) sendBack(p *game.Player, back homecoming, tries int, then func(error)) {
	s, ours := m.seats[p]
	if !ours {
		m.room.Post(func() { then(&game.Error{Code: "not-found", Message: "You did not come here from a queue."}) })
		return
	}
	data := homecomingParam.With(back)
	successor := game.Destination{Type: s.Home.Type, Name: cmp.Or(s.Home.Name, "after "+s.Home.ID), IgnoreLock: true}
	p.Move(game.Destination{ID: s.Home.ID, IgnoreLock: true}, func(err error) {
		if !slices.Contains(blameless, codeOf(err)) {
			then(err)
			return
		}
		p.Move(successor, func(err error) {
			if codeOf(err) == "unavailable" && tries > 1 {
				m.room.After(returnGap, func() { m.sendBack(p, back, tries-1, then) })
			} else {
				then(err)
			}
		}, data)
	}, data)
}

func codeOf(err error) string {
	if failure, ok := errors.AsType[*game.Error](err); ok {
		return failure.Code
	}
	return ""
}

// sendAllBack runs on each tick of a match that is closing, since some may still be arriving.
func (m *Match) sendAllBack() {
	busy, parties := map[string]bool{}, map[string][]*game.Player{}
	for _, a := range m.room.Expected() {
		if s, ours := seatParam.Of(a); ours {
			busy[s.Search.Ticket] = true
		}
	}
	var tickets []string // in order of joining
	for _, p := range m.room.Players() {
		if s, ours := m.seats[p]; ours {
			ticket := s.Search.Ticket
			if parties[ticket] == nil {
				tickets = append(tickets, ticket)
			}
			parties[ticket] = append(parties[ticket], p)
			if p.Moving() || m.returns[p] == underWay {
				busy[ticket] = true
			}
		}
	}
	for _, ticket := range tickets {
		if !busy[ticket] && m.sendPartyBack(parties[ticket]) {
			busy[ticket] = true
		}
	}
	if len(busy) == 0 {
		m.room.Close(*m.closing)
	}
}

// sendPartyBack reports whether it has started a move. Each player first goes alone, so that one who has dropped holds
// up nobody. Those whose home is out of reach then go together to a new room, which needs no other server.
func (m *Match) sendPartyBack(party []*game.Player) (started bool) {
	var together []game.Traveller
	for _, p := range party {
		back := m.homecoming(p, len(party))
		switch m.returns[p] {
		case untried:
			started, m.returns[p] = true, underWay
			m.sendBack(p, back, returnTries, func(err error) {
				m.returns[p] = over
				if slices.Contains(blameless, codeOf(err)) {
					m.returns[p] = homeless
				}
			})
		case homeless:
			m.returns[p] = over
			if p.Connected() {
				together = append(together, game.Traveller{Player: p, Data: []game.Value{homecomingParam.With(back)}})
			}
		default:
		}
	}
	if len(together) > 0 {
		m.room.Move(game.Destination{Type: m.seats[party[0]].Home.Type}, together, nil)
	}
	return started || len(together) > 0
}

// homecoming returns what a player takes back, who has so many of their party here.
func (m *Match) homecoming(p *game.Player, here int) homecoming {
	s := m.seats[p]
	back := homecoming{Leader: s.Leader}
	switch {
	case m.phase != calledOff && !s.tooLate:
	case here == s.Search.Size:
		back.Again = &s.Search
	default:
		back.Why = errMissed
	}
	return back
}
