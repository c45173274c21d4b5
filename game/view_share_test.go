package game_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
)

var (
	rounds  = game.NewProp[int32]("rounds", game.OwnerOnly)
	tactic  = game.NewProp[int32]("tactic", game.TeamOnly)
	callout = game.NewEvent[string]("callout")
	aside   = game.NewEvent[string]("aside", game.Unshared)
)

// A stadium has two players on each of two teams, far apart, and one who watches. Each
// has a body with private values, and a card that only they see.
type stadium struct {
	*gametest.Room
	t             *testing.T
	players       []*gametest.Client // red, red, blue, blue
	bodies, cards []ecs.Entity
	fan           *gametest.Client
	heard         []string
}

func openStadium(t *testing.T, radius float64) *stadium {
	s := &stadium{t: t, Room: gametest.Open(t, game.Type{
		Name: "stadium", MaxSpectators: 2, Schema: game.Schema{rounds, tactic, callout, aside}, Interest: game.Interest{Radius: radius},
	})}
	for i := range 4 {
		c := s.Join()
		c.Player.SetTeam(components.Team(1 + i/2))
		s.players = append(s.players, c)
		s.bodies = append(s.bodies, c.Player.Spawn(0, atMark(i)))
		s.cards = append(s.cards, c.Player.Spawn(0, ecs.With(components.Groups{})))
	}
	s.deal(1)
	s.watchAs(s.Join(gametest.Spectating()))
	return s
}

func (s *stadium) watchAs(c *gametest.Client) {
	s.fan, c.Immediate = c, true
	bot.On(c.Client, callout, func(_ *bot.Entity, words string) { s.heard = append(s.heard, words) })
	bot.On(c.Client, aside, func(*bot.Entity, string) { s.t.Error("the watcher got an unshared event") })
	s.t.Cleanup(func() { expectEqual(s.t, "the count of desyncs", c.Desyncs(), 0) })
}

func (s *stadium) deal(n int32) {
	for _, body := range s.bodies {
		if s.Game.World().Alive(body) {
			rounds.Set(s.Game.On(body), n)
			tactic.Set(s.Game.On(body), n)
		}
	}
}

// holds returns, for each player, which the watcher has of their body, its team's value, its owner's value, and their card.
func (s *stadium) holds() (held []string) {
	for i, body := range s.bodies {
		has := ""
		if e := s.fan.Entity(body); e != nil {
			has = "b"
			if bot.Has(e, tactic) && bot.Get(e, tactic) == tactic.Get(s.Game.On(body)) {
				has += "t"
			}
			if bot.Has(e, rounds) && bot.Get(e, rounds) == rounds.Get(s.Game.On(body)) {
				has += "o"
			}
		}
		if s.fan.Entity(s.cards[i]) != nil {
			has += "c"
		}
		held = append(held, has)
	}
	return held
}

// expect checks what the watcher holds, and again once the values have changed and a checksum has passed.
func (s *stadium) expect(when string, want ...string) {
	s.t.Helper()
	s.Sync()
	expectList(s.t, when+", the things held", s.holds(), want...)
	s.deal(int32(s.Game.Tick()))
	s.Run(2 * time.Second)
	expectList(s.t, when+" and after a change, the things held", s.holds(), want...)
}

func (s *stadium) follow(i int) { s.fan.Player.Follow(s.players[i].Player.Entity()) }

func TestFollowingSharesNothingPrivateUnlessTheGameSaysSo(t *testing.T) {
	s := openStadium(t, 0)
	s.follow(0)
	s.expect("by default", "b", "b", "b", "b")
	s.fan.Player.SetView(game.View{Private: true})
	s.expect("sharing", "btoc", "bt", "b", "b")
	s.fan.Player.Follow(s.bodies[3])
	s.expect("following another", "b", "b", "bt", "btoc")
	s.players[3].Player.SetTeam(1)
	s.expect("once they change team", "bt", "bt", "b", "btoc")
	s.players[3].Leave()
	s.Run(settling)
	s.expect("once they leave", "b", "b", "b", "")
	s.follow(0)
	s.Sync()
	s.fan.Player.SetView(game.View{})
	s.expect("no longer sharing", "b", "b", "b", "")
}

func TestACasterSeesBothTeamsHoweverFar(t *testing.T) {
	s := openStadium(t, 10)
	other := s.Join(gametest.Spectating()).Player
	rounds.Set(other, 5)
	s.expect("by default", "", "", "", "")
	s.fan.Player.SetView(game.View{All: true})
	s.expect("with All", "b", "b", "b", "b")
	s.fan.Player.SetView(game.View{All: true, Private: true})
	s.expect("with Private too", "btoc", "btoc", "btoc", "btoc")
	if bot.Has(s.fan.Entity(other.Entity()), rounds) {
		t.Error("the caster has another spectator's private value")
	}
}

func TestFollowingAPlayerFollowsWhicheverBodyTheyHave(t *testing.T) {
	s := openStadium(t, 10)
	s.follow(1)
	s.expect("at first", "", "b", "", "")
	s.Game.World().Despawn(s.bodies[1])
	s.Run(settling)
	s.bodies[1] = s.players[1].Player.Spawn(0, atMark(3))
	s.expect("after a respawn", "", "b", "", "b")
}

func TestAPlayerSeesAsAnEnemyOnlyIfTheGameSaysSo(t *testing.T) {
	s := openStadium(t, 0)
	s.watchAs(s.players[0])
	s.fan.Player.SetView(game.View{Private: true})
	s.follow(1)
	s.expect("following a teammate", "btoc", "btoc", "b", "b")
	s.follow(2)
	s.expect("following an enemy", "btoc", "bt", "b", "b")
	s.follow(1)
	s.players[1].Player.SetView(game.View{Enemies: true})
	s.players[1].Player.Follow(s.bodies[2])
	s.expect("following a teammate who may follow an enemy", "btoc", "bt", "b", "b")
	s.fan.Player.SetView(game.View{Private: true, Enemies: true})
	s.expect("with Enemies", "btoc", "bt", "btoc", "bt")
}

func TestChainsEndAtAPlayerAndLoopsAtNobody(t *testing.T) {
	s := openStadium(t, 0)
	s.fan.Player.SetView(game.View{Private: true})
	s.follow(0)
	s.players[0].Player.Follow(s.bodies[1])
	s.expect("in a chain", "bt", "btoc", "b", "b")
	s.players[1].Player.Follow(s.bodies[0])
	s.expect("behind a loop", "b", "b", "b", "b")
	caster := s.Join(gametest.Spectating()).Player
	caster.SetView(game.View{All: true, Private: true})
	s.fan.Player.Follow(caster.Entity())
	s.expect("following a caster", "b", "b", "b", "b")
}

func TestWatchersHearEventsAsTheirViewAllows(t *testing.T) {
	s := openStadium(t, 10)
	s.follow(0)
	for view, want := range map[game.View][]string{
		{}:                         {"body 0"},
		{Private: true}:            {"body 0", "card 0"},
		{Events: true}:             {"body 0", "to 0"},
		{All: true}:                {"body 0", "body 2"},
		{All: true, Events: true}:  {"body 0", "to 0", "body 2", "to 2"},
		{All: true, Private: true}: {"body 0", "card 0", "body 2", "card 2"},
	} {
		s.Sync()
		s.heard = nil
		s.fan.Player.SetView(view) // it counts from this moment, and not from the next sync
		for _, i := range []int{0, 2} {
			callout.Send(s.Game.On(s.bodies[i]), fmt.Sprint("body ", i))
			callout.Send(s.Game.On(s.cards[i]), fmt.Sprint("card ", i))
			aside.SendTo(s.Game, "", s.players[i].Player)
			callout.SendTo(s.Game, fmt.Sprint("to ", i), s.players[i].Player)
		}
		s.Sync()
		expectList(t, fmt.Sprintf("with %+v, the events", view), s.heard, want...)
	}
}

func TestAWatchersStateHoldsThroughAnyChanges(t *testing.T) {
	for seed := range uint64(4) {
		s, random := openStadium(t, 0), rand.New(rand.NewPCG(seed, 0))
		s.fan.Player.SetView(game.View{Private: true})
		followed := 0
		s.follow(followed)
		for step := range 300 {
			switch i := random.IntN(4); random.IntN(5) {
			case 0:
				followed = i
				s.follow(i)
			case 1:
				s.players[i].Player.SetTeam(components.Team(random.IntN(3)))
			case 2:
				s.Game.Give(s.bodies[i], s.players[random.IntN(4)].Player, 0)
			default:
				s.deal(int32(step))
			}
			s.Sync()
			fan, got := s.fan, s.holds()
			s.fan = s.players[followed]
			if want := s.holds(); !slices.Equal(got, want) {
				t.Fatalf("seed %d, step %d: the watcher holds %v, and the player %v", seed, step, got, want)
			}
			s.fan = fan
		}
	}
}
