// Package matchmaking forms parties, and matches players by rating, in one process or across a cluster.
//
// A [Queue] holds the rules. Players wait in a room that has a [Party] or a [Lobby], and are moved to a new
// room that has a [Match], which sets their teams, seats bots, rates them and sends them back.
// A server needs no setting for any of this. docs/matchmaking.md is the guide.
package matchmaking

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/queue"
	"github.com/umpire/umpire/rating"
)

var games = game.Internals(host.Door{})

// A Queue is the rules of one kind of match. Name and Room are required.
type Queue struct {
	// Name is what clients ask for, and what the inspector shows.
	Name string
	// Room is the name of the matches' room type, whose Setup calls [NewMatch].
	Room string

	Teams    int // default 2
	TeamSize int // default 1

	// Rating says where a player's rating is kept, which is usually in a save that both room types list.
	// Players are matched by its Mu, and a party by its mean. With nil the queue is unrated.
	Rating func(*game.Player) *rating.Rating
	// Spread is how far apart the ratings in a match may be at first. Default 3.
	Spread float64
	// Widen is what each second of waiting adds to that. The longest wait in a match counts. Default 0.5.
	Widen float64
	// MaxSpread is where widening stops. By default it does not.
	MaxSpread float64

	// Properties are what players must agree on, such as a map or a region.
	Properties []Property

	// BotsAfter is the wait after which a match starts with whoever is within the spread. [Match.Bots] fills the
	// other seats. By default a match waits until it is full.
	BotsAfter time.Duration
	// Backfill offers the queue every seat of a running match that no person holds.
	Backfill bool
}

// A Property is a choice that everyone in a match has in common.
type Property struct {
	Name string
	// Values are those that a player may choose, and the first is the default. With none, any text of up to 64 bytes will do.
	Values []string
	// RelaxAfter is the wait after which a player takes any of the Values, as one who chose none does at once.
	// By default they never do. The properties that relax may have 64 combinations of values in all.
	RelaxAfter time.Duration
}

func (q *Queue) rules() queue.Rules {
	r := queue.Rules{
		Name: q.Name, Room: q.Room, Teams: cmp.Or(q.Teams, 2), TeamSize: cmp.Or(q.TeamSize, 1),
		Spread: cmp.Or(q.Spread, 3), Widen: cmp.Or(q.Widen, 0.5), MaxSpread: q.MaxSpread, BotsAfter: q.BotsAfter,
	}
	for _, p := range q.Properties {
		r.Properties = append(r.Properties, queue.Property(p))
	}
	return r
}

// check panics at a mistake in the queues that a room was given.
func check(queues []Queue) {
	if len(queues) == 0 {
		panic("umpire: matchmaking needs at least one Queue")
	}
	for i, q := range queues {
		if err := q.rules().Check(); err != nil {
			panic(fmt.Sprintf("umpire: the queue %q: %v", q.Name, err))
		}
		if named(queues, q.Name) != i {
			panic(fmt.Sprintf("umpire: two queues have the Name %q", q.Name))
		}
	}
}

// checkRoom panics unless the server of a lobby can make the queue's matches.
func (q *Queue) checkRoom(lobby *game.Room) {
	types, rules := games.Types(lobby), q.rules()
	switch kind, seats := types[q.Room], rules.Teams*rules.TeamSize; {
	case types == nil: // a test of the room alone
	case kind == nil:
		panic(fmt.Sprintf("umpire: the queue %q has the Room %q, and the server's room types are %q", q.Name, q.Room, slices.Sorted(maps.Keys(types))))
	case kind.MaxPlayers < seats:
		panic(fmt.Sprintf("umpire: the queue %q has %d seats, and the MaxPlayers of %q is %d: raise it", q.Name, seats, q.Room, kind.MaxPlayers))
	}
}

func named(queues []Queue, name string) int {
	return slices.IndexFunc(queues, func(q Queue) bool { return q.Name == name })
}

// ratingOf returns a player's rating, which is that of a new player in an unrated queue. It mends a zero one.
func (q *Queue) ratingOf(p *game.Player) rating.Rating {
	if q.Rating == nil {
		return rating.New()
	}
	kept := q.Rating(p)
	*kept = cmp.Or(*kept, rating.New()) // as a field of a larger save, it starts as zero
	return *kept
}

// What rooms tell each other.
var (
	planParam       = game.NewParam[queue.Plan](host.PlanParam)
	seatParam       = game.NewParam[seat]("matchmaking-seat")
	homecomingParam = game.NewParam[homecoming]("matchmaking-homecoming")
)

// A seat is what a player brings to a match.
type seat struct {
	Search search
	Offer  queue.Offer
	Home   home
	Leader bool

	tooLate bool // they came to fill a seat, and found the match over
}

// A search is what it takes to put a ticket back in its queue.
type search struct {
	Ticket, Queue string
	Size          int
	Properties    map[string]string
	Waited        time.Duration

	setbacks setbacks // which are forgotten once it has reached a match
}

// A homecoming is what a player brings back from a match.
type homecoming struct {
	Leader bool
	Again  *search     // if the match was called off, and it was not their doing
	Why    *game.Error // if it was
}

// The reasons that a search ends for, or that a move to a match is refused for.
var (
	errChanged   = &game.Error{Code: "party-changed", Message: "Your party has changed."}
	errMissed    = &game.Error{Code: "missed", Message: "One of you did not reach the match."}
	errBroken    = &game.Error{Code: "unavailable", Message: "The search has failed."}
	errWithdrawn = &game.Error{Code: queue.Withdrawn, Message: "The match no longer has a seat for you."}
	errOutage    = &game.Error{Code: "unavailable", Message: "The server cannot start a match now, so this search must wait."}
	errTooLate   = &game.Error{Code: "too-late", Message: "The match is about to start."}
)

// codeOf returns the code of a failure, or "" if it has none.
func codeOf(err error) string {
	if failure, ok := errors.AsType[*game.Error](err); ok {
		return failure.Code
	}
	return ""
}
