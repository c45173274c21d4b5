package paint

import (
	"slices"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/game"
)

const leadersShown = 10

// What outlasts a visit. A visitor who has only looked in takes no row in the database.
var (
	career = game.NewSave[Career]("career")
	// mostPainted ranks players by the cells that they have painted in rounds.
	mostPainted = game.NewLeaderboard("painted", game.Ranking{Keep: game.Sum})
)

// keepCareers is the room's script for the leaderboard, and for those who leave.
func (a *arena) keepCareers(s *game.Scope) {
	leaders.HandleLater(s, a.showLeaders, game.RateLimit(1, 4))
	s.OnLeave(func(p *game.Player) {
		switch {
		case a.Failed(): // the round may be half played
		case a.match().Phase == Round:
			a.addToCareer(p, *a.record(p))
		default:
			a.addToCareer(p, Record{}) // so that the board has their latest name
		}
	})
}

// countRound adds a finished round to everyone's career. The winner is 0 after a draw.
func (a *arena) countRound(winner components.Team) {
	for _, p := range a.Players() {
		a.addToCareer(p, *a.record(p))
		c := career.Of(p)
		c.Rounds++
		if p.Team() == winner {
			c.Wins++
		}
	}
}

// addToCareer needs no check for bots: theirs are never stored or ranked.
func (a *arena) addToCareer(p *game.Player, r Record) {
	c := career.Of(p)
	c.Splats += int(r.Splats)
	c.Cells += int(r.Cells)
	if c.Cells > 0 {
		mostPainted.Submit(a.Room, game.Score{User: p.User, Name: name.Get(p), Value: int(r.Cells)}, nil)
	}
}

// showLeaders answers with the top of the board, and the caller's place if that is further down.
func (a *arena) showLeaders(c *game.Call, _ struct{}, reply func(Leaders, error)) {
	user, own := c.Player.User, *career.Of(c.Player)
	mostPainted.Top(a.Room, leadersShown, func(top []game.Standing, err error) {
		mine := slices.IndexFunc(top, func(s game.Standing) bool { return s.User == user })
		if mine >= 0 {
			top[mine].Me = true
		}
		if mine >= 0 || err != nil {
			reply(Leaders{top, own}, err)
			return
		}
		mostPainted.Around(a.Room, user, 0, func(me []game.Standing, err error) {
			reply(Leaders{append(top, me...), own}, err)
		})
	})
}
