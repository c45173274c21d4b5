package matchmaking

import (
	"fmt"
	"slices"
	"time"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/queue"
	"github.com/umpire/umpire/scripts"
)

// botsTime is how long a start waits for bots, whom the game may refuse.
const botsTime = 5 * time.Second

type phase int

const (
	gathering   phase = iota // people are on their way
	seatingBots              // all of them are here
	playing
	finished
	calledOff
)

// A Match receives the players whom a queue has matched. It puts them on teams 1, 2 and so on, and starts when
// all have come. If someone does not, it sends the others back to the front of the queue, and closes the room.
type Match struct {
	room    *game.Room `snapshot:"-"`
	queue   Queue      `snapshot:"-"`
	plan    queue.Plan `snapshot:"-"` // with no Sizes in a room that no queue made
	phase   phase
	since   time.Duration // when that began
	seats   map[*game.Player]seat
	hasBots bool     `snapshot:"-"`
	onStart []func() `snapshot:"-"`

	lineup   lineup
	vacancy  vacancy
	returns  returns
	quit     map[string]bool // the tickets of those who left before the start
	stranded map[string]bool // the users who could not be sent back, and stay until the room closes
	closing  *string         // the reason, once everyone is being sent back
}

// NewMatch makes a room the match of any of the queues. Call it first in Setup, so that the game's OnJoin hooks find teams set.
// In a Restore hook, the match goes on as it was. It panics at a wrong setting.
//
// Make the type ServerMade. A room of it that no queue made, as in gametest.Open, is an unrated match of the first
// queue's shape, which starts with its first player and puts the rest on the smallest team.
func NewMatch(r *game.Room, queues ...Queue) *Match {
	check(queues)
	m := &Match{room: r, queue: queues[0], seats: map[*game.Player]seat{}, quit: map[string]bool{}, stranded: map[string]bool{}}
	m.returns = returns{room: r, targets: map[string]*target{}, seats: map[string]seat{}}
	plan, queued := planParam.Of(r)
	if queued {
		i := named(queues, plan.Rules.Name)
		if i < 0 {
			panic(fmt.Sprintf("umpire: the queue %q made this room: pass it to NewMatch", plan.Rules.Name))
		}
		m.queue, m.plan = queues[i], plan
		m.vacancy.start(m)
		games.TakePlan(r)
		if !r.Restoring() {
			r.SetKeepOpen(true)
		}
		after(r, arrivalTime, m.stopWaiting)
	} else {
		m.queue.Rating, m.plan.Rules = nil, m.queue.rules()
		m.plan.Choices, _ = m.plan.Rules.Choose(nil) // the defaults cannot be wrong
	}
	if have := games.MaxPlayers(r); have < m.size() {
		panic(fmt.Sprintf("umpire: the queue %q has %d seats, and the room type's MaxPlayers is %d: raise it", m.queue.Name, m.size(), have))
	}
	m.keep()
	r.OnAdmit(m.admit)
	r.OnJoin(m.join)
	r.OnLeave(m.leave)
	r.OnNoShow(func(a *game.Applicant) {
		if _, ours := seatParam.Of(a); ours {
			m.callOff()
			m.vacancy.refresh()
		}
	})
	r.OnDrain(func(time.Duration) {
		m.returns.draining = true
		m.vacancy.close()
		m.callOff()
	})
	r.OnUpdate(0, m.update)
	return m
}

func (m *Match) size() int    { return m.plan.Rules.Teams * m.plan.Rules.TeamSize }
func (m *Match) queued() bool { return m.plan.Sizes != nil }

// Queue returns the name of the queue that made the match, or "" if none did.
func (m *Match) Queue() string {
	if !m.queued() {
		return ""
	}
	return m.queue.Name
}

// Property returns the value that the players agreed on. That of a property with no Values is a client's text.
func (m *Match) Property(name string) string {
	i := slices.IndexFunc(m.plan.Rules.Properties, func(p queue.Property) bool { return p.Name == name })
	if i < 0 {
		return ""
	}
	return m.plan.Choices[i]
}

// Bots has bots take the seats that no person holds: at the start, and when someone leaves. They go on the
// teams that are short, and give way to backfill. The match sets the fill's Players and Wait, and by default its Yield.
func (m *Match) Bots(fill bot.Fill) {
	fill.Players, fill.Wait = m.size(), func() bool { return m.phase != seatingBots && m.phase != playing }
	if fill.Yield == nil {
		fill.Yield = scripts.Teams{}.Yield
	}
	m.hasBots = true
	m.room.Attach(m.room.Entity(), fill)
}

// OnStart runs f once everyone is seated, bots included. It never runs in a match that is called off.
func (m *Match) OnStart(f func()) { m.onStart = append(m.onStart, f) }

// Started reports whether OnStart has run.
func (m *Match) Started() bool { return m.phase == playing || m.phase == finished }

func (m *Match) enter(p phase) { m.phase, m.since = p, m.room.Now() }

func (m *Match) admit(a *game.Applicant) error {
	s, ours := seatParam.Of(a)
	switch {
	case !ours && m.queued() && !a.Bot && !a.Spectator && !a.Reserved:
		return &game.Error{Code: "locked", Message: "This match takes its players from the queue."}
	case !ours:
		return nil
	case m.phase == gathering && m.plan.Sizes[s.Search.Ticket] > 0:
		return nil
	case m.vacancy.open() && m.freeSeats(s.Search.Ticket)[s.Offer.Team] >= s.Search.Size:
		return nil
	}
	return errWithdrawn
}

// freeSeats returns how many of each team's seats no person holds or is coming to, but for one ticket's.
func (m *Match) freeSeats(except string) []int {
	free := slices.Repeat([]int{m.plan.Rules.TeamSize}, m.plan.Rules.Teams)
	take := func(team int) {
		if team >= 0 && team < len(free) && free[team] > 0 {
			free[team]--
		}
	}
	for _, p := range m.people() {
		take(int(p.Team()) - 1)
	}
	for _, a := range m.room.Expected() {
		if s, ours := seatParam.Of(a); ours && s.Search.Ticket != except {
			take(s.Offer.Team)
		}
	}
	return free
}

func (m *Match) people() []*game.Player {
	return slices.DeleteFunc(slices.Clone(m.room.Players()), func(p *game.Player) bool { return p.Bot || p.Spectator })
}

// seatOf returns the seat of one who comes from the queue, or whom the server brings back from half way home.
func (m *Match) seatOf(a *game.Applicant) (s seat, ours bool) {
	s, ours = seatParam.Of(a)
	if ours {
		s.tooLate = m.phase == finished
		return s, true
	}
	s, ours = m.returns.seats[a.User]
	return s, ours && a.Reserved && !a.Spectator
}

func (m *Match) join(p *game.Player) {
	if s, ours := m.seatOf(&p.Applicant); ours {
		m.seats[p] = s
		p.SetTeam(components.Team(s.Offer.Team + 1))
	} else if !p.Spectator {
		p.SetTeam(m.smallestTeam(p.Bot))
	}
	if !p.Bot && !p.Spectator {
		m.vacancy.exclude(p.User)
	}
}

// smallestTeam counts only people for a person, since a bot will give way.
func (m *Match) smallestTeam(forBot bool) components.Team {
	sizes := make([]int, m.plan.Rules.Teams)
	for _, p := range m.room.Players() {
		if team := int(p.Team()) - 1; team >= 0 && team < len(sizes) && (forBot || !p.Bot) {
			sizes[team]++
		}
	}
	return components.Team(slices.Index(sizes, slices.Min(sizes)) + 1)
}

func (m *Match) leave(p *game.Player) {
	s, ours := m.seats[p]
	delete(m.seats, p)
	switch {
	case !ours || games.Controls(m.room).Status().Closed != nil: // the end of the room is nobody's doing
	case m.phase == playing:
		m.lineup.forfeit(p)
		m.vacancy.refresh()
	case m.phase == gathering || m.phase == seatingBots:
		m.quit[s.Search.Ticket] = true
		if !p.Moving() {
			reportMiss(m.room, s.Offer, p)
		}
		m.callOff()
	}
}

// arrived returns how many of a ticket's players are here.
func (m *Match) arrived(ticket string) (n int) {
	for _, s := range m.seats {
		if s.Search.Ticket == ticket {
			n++
		}
	}
	return n
}

func (m *Match) gathered() bool {
	if !m.queued() {
		return len(m.people()) > 0
	}
	expected := 0
	for _, size := range m.plan.Sizes {
		expected += size
	}
	return len(m.seats) == expected
}

func (m *Match) update() {
	waited := m.room.Now() - m.since
	switch {
	case m.closing != nil:
		m.sendAllBack()
	case m.phase == gathering && m.gathered():
		m.enter(seatingBots)
	case m.phase == seatingBots && (!m.hasBots || m.seated() >= m.size() || waited > botsTime):
		m.start()
	}
	m.returns.update()
}

// stopWaiting gives up on those who have not come. A room that nobody has reached may be paused, so it needs no tick.
func (m *Match) stopWaiting() {
	if m.phase == gathering && !m.gathered() {
		m.callOff()
	}
}

func (m *Match) seated() (n int) {
	for _, p := range m.room.Players() {
		if !p.Spectator {
			n++
		}
	}
	return n
}

func (m *Match) start() {
	m.enter(playing)
	m.room.SetKeepOpen(false)
	m.lineup = newLineup(m)
	m.vacancy.refresh()
	for _, hook := range m.onStart {
		hook()
	}
}

// callOff does nothing once the match has started.
func (m *Match) callOff() {
	if m.queued() && (m.phase == gathering || m.phase == seatingBots) {
		m.Close("The match was called off.")
	}
}

// Finish ends the play, and updates the ratings of those who began the match and are still here. Give each team's
// place, in the teams' order: a lower place is better, and equal places tie. It reports false, and does
// nothing, unless the match is being played, so a result counts once.
//
// Someone who leaves before it is rated at once, as having lost to each team that still has a person who began.
// Latecomers are not rated, and nobody is unless two teams began with people.
func (m *Match) Finish(places ...int) bool {
	if teams := m.plan.Rules.Teams; len(places) != teams {
		panic(fmt.Sprintf("umpire: Finish got %d places: give one for each of the %d teams", len(places), teams))
	}
	if m.phase != playing {
		return false
	}
	m.enter(finished)
	m.lineup.finish(places)
	m.vacancy.close()
	return true
}

// Win is [Match.Finish] with one team first and the others tied, or with team 0 a draw.
// It returns the people on that team, or none if the match was not being played.
func (m *Match) Win(team components.Team) []*game.Player {
	places := make([]int, m.plan.Rules.Teams)
	for i := range places {
		if int(team) != i+1 {
			places[i] = 1
		}
	}
	if !m.Finish(places...) {
		return nil
	}
	return slices.DeleteFunc(m.people(), func(p *game.Player) bool { return p.Team() != team })
}
