// Package queue takes tickets from rooms, and turns them into matches, in one process or across a cluster.
//
// Each step is the word of whoever holds the players, so the shared directory stores nothing of a queue:
//
//  1. A room posts all its tickets to its own server's desk, at each change and once a second.
//  2. Each desk states all its waiting tickets to the matchmaker, which is the ready node with the lowest id
//     that has the match's build. A new matchmaker therefore knows the whole queue after one round.
//  3. The matchmaker runs a pass, and claims each match's tickets from their desks. A desk grants a ticket to
//     one claim at a time, so two matchmakers may run at once. A claim that is never settled lapses.
//  4. It opens a room, and settles the claims with offers, which the desks pass to the rooms.
//  5. A room takes an offer by moving the players. If it cannot, it tells the match that they are absent.
//
// Times cross as ages, so the nodes' clocks need not agree.
package queue

import (
	"net/netip"
	"time"

	"github.com/umpire/umpire/internal/exchange"
)

const (
	round     = 250 * time.Millisecond // between passes, and at least between statements
	postWait  = time.Second            // for news, after which a room posts again
	heardFor  = 3 * time.Second        // how long a post or a statement stands
	askWait   = 2 * time.Second        // for another node
	openWait  = 4 * time.Second        // for a match's room
	enterWait = 5 * time.Second        // for its players to come, before the next match takes its turn
	claimLife = askWait + openWait + askWait
)

// The questions that rooms ask.
const (
	// PostTickets is answered when there is news, when a later post replaces it, or after a second.
	PostTickets exchange.Method[Post, News] = "queue.post"
	// ReportAbsent fails if the match's node does not answer.
	ReportAbsent exchange.Method[Absence, struct{}] = "queue.absent"
	// ReportMiss tells a matchmaker who has spoiled one of its matches.
	ReportMiss exchange.Method[Miss, struct{}] = "queue.miss"
	// CallRoll is answered with the users who have a seat in a match. It fails if that cannot be known now.
	CallRoll exchange.Method[Offer, []string] = "queue.roll"
	// Wait is answered after a time, which passes for a paused room too. It fails once the server drains.
	Wait exchange.Method[time.Duration, struct{}] = "queue.wait"
)

// The questions between nodes.
const (
	stateTickets  exchange.Method[statement, []Progress] = "queue.state"
	claimTickets  exchange.Method[claim, []string]       = "queue.claim"  // answered with those that are not waiting; then none is granted
	settleTickets exchange.Method[settlement, []string]  = "queue.settle" // answered with those that the claim no longer held
	awaitStart    exchange.Method[string, struct{}]      = "queue.await"  // answered when that room's match has started or been called off
)

// A Ticket is players who wait together, or with Free the seats that a match offers.
type Ticket struct {
	ID        string       // unique in the cluster
	Users     []string     // with Free, those who may not have the seats
	Addresses []netip.Addr `json:",omitempty"` // of the users, as far as they are known
	Rating    float64
	Choices   []string `json:",omitempty"` // from Rules.Choose
	Waited    time.Duration
	Front     bool   `json:",omitempty"`
	Free      []int  `json:",omitempty"` // by team
	Room      string `json:",omitempty"` // that has them
}

// A Post is all the tickets that one part of a room has in one queue.
type Post struct {
	Poster  string // for a match, its room's id
	Serial  uint64 // rises, since posts may overtake each other
	Rules   Rules
	Tickets []Ticket
	Listen  bool // wait for news even with no tickets, as a match does until it starts
}

// News is what has happened since a poster's last answer. Each item comes once.
type News struct {
	Outcomes []Outcome `json:",omitempty"`
	Absent   []string  `json:",omitempty"` // tickets that will not come to the poster's match
	Progress Progress
}

// Progress describes a whole queue.
type Progress struct {
	Players int           // who are waiting
	Typical time.Duration // the wait of those who were matched lately
}

// An Outcome ends a ticket, with an offer or a failure.
type Outcome struct {
	Ticket  string
	Offer   *Offer          `json:",omitempty"`
	Failure *exchange.Error `json:",omitempty"` // written for the player
	Pause   time.Duration   `json:",omitempty"` // with a failure, after which the search goes on under a new ticket
}

// An Offer is seats in a match.
type Offer struct {
	Node, Room string
	Team       int    // from 0
	By         string // the matchmaker's node
}

// An Absence says that a ticket will not take up an offer.
type Absence struct{ Node, Room, Ticket string }

// A Miss names the players who took an offer, and did not stay for the start. With several users, it is not known which of them.
type Miss struct {
	Node      string // that made the offer
	Users     []string
	Addresses []netip.Addr
}

// A Plan is what a new match's room is told, as its host.PlanParam.
type Plan struct {
	Rules   Rules
	Choices []string
	Sizes   map[string]int // of its tickets, by id
}

// A statement is all of a desk's tickets that are for one matchmaker.
type statement struct {
	Node  string
	Pools []statedPool
}

type statedPool struct {
	Key     string
	Rules   Rules
	Tickets []statedTicket
}

type statedTicket struct {
	Ticket
	Age time.Duration // since it was posted, which leaves out a wait that it brought with it
}

type claim struct {
	ID      string
	Tickets []string
}

// A settlement ends a claim. An outcome with neither an offer nor a failure puts its ticket back.
type settlement struct {
	Claim    string // if empty, the tickets need only be waiting
	Outcomes []Outcome
}

// The failures of a ticket.
var (
	errReplaced = &exchange.Error{Code: "replaced", Message: "One of you has started another search."}
	errPenalty  = &exchange.Error{Code: "penalty", Message: "A match was missed, so this search must wait."}
	errRooms    = &exchange.Error{Code: "limit", Message: "Your network has too many rooms open, so this search must wait."}
	errSetup    = &exchange.Error{Code: "room-failed", Message: "The match could not be set up."}
	errStopping = &exchange.Error{Code: "unavailable", Message: "The server is stopping."}
)
