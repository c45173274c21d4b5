package matchmaking

import (
	"slices"
	"time"

	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/limits"
	"github.com/umpire/umpire/internal/queue"
)

const (
	// homePatience is how long a private home that is out of reach is tried, before its players give up its code.
	homePatience = 30 * time.Second
	// drainTries is how many moves a player gets on a server that is stopping, which must not wait for an outage to end.
	drainTries = 3
)

var (
	errNotQueued = &game.Error{Code: "not-found", Message: "You did not come here from a queue."}
	errReturning = &game.Error{Code: "busy", Message: "You are already on your way back."}
)

// A home is the room in which a player waited.
type home struct {
	ID, Type, Name string
	Private        bool
	Metadata       map[string]string // that it began with
}

func homeOf(r *game.Room) home {
	h := home{ID: r.ID(), Type: r.Type(), Name: r.Name()}
	if metadata := games.Metadata(r); limits.CheckFilter(metadata) == nil { // or no Destination could have it
		h.Metadata = metadata
	}
	return h
}

// standIn returns where to go if the home has gone: the room of its name, another public one, or a new private one.
func (h home) standIn() game.Destination {
	return game.Destination{Type: h.Type, Name: h.Name, Metadata: h.Metadata, Private: h.Private, Any: h.Name == "" && !h.Private}
}

// Return sends a player back to the party or lobby that they came from. If that has gone, everyone who came from it
// meets in another of its type. An outage only delays it. Then is as for [game.Player.Move], and may be nil.
func (m *Match) Return(p *game.Player, then func(error)) {
	if then == nil {
		then = m.logFailure(p)
	}
	switch s, ours := m.seats[p]; {
	case !ours:
		games.Later(m.room, func() { then(errNotQueued) })
	case m.returns.underWay(p.User):
		games.Later(m.room, func() { then(errReturning) })
	default:
		m.returns.begin(p, s, homecoming{Leader: s.Leader}, then)
	}
}

func (m *Match) logFailure(p *game.Player) func(error) {
	return func(err error) {
		if err != nil {
			m.room.Log().Warn("a player could not go back from a match", "user", p.User, "error", err)
		}
	}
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
	m.room.SetKeepOpen(false)
}

// sendAllBack runs on each tick of a match that is closing, since some may still be arriving.
func (m *Match) sendAllBack() {
	busy := slices.ContainsFunc(m.room.Expected(), func(a *game.Applicant) bool {
		_, ours := m.seatOf(a)
		return ours
	})
	for _, p := range m.room.Players() {
		s, ours := m.seats[p]
		switch {
		case !ours || m.stranded[p.User]:
		case p.Moving() || m.returns.underWay(p.User):
			busy = true
		default:
			m.returns.begin(p, s, m.homecoming(s), func(err error) {
				// One who was stopped half way by an outage is brought back here, and tries again.
				m.stranded[p.User] = err != nil && (!p.Left() || queue.FaultOf(codeOf(err)) != queue.Outage)
				if m.stranded[p.User] && !p.Left() {
					m.room.Log().Warn("a player could not go back from a match", "user", p.User, "error", err)
				}
			})
		}
	}
	if !busy && len(m.returns.journeys) == 0 {
		m.room.Close(*m.closing)
	}
}

// homecoming returns what a player takes back from a match that is closing.
func (m *Match) homecoming(s seat) homecoming {
	back := homecoming{Leader: s.Leader}
	switch {
	case m.phase != calledOff && !s.tooLate:
	case m.quit[s.Search.Ticket]:
		back.Why = errMissed
	default:
		back.Again = &s.Search
	}
	return back
}

// returns takes a match's players home. Each goes alone, so that one who has dropped holds up nobody.
type returns struct {
	room     *game.Room `snapshot:"-"`
	draining bool       `snapshot:"-"`
	journeys []*journey
	targets  map[string]*target // by the home's id
	// seats are those of the users who have set out and not arrived. If one loses their seat half way, the server brings them back.
	seats map[string]seat
}

// A target is the room that everyone from one home goes to: that home, or its stand-in.
type target struct {
	id      string
	opening bool // a stand-in is being looked for
}

// A journey is one player's way home.
type journey struct {
	player *game.Player
	home   home
	target *target `snapshot:"-"`
	back   homecoming
	then   func(error) `snapshot:"-"`
	alone  bool        // they searched alone in a public lobby, so they need meet nobody

	began, due time.Duration // in the room's time
	asking     bool
	anywhere   bool // their home would not have them, and they take any seat
	setbacks   setbacks
}

func (rs *returns) underWay(user string) bool {
	return slices.ContainsFunc(rs.journeys, func(j *journey) bool { return j.player.User == user })
}

func (rs *returns) begin(p *game.Player, s seat, back homecoming, then func(error)) {
	if rs.targets[s.Home.ID] == nil {
		rs.targets[s.Home.ID] = &target{id: s.Home.ID}
	}
	rs.seats[p.User] = s
	rs.journeys = append(rs.journeys, &journey{
		player: p, home: s.Home, target: rs.targets[s.Home.ID], back: back, then: then,
		alone: s.Search.Size == 1 && s.Home.standIn().Any, began: rs.room.Now(),
	})
}

// update starts the moves that are due. It runs on each tick, so that none is charged to a player's call.
func (rs *returns) update() {
	for _, j := range rs.journeys {
		if !j.asking && !j.target.opening && rs.room.Now() >= j.due {
			j.asking = true
			to := game.Destination{ID: j.target.id, IgnoreLock: true}
			if j.anywhere { // which holds the seat as it chooses the room. In a rush, a room that was only found would be full again.
				to = j.home.standIn()
			}
			j.player.Move(to, func(err error) { rs.moved(j, to.ID, err) }, homecomingParam.With(j.back))
		}
	}
}

func (rs *returns) moved(j *journey, to string, err error) {
	switch code := codeOf(err); {
	case err == nil || j.player.Left():
		rs.end(j, err)
	case code == "timeout" && j.player.Stalled() && !rs.draining: // until they resume, or their seat lapses
		j.asking = false
	case queue.FaultOf(code) == queue.Players:
		rs.end(j, err)
	case j.anywhere:
		rs.retry(j, err)
	case j.alone && queue.FaultOf(code) == queue.Room:
		j.asking, j.anywhere = false, true
	default: // to find a room needs no database, which tells its outage from the room's end
		rs.room.OpenRoom(game.Destination{ID: to}, func(_ game.RoomInfo, missing error) { rs.reroute(j, to, err, missing) })
	}
}

// reroute decides between another try and another room, after a move that failed. Missing is nil if its room is there.
func (rs *returns) reroute(j *journey, to string, failed, missing error) {
	outage := func(err error) bool { return queue.FaultOf(codeOf(err)) == queue.Outage }
	patient := j.home.Private && !rs.draining && rs.room.Now()-j.began < homePatience
	switch {
	case j.target.opening || j.target.id != to: // another from their home has seen to it
		j.asking = false
	case missing == nil && outage(failed):
		rs.retry(j, failed)
	case missing == nil && j.home.Private && j.setbacks.rooms < 2: // as when a stranger, who will be refused, has the seat for a moment
		rs.retry(j, failed)
	case outage(missing) && patient:
		rs.retry(j, missing)
	default:
		j.target.opening = true
		next := j.home.standIn()
		next.Any = next.Any && j.setbacks.rooms == 0 // others fill a new room last
		rs.room.OpenRoom(next, func(standIn game.RoomInfo, err error) {
			j.target.opening = false
			if err != nil {
				rs.retry(j, err)
				return
			}
			j.target.id = standIn.ID
			rs.retry(j, failed)
			if standIn.ID != to {
				j.due = 0
			}
		})
	}
}

// retry has a journey go on after 1, 2 and then 4 s, or ends one that has failed too often.
func (rs *returns) retry(j *journey, err error) {
	if queue.FaultOf(codeOf(err)) == queue.Outage {
		j.setbacks.outages++
	} else {
		j.setbacks.rooms++
	}
	failures := j.setbacks.rooms + j.setbacks.outages
	if j.setbacks.rooms >= maxFailures || rs.draining && failures >= drainTries {
		rs.end(j, err)
		return
	}
	j.asking, j.due = false, rs.room.Now()+time.Second<<min(failures-1, 2)
}

func (rs *returns) end(j *journey, err error) {
	rs.journeys = slices.DeleteFunc(rs.journeys, func(other *journey) bool { return other == j })
	if err == nil || !j.player.Moving() {
		delete(rs.seats, j.player.User)
	}
	j.then(err)
}
