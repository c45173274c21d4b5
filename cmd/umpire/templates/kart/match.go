package main

import (
	"cmp"
	"slices"
	"time"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/cmd/umpire/templates/kart/arena"
	"github.com/umpire/umpire/cmd/umpire/templates/kart/rules"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/matchmaking"
)

type phase uint8

const waiting, kickOff, playing, goal, over phase = 0, 1, 2, 3, 4
const pauseTime, resultsTime = 3.0, 8.0 // seconds

var playTime, extraTime = 120.0, 60.0 // seconds, which tests shorten

// A Scoreboard says how a match stands.
type Scoreboard struct {
	Phase  phase
	Until  float64  // when the phase ends, in seconds on the room's clock
	Left   float64  // seconds of play, when the clock last stopped
	Extra  bool     // the scores were level at full time, so the next goal wins
	Goals  [2]int32 // of the room's teams 1 and 2, which are 0 and 1 to the rules
	Scorer int32    // who scored last, as an index of Goals
}

var (
	play   = game.NewSet("play", rules.Step)    // the karts and the ball, which step together here and in each page
	status = game.NewProp[Scoreboard]("status") // on the room
	ball   = game.NewProp[ecs.Entity]("ball")   // on the room
	kart   = game.NewProp[ecs.Entity]("kart")   // on each player
	change = game.NewProp[int32]("change")      // on each player at full time: what it adds to their points
)

var matchRoom = game.Type{
	Name: "match", ServerMade: true, OneSeat: game.GuestPerTab, ReconnectGrace: time.Minute, Setup: setup,
	Level: arena.Level, Saves: partyRoom.Saves, Leaderboards: partyRoom.Leaderboards,
	Schema: game.Schema{
		play, status, ball, kart, name, points, change,
		game.Enum[phase]{"Waiting": waiting, "KickOff": kickOff, "Playing": playing, "Goal": goal, "Over": over},
		game.Constants{
			"WIDTH": rules.Width, "LENGTH": rules.Length, "CORNER": rules.Corner, "GOAL_WIDTH": rules.GoalWidth,
			"GOAL_DEPTH": rules.GoalDepth, "BALL_RADIUS": rules.BallRadius, "KART_RADIUS": rules.KartRadius,
		},
	},
}

type match struct {
	*game.Room
	Scoreboard
	queue *matchmaking.Match
}

func setup(r *game.Room) {
	m := &match{Room: r, Scoreboard: Scoreboard{Left: playTime}, queue: matchmaking.NewMatch(r, ranked)}
	ball.Set(r, r.Spawn(ecs.With(components.At(0, rules.BallRadius, 0))))
	play.Add(r.On(ball.Get(r)), arena.CentreSpot())
	status.Set(r, m.Scoreboard)
	r.OnJoin(func(p *game.Player) {
		introduce(p)
		start := m.startOf(p)
		kart.Set(p, p.Spawn(0, ecs.With(components.Transform{Position: start.Position, Rotation: start.Rotation})))
		play.Drive(r.On(kart.Get(p)), start)
		if m.Phase == kickOff {
			m.kickOff() // again, so that a latecomer has a spot of their own and waits like the rest
		}
	})
	r.OnUpdate(0, m.referee)
	m.queue.OnStart(m.kickOff)
	m.queue.Bots(bot.Fill{Setup: func(c *bot.Client) {
		bot.PredictSet(c, play, func(_ *bot.Entity, me rules.State) rules.Input {
			return rules.Chase(me, c.Entity(bot.Get(c.Room(), ball)).Drawn().Position, int(c.Me().Team())-1)
		})
	}})
}

// referee moves the match from one phase to the next.
func (m *match) referee() {
	left := m.Until - m.Now().Seconds()
	team, scored := arena.Scorer(play.State(m.On(ball.Get(m.Room))).Position)
	switch {
	case m.Phase == playing && scored:
		m.Goals[team]++
		m.Scorer, m.Left = int32(team), left
		m.enter(goal, pauseTime)
	case m.Phase == waiting || left > 0:
	case m.Phase == kickOff:
		m.enter(playing, m.Left)
	case m.Phase == goal && !m.Extra && m.Left > 0:
		m.kickOff()
	case m.Phase == over:
		m.queue.Close("Full time.")
	case m.Goals[0] == m.Goals[1] && !m.Extra:
		m.Extra, m.Left = true, extraTime
		m.kickOff()
	default:
		m.finish()
	}
}

func (m *match) enter(next phase, seconds float64) {
	m.Phase, m.Until = next, m.Now().Seconds()+seconds
	status.Set(m.Room, m.Scoreboard)
}

func (m *match) kickOff() {
	m.place(ball.Get(m.Room), arena.CentreSpot())
	for _, p := range m.Players() {
		m.place(kart.Get(p), m.startOf(p))
		m.After(pauseTime*time.Second, m.Freeze(kart.Get(p)))
	}
	m.enter(kickOff, pauseTime)
}

func (m *match) place(e ecs.Entity, state rules.State) {
	m.Teleport(e, state.Position)
	*play.State(m.On(e)) = state
}

// startOf gives each kart of a team a spot of its own.
func (m *match) startOf(p *game.Player) rules.State {
	team := slices.DeleteFunc(slices.Clone(m.Players()), func(other *game.Player) bool { return other.Team() != p.Team() })
	return arena.KickOff(int(p.Team())-1, slices.Index(team, p))
}

func (m *match) finish() {
	winner := map[int]components.Team{+1: 1, -1: 2}[cmp.Compare(m.Goals[0], m.Goals[1])] // 0 is a draw
	for _, p := range m.queue.Win(winner) {
		wins.Submit(m.Room, game.Score{User: p.User, Name: name.Get(p), Value: 1}, nil)
	}
	for _, p := range m.Players() {
		change.Set(p, pointsOf(p)-points.Get(p))
	}
	m.enter(over, resultsTime)
}
