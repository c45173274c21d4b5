package main

import (
	"cmp"
	"fmt"
	"time"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/matchmaking"
	"github.com/umpire/umpire/rating"
	"github.com/umpire/umpire/scripts"
)

const teamSize, maxName = 2, 16

var (
	skill    = game.NewSave[rating.Rating]("skill", game.Initial(rating.New()))
	nickname = game.NewSave[string]("nickname")
	wins     = game.NewLeaderboard("wins", game.Ranking{Keep: game.Sum, Seasons: game.Weekly})
	ranked   = matchmaking.Queue{Name: "ranked", Room: "match", TeamSize: teamSize, Rating: skill.Of, BotsAfter: 8 * time.Second}

	name    = game.NewProp[string]("name", game.Writable) // on each player
	points  = game.NewProp[int32]("points")               // on each player: their rating, which starts at 1,000
	leaders = game.NewProp[[]game.Standing]("leaders")    // on a party
)

// A party is where players start, invite a friend and wait for a match.
var partyRoom = game.Type{
	Name: "party", MaxPlayers: teamSize, TickRate: 4, OneSeat: game.GuestPerTab,
	Schema: append(matchmaking.PartySchema, name, points, leaders, game.NewProp[bool]("loaded", game.Writable), game.Constants{"MAX_NAME": maxName}),
	Saves:  []game.AnySave{skill, nickname}, Leaderboards: []*game.Leaderboard{wins},
	Setup: func(r *game.Room) {
		matchmaking.NewParty(r, ranked)
		r.OnJoin(func(p *game.Player) {
			introduce(p)
			r.Give(p.Entity(), p, components.MayWrite)
			r.Attach(p.Entity(), scripts.Text{Prop: name, Max: maxName}).AfterWrite(func([]string) { *nickname.Of(p) = name.Get(p) })
			wins.Top(r, 10, func(top []game.Standing, err error) {
				if err == nil {
					leaders.Set(r, top)
				}
			})
		})
	},
}

// introduce shows the room what is saved of a player.
func introduce(p *game.Player) {
	*nickname.Of(p) = cmp.Or(*nickname.Of(p), fmt.Sprint("Driver ", 100+p.Room().Rand().IntN(900)))
	name.Set(p, *nickname.Of(p))
	points.Set(p, pointsOf(p))
}

func pointsOf(p *game.Player) int32 { return int32(40*skill.Of(p).Mu + 0.5) } // to the nearest
