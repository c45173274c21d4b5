package matchmaking

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/exchange"
	"github.com/umpire/umpire/internal/queue"
)

// maxRating is as in package rating.
const maxRating = 1e9

// A Lobby lets a room's players wait in queues, and moves them to their matches.
type Lobby struct {
	room     *game.Room               `snapshot:"-"`
	queues   []Queue                  `snapshot:"-"`
	lines    []*line                  `snapshot:"-"` // one for each queue
	tickets  map[*game.Player]*ticket `snapshot:"-"`
	serial   int
	onSearch []func(caller *game.Player, s *Search) error `snapshot:"-"`
	leader   *game.Player                                 // of a party
	home     home
	away     away
}

// A line is a lobby's share of one queue.
type line struct {
	poster
	queue    *Queue `snapshot:"-"`
	tickets  []*ticket
	progress queue.Progress
}

// A Search asks for a match for players who are to share a team.
type Search struct {
	Queue      string // empty for the lobby's first
	Players    []*game.Player
	Properties map[string]string
}

// NewLobby makes a room a lobby, in which each player searches alone. Call it in Setup, and include
// [LobbySchema] in the type's Schema. It panics at a wrong setting.
func NewLobby(r *game.Room, queues ...Queue) *Lobby {
	check(queues)
	l := &Lobby{room: r, queues: slices.Clone(queues), tickets: map[*game.Player]*ticket{}, home: homeOf(r)}
	l.away = away{room: r, trips: map[string]*trip{}}
	for i := range l.queues {
		in := &line{queue: &l.queues[i]}
		in.queue.checkRoom(r)
		in.poster = poster{
			room: r, id: r.ID() + "/" + in.queue.Name, rules: in.queue.rules(), list: in.list,
			hear: func(news queue.News, err error) { l.hear(in, news, err) },
		}
		l.lines = append(l.lines, in)
		r.OnUpdate(0, in.update)
		r.OnDetach(in.withdraw)
	}
	l.keep()
	r.OnAdmit(l.away.admit)
	r.OnJoin(l.welcome)
	r.OnStall(l.refresh)
	r.OnRecover(l.refresh)
	r.OnLeave(func(p *game.Player) {
		if t := l.waiting(p); t != nil {
			l.end(t, errChanged)
		}
	})
	Find.Handle(r, l.find, game.RateLimit(1, 5))
	Cancel.Handle(r, func(c *game.Call, _ struct{}) error {
		if t := l.tickets[c.Player]; t != nil && !l.Cancel(c.Player) {
			return errTooLate
		}
		return nil
	})
	return l
}

// OnSearch runs f when a client calls [Find]. It may refuse with an error, or change the search: to add
// the caller's friends, say, or to set a property that clients must not choose.
func (l *Lobby) OnSearch(f func(caller *game.Player, s *Search) error) {
	l.onSearch = append(l.onSearch, f)
}

func (l *Lobby) find(c *game.Call, request SearchRequest) error {
	s := Search{Queue: request.Queue, Players: []*game.Player{c.Player}, Properties: map[string]string{}}
	if s.Queue == "" {
		s.Queue = l.queues[0].Name
	}
	for _, choice := range request.Properties {
		s.Properties[choice.Name] = choice.Value
	}
	for _, hook := range l.onSearch {
		if err := hook(c.Player, &s); err != nil {
			return err
		}
	}
	return l.Search(s)
}

// Search puts players in a queue. What a client can get wrong is a *game.Error, which a handler can return as it is.
func (l *Lobby) Search(s Search) error {
	t, err := l.newTicket(s)
	if err == nil {
		t.size = len(s.Players)
		err = l.checkPlayers(t.line, s.Players)
	}
	if err != nil {
		return err
	}
	l.add(t, s.Players...)
	return nil
}

func refusal(code, format string, args ...any) *game.Error {
	return &game.Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// newTicket returns a ticket that has no players yet.
func (l *Lobby) newTicket(s Search) (*ticket, error) {
	i := named(l.queues, s.Queue)
	if s.Queue == "" {
		i = 0
	}
	if i < 0 {
		return nil, refusal("not-found", "there is no queue %.64q", s.Queue)
	}
	choices, err := l.lines[i].rules.Choose(s.Properties)
	if err != nil {
		return nil, refusal("bad-value", "%v", err)
	}
	return &ticket{id: l.newID(), line: l.lines[i], properties: maps.Clone(s.Properties), choices: choices, began: l.room.Now()}, nil
}

func (l *Lobby) newID() string {
	l.serial++
	return fmt.Sprintf("%s-%d", l.room.ID(), l.serial)
}

func (l *Lobby) checkPlayers(in *line, players []*game.Player) error {
	if len(players) == 0 {
		return errors.New("a Search needs Players")
	}
	if most := in.rules.TeamSize; len(players) > most {
		return refusal("too-many", "A team has room for %d, and there are %d of you.", most, len(players))
	}
	for i, p := range players {
		switch {
		case p.Room() != l.room || p.Bot || p.Spectator:
			return errors.New("a Search is for people who play in the lobby's own room")
		case p.Left():
			return errChanged
		case l.tickets[p] != nil || p.Moving():
			return refusal("busy", "One of you is already searching, or on their way to another room.")
		case slices.ContainsFunc(players[:i], func(other *game.Player) bool { return other.User == p.User }):
			return refusal("duplicate", "One account is in the party twice.")
		}
		if mu := in.queue.ratingOf(p).Mu; !(math.Abs(mu) <= maxRating) {
			return fmt.Errorf("the rating of %s is %v: it must be within %g of 0", p.User, mu, maxRating)
		}
	}
	return nil
}

// Cancel ends the search that a player is in, for all its players. It reports false if there is none, or they are already on their way.
func (l *Lobby) Cancel(p *game.Player) bool {
	t := l.waiting(p)
	if t == nil {
		return false
	}
	l.end(t, &game.Error{})
	return true
}

func (l *Lobby) add(t *ticket, players ...*game.Player) {
	if len(t.players) == 0 {
		t.line.tickets = append(t.line.tickets, t)
	}
	for _, p := range players {
		t.players, l.tickets[p] = append(t.players, p), t
		t.rating += t.line.queue.ratingOf(p).Mu / float64(t.size)
	}
	t.update()
}

// end removes a ticket, and tells its players why.
func (l *Lobby) end(t *ticket, why *game.Error) {
	l.remove(t)
	for _, p := range t.players {
		Progress.Set(p, SearchProgress{State: Idle, Code: why.Code, Message: why.Message})
	}
}

func (l *Lobby) remove(t *ticket) {
	t.line.tickets = slices.DeleteFunc(t.line.tickets, func(other *ticket) bool { return other == t })
	t.line.changed = true
	maps.DeleteFunc(l.tickets, func(_ *game.Player, held *ticket) bool { return held == t })
}

// waiting returns the ticket that a player is in, unless they are on their way.
func (l *Lobby) waiting(p *game.Player) *ticket {
	if t := l.tickets[p]; t != nil && !t.moving {
		return t
	}
	return nil
}

func (l *Lobby) refresh(p *game.Player) {
	if t := l.tickets[p]; t != nil {
		t.update()
	}
}

func (l *Lobby) hear(in *line, news queue.News, err error) {
	if err != nil {
		if errors.Is(err, exchange.ErrNoMethod) {
			err = errors.New("the room has no server; in a test, use gametest.Serve")
		}
		for _, t := range slices.Clone(in.tickets) {
			l.room.Log().Error("a queue cannot be used", "queue", in.rules.Name, "error", err)
			l.end(t, errBroken)
		}
		return
	}
	in.progress = news.Progress
	for _, outcome := range news.Outcomes {
		i := slices.IndexFunc(in.tickets, func(t *ticket) bool { return t.id == outcome.Ticket && !t.moving })
		switch {
		case i >= 0 && outcome.Offer != nil:
			l.depart(in.tickets[i], *outcome.Offer)
		case i >= 0 && outcome.Pause > 0:
			in.tickets[i].id = l.newID()
			in.tickets[i].pause(outcome.Pause, &game.Error{Code: outcome.Failure.Code, Message: outcome.Failure.Message})
		case i >= 0:
			l.end(in.tickets[i], &game.Error{Code: outcome.Failure.Code, Message: outcome.Failure.Message})
		case outcome.Offer != nil:
			l.reportAbsent(outcome.Ticket, *outcome.Offer, func(bool) {})
		}
	}
	for _, t := range in.tickets {
		t.show()
	}
}
