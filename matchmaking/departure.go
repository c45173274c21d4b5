package matchmaking

import (
	"errors"
	"slices"
	"time"

	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/queue"
)

const (
	// maxFailures is how often rooms may fail one search, or one return. An outage does not count.
	maxFailures = 5
	// longestPause is what the pause after each outage grows to, so that a player whose own save cannot be had spoils few matches.
	longestPause = 30 * time.Second
	// arrivalTime is how long players have to come from another room: a move's 10 s, and the time to start it.
	arrivalTime = 15 * time.Second
)

// setbacks counts the moves that have failed through no fault of their players.
type setbacks struct{ rooms, outages int }

// depart takes up an offer.
func (l *Lobby) depart(t *ticket, offer queue.Offer) {
	t.moving = true
	t.update()
	l.home.Private = games.Controls(l.room).Status().Private
	s := seat{
		Search: search{Ticket: t.id, Queue: t.line.rules.Name, Size: t.size, Properties: t.properties, Waited: t.waited()},
		Offer:  offer, Home: l.home,
	}
	var party []game.Traveller
	for _, p := range t.players {
		s.Leader = p == l.leader
		party = append(party, game.Traveller{Player: p, Data: []game.Value{seatParam.With(s)}})
	}
	trip := l.away.begin(t.players, offer, s.Search, l.leader)
	l.room.Move(game.Destination{ID: offer.Room, IgnoreLock: true}, party, func(err error) {
		if err == nil {
			l.remove(t)
			l.away.arrived(trip)
			return
		}
		l.reportAbsent(t.id, offer, func(heard bool) { l.stay(t, trip, err, heard) })
	})
}

// reportAbsent spares a match its wait. Then learns whether the match's server was there to hear.
func (l *Lobby) reportAbsent(ticket string, offer queue.Offer, then func(heard bool)) {
	absence := queue.Absence{Node: offer.Node, Room: offer.Room, Ticket: ticket}
	ask(l.room, queue.ReportAbsent, absence, func(_ struct{}, err error) { then(err == nil) })
}

// reportMiss earns players a penalty: one player, or a party of which it is not known who failed to come.
func reportMiss(r *game.Room, offer queue.Offer, players ...*game.Player) {
	miss := queue.Miss{Node: offer.By}
	miss.Users, miss.Addresses = identify(players)
	ask(r, queue.ReportMiss, miss, func(struct{}, error) {}) // a matchmaker that has gone needs none
}

// stay settles a ticket whose move has failed. It goes back to the front, unless its players were the cause:
// they would then spoil match after match.
func (l *Lobby) stay(t *ticket, trip *trip, err error, serverAlive bool) {
	failure, shown := errors.AsType[*game.Error](err)
	if !shown {
		failure = errBroken
	}
	fault := queue.FaultOf(codeOf(err))
	if !serverAlive {
		fault = queue.Outage
	}
	again := *trip.back.Again
	again.Waited, again.setbacks = t.waited(), t.setbacks
	if fault == queue.Outage {
		again.setbacks.outages++
	} else if failure.Code != queue.Withdrawn {
		again.setbacks.rooms++
	}

	quitters := slices.DeleteFunc(slices.Clone(t.players), func(p *game.Player) bool { return !p.Left() || p.Moving() })
	switch {
	case len(quitters) > 0:
		for _, p := range quitters {
			reportMiss(l.room, trip.match, p)
		}
		trip.back = homecoming{Why: errChanged}
	case fault == queue.Players && failure.Code == "timeout":
		reportMiss(l.room, trip.match, t.players...)
		trip.back = homecoming{Why: errMissed}
	case fault == queue.Players || again.setbacks.rooms >= maxFailures:
		l.room.Log().Info("a search ended, because its players could not be moved to their match", "queue", t.line.rules.Name, "error", err)
		trip.back = homecoming{Why: failure}
	default:
		trip.back = homecoming{Again: &again}
	}

	l.remove(t)
	for _, p := range t.players {
		if !p.Moving() { // the others have left for the match, and come back from there or from half way
			l.away.release(p.User, trip)
		}
		if !p.Left() {
			l.resume(p, trip.back)
		}
	}
}

// welcome shows a newcomer where they stand.
func (l *Lobby) welcome(p *game.Player) {
	if !p.Bot && !p.Spectator {
		for _, q := range l.queues {
			q.ratingOf(p) // so that it is right for the game's OnJoin, and a save that the type lacks shows at once
		}
	}
	back := l.away.end(p)
	if back.Leader {
		l.leader = p // which the party then shows
	}
	l.resume(p, back)
}

// resume gathers at the front of the queue those whose match fell through, and tells any other that they are idle.
func (l *Lobby) resume(p *game.Player, back homecoming) {
	progress := SearchProgress{State: Idle}
	if back.Why != nil {
		progress.Code, progress.Message = back.Why.Code, back.Why.Message
	}
	Progress.Set(p, progress)
	again := back.Again
	if again == nil {
		return
	}
	t, err := l.newTicket(Search{Queue: again.Queue, Properties: again.Properties})
	if err == nil {
		err = l.checkPlayers(t.line, []*game.Player{p})
	}
	if err != nil || again.Size > t.line.rules.TeamSize { // this room's queue is not as it was
		Progress.Set(p, SearchProgress{State: Idle, Code: errBroken.Code, Message: errBroken.Message})
		return
	}
	if i := slices.IndexFunc(t.line.tickets, func(other *ticket) bool { return other.was == again.Ticket }); i >= 0 {
		l.add(t.line.tickets[i], p)
		return
	}
	t.was, t.size, t.front, t.setbacks = again.Ticket, again.Size, true, again.setbacks
	t.began -= again.Waited
	l.add(t, p)
	if t.setbacks.outages > 0 {
		t.pause(min(time.Duration(t.setbacks.outages)*time.Second, longestPause), errOutage)
	}
	l.awaitRest(t)
}

// awaitRest ends a ticket whose other players do not come back.
func (l *Lobby) awaitRest(t *ticket) {
	l.room.After(arrivalTime, func() {
		switch {
		case len(t.players) == t.size || l.tickets[t.players[0]] != t:
		case l.away.has(t.was):
			l.awaitRest(t)
		default:
			l.end(t, errChanged)
		}
	})
}
