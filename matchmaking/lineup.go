package matchmaking

import (
	"slices"

	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/rating"
)

// A lineup is the teams as they began a match, which is what its result says something about.
type lineup struct {
	room    *game.Room                        `snapshot:"-"`
	store   func(*game.Player) *rating.Rating `snapshot:"-"` // nil if the match is not rated
	rated   bool
	mean    float64           // of the people's Mu
	ratings [][]rating.Rating // of every seat. One that no person took counts as a new player of the mean's skill.
	people  [][]*game.Player  // in the first of those seats; nil once they have left
}

func newLineup(m *Match) lineup {
	rules := m.plan.Rules
	l := lineup{room: m.room, ratings: make([][]rating.Rating, rules.Teams), people: make([][]*game.Player, rules.Teams)}
	for _, p := range m.room.Players() {
		if s, ours := m.seats[p]; ours {
			r := m.queue.ratingOf(p)
			team := s.Offer.Team
			l.ratings[team], l.people[team] = append(l.ratings[team], r), append(l.people[team], p)
			l.mean += r.Mu / float64(len(m.seats))
		}
	}
	contested := 0
	for team := range l.ratings {
		contested += min(len(l.people[team]), 1)
		for len(l.ratings[team]) < rules.TeamSize {
			l.ratings[team] = append(l.ratings[team], rating.Rating{Mu: l.mean, Sigma: rating.New().Sigma})
		}
	}
	if contested >= 2 { // or a rating could be farmed from bots
		l.store, l.rated = m.queue.Rating, true
	}
	return l
}

func (l *lineup) finish(places []int) { l.rate(places, func(*game.Player) bool { return true }) }

// forfeit rates a leaver now, while their save is still the room's.
func (l *lineup) forfeit(leaver *game.Player) {
	const stayed, left, leftEarlier = 1, 2, 3
	own := slices.IndexFunc(l.people, func(team []*game.Player) bool { return slices.Contains(team, leaver) })
	if own < 0 {
		return
	}
	places := make([]int, len(l.people))
	for team, people := range l.people {
		places[team] = stayed
		if len(people) > 0 && !slices.ContainsFunc(people, func(p *game.Player) bool { return p != nil }) {
			places[team] = leftEarlier
		}
	}
	places[own] = left
	l.rate(places, func(p *game.Player) bool { return p == leaver })
	l.people[own][slices.Index(l.people[own], leaver)] = nil
}

func (l *lineup) rate(places []int, wanted func(*game.Player) bool) {
	if l.store == nil {
		return
	}
	after, err := rating.Update(l.ratings, places)
	if err != nil {
		l.room.Log().Error("a match could not be rated", "error", err)
		return
	}
	for team, people := range l.people {
		for i, p := range people {
			if p != nil && wanted(p) {
				*l.store(p) = after[team][i]
			}
		}
	}
}
