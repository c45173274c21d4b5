package paint

import (
	"fmt"
	"time"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/systems"
)

const countdownTime, resultsTime = 3 * time.Second, 10 * time.Second

// runMatch is the room's script for the phases and the score.
func (a *arena) runMatch(s *game.Scope) {
	if a.Restoring() {
		a.phaseEnd = a.Continue("phase", a.endPhase)
	} else {
		ecs.Set(a.World(), a.Entity(), Match{})
		a.enter(WarmUp, a.settings.WarmUp)
	}
	s.AddSystem("score", systems.Gameplay, func(*game.Room) { a.match().Turf = a.turf.shares() }, game.SyncOnly)
	s.OnDrain(a.drain)
}

func (a *arena) match() *Match { return ecs.Get[Match](a.World(), a.Entity()) }

// trails reports whether a team is behind by more than a tenth of the floor.
func (m *Match) trails(team components.Team) bool { return m.Turf[team-1]+100 < m.Turf[2-team] }

// playing reports whether shots count.
func (a *arena) playing() bool { return a.match().Phase == WarmUp || a.match().Phase == Round }

// enter starts a phase, in place of the present one.
func (a *arena) enter(phase Phase, lasts time.Duration) {
	m := a.match()
	m.Phase, m.EndsAt = phase, (a.Now() + lasts).Seconds()
	a.phaseEnd.Stop()
	a.phaseEnd = a.After(lasts, a.endPhase).Named("phase")

	stage := "warming up"
	if phase != WarmUp {
		stage = fmt.Sprint("round ", m.Round)
	}
	a.SetMetadata("stage", stage) // for the list of rooms
}

func (a *arena) endPhase() {
	switch a.match().Phase {
	case Countdown:
		a.startRound()
	case Round:
		a.finishRound()
	default:
		a.countDown()
	}
}

func (a *arena) countDown() {
	if a.draining {
		a.Close("the server is stopping")
		return
	}
	a.match().Round++
	a.match().Began = a.Now()
	a.enter(Countdown, countdownTime)
	a.turf.wipe()
	a.teams.Balance(a.Room)
	for _, p := range a.Players() {
		*a.record(p) = Record{}
		a.spawn(p)
	}
}

func (a *arena) startRound() {
	a.enter(Round, a.settings.Round)
	for _, p := range a.Players() {
		a.Give(a.lives[p.Entity()].Entity(), p, components.MayMove)
	}
}

func (a *arena) finishRound() {
	a.enter(Results, resultsTime)
	m := a.match()
	m.Turf = a.turf.shares()
	var winner components.Team
	switch {
	case m.Turf[0] > m.Turf[1]:
		winner = orange
	case m.Turf[1] > m.Turf[0]:
		winner = blue
	}
	if winner != 0 {
		m.Wins[winner-1]++
	}
	a.countRound(winner)
	a.revealAll()
	// The round is over, so nothing in it is a secret. Those who join later may watch it too.
	lastRound.Set(a.Room, a.OpenReplay(game.Replay{Since: m.Began, Anyone: true, AnyPlayer: true, Overview: true, Private: true}))
}

// drain cuts a round short if it must, so that players see its results before the server stops.
func (a *arena) drain(left time.Duration) {
	a.draining = true
	spare := left - resultsTime - time.Second // so that the room closes itself before the server does
	switch m := a.match(); {
	case m.Phase == WarmUp || m.Phase == Countdown:
		a.Close("the server is stopping")
	case m.Phase == Round && m.EndsAt > (a.Now()+spare).Seconds():
		a.enter(Round, max(spare, 0))
	}
}
