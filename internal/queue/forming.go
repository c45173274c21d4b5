package queue

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/umpire/umpire/internal/exchange"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/matcher"
)

const (
	// A ticket that a desk refused rests until that desk's next statement, so that it spoils no second match.
	restRefused = longestGap + round
	restBusy    = 2 * time.Second  // when no room could be opened
	restLimited = 10 * time.Second // when its address has too many rooms
	typicalOver = 20               // players, about, that the typical wait is the mean of
)

// A draft is a match whose tickets have yet to be claimed.
type draft struct {
	id     string // of its claim
	pool   *pool
	plan   Plan
	anchor *entry         // that chose the others. A new room counts against its first player's address.
	seats  *entry         // the match that it joins, or nil for a new one
	teams  map[*entry]int // with seats among them
	byNode map[string][]*entry
}

func newDraft(p *pool, line []*entry, match matcher.Match) *draft {
	anchor := line[match.Anchor]
	d := &draft{
		id: rand.Text(), pool: p, anchor: anchor, teams: map[*entry]int{}, byNode: map[string][]*entry{},
		plan: Plan{Rules: p.Rules, Choices: p.choices(anchor.Choices, match.Variant), Sizes: map[string]int{}},
	}
	if anchor.Free != nil {
		d.seats, d.teams[anchor] = anchor, 0
	}
	for team, members := range match.Teams {
		for _, i := range members {
			d.teams[line[i]], d.plan.Sizes[line[i].ID] = team, len(line[i].Users)
		}
	}
	for e := range d.teams {
		d.byNode[e.node] = append(d.byNode[e.node], e)
	}
	return d
}

// atEachNode runs f for all the draft's nodes at once, and returns the tickets that they name.
func (d *draft) atEachNode(f func(node string, entries []*entry) []string) (tickets []string) {
	var asking sync.WaitGroup
	var mu sync.Mutex
	for node, entries := range d.byNode {
		asking.Go(func() {
			named := f(node, entries)
			mu.Lock()
			defer mu.Unlock()
			tickets = append(tickets, named...)
		})
	}
	asking.Wait()
	return tickets
}

// form claims a draft's tickets, finds them a room and offers it. Wherever it stops, the tickets go back.
func (m *matchmaker) form(ctx context.Context, d *draft) {
	defer func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		d.pool.forming--
	}()
	if refused := m.claim(ctx, d); refused != nil {
		m.settle(ctx, d, func(*entry) Outcome { return Outcome{} })
		m.release(d, refused, restRefused)
		return
	}
	room, err := m.roomFor(ctx, d)
	if err != nil {
		m.warnings.Do(func() { m.Log.Warn("the queue could not open a match", "queue", d.pool.Name, "error", err) })
		m.settle(ctx, d, func(e *entry) Outcome { return withoutRoom(err, e == d.anchor) })
		m.release(d, d.tickets(), restBusy)
		return
	}
	gone := m.settle(ctx, d, func(e *entry) Outcome {
		return Outcome{Offer: &Offer{Node: room.Node, Room: room.Room, Team: d.teams[e], By: m.Exchange.Node()}}
	})
	m.release(d, d.tickets(), heardFor) // a statement from before the claim may still come
	for _, ticket := range gone {
		_, _ = ask(ctx, m.Exchange, ReportAbsent, room.Node, Absence{room.Node, room.Room, ticket}) // or the match stops waiting by itself
	}
	if d.seats == nil {
		m.tally.made(d.pool.Name)
		ctx, cancel := context.WithTimeout(ctx, enterWait)
		defer cancel()
		_, _ = awaitStart.Ask(ctx, m.Exchange, room.Node, room.Room) // only the wait matters
	}
}

func (d *draft) tickets() (ids []string) {
	for e := range d.teams {
		ids = append(ids, e.ID)
	}
	return ids
}

// claim returns the tickets that were refused, or whose desk did not answer.
func (m *matchmaker) claim(ctx context.Context, d *draft) (refused []string) {
	return d.atEachNode(func(node string, entries []*entry) []string {
		c := claim{ID: d.id}
		for _, e := range entries {
			c.Tickets = append(c.Tickets, e.ID)
		}
		refused, err := ask(ctx, m.Exchange, claimTickets, node, c)
		if err != nil {
			return c.Tickets
		}
		return refused
	})
}

func (m *matchmaker) roomFor(ctx context.Context, d *draft) (Offer, error) {
	if d.seats != nil {
		return Offer{Node: d.seats.node, Room: d.seats.Room}, nil
	}
	ctx, cancel := context.WithTimeout(ctx, openWait)
	defer cancel()
	plan, _ := json.Marshal(d.plan) // plain data, which cannot fail
	order := host.Order{To: host.Destination{Type: d.pool.Room, Params: host.Values{host.PlanParam: plan}, Private: true}}
	if len(d.anchor.Addresses) > 0 {
		order.Opener = d.anchor.Addresses[0]
	}
	booked, err := host.Book.Ask(ctx, m.Exchange, m.Exchange.Node(), order)
	if err != nil && ctx.Err() != nil {
		return Offer{}, exchange.ErrNoAnswer
	}
	return Offer{Node: booked.Node, Room: booked.ID}, err
}

// withoutRoom returns a ticket's outcome when its match's room could not be opened. Mostly it waits for another try.
func withoutRoom(err error, pays bool) Outcome {
	failure, _ := errors.AsType[*exchange.Error](err)
	switch {
	case failure == nil:
		return Outcome{}
	case failure.Code == errRooms.Code && pays: // it stands aside, so that the others meet someone else
		return Outcome{Failure: errRooms, Pause: restLimited}
	case failure.Code == "" || failure.Code == errSetup.Code: // its text may hold secrets
		return Outcome{Failure: errSetup}
	case failure.Code == errRooms.Code || FaultOf(failure.Code) != Players:
		return Outcome{}
	}
	return Outcome{Failure: failure} // the game's own, from Setup
}

// settle gives every ticket its outcome, or with an empty one puts it back. It returns those that had gone.
func (m *matchmaker) settle(ctx context.Context, d *draft, outcomeOf func(*entry) Outcome) (gone []string) {
	return d.atEachNode(func(node string, entries []*entry) []string {
		s := settlement{Claim: d.id}
		for _, e := range entries {
			outcome := outcomeOf(e)
			outcome.Ticket = e.ID
			s.Outcomes = append(s.Outcomes, outcome)
		}
		asked := time.Now()                                       // before any of the players could search again
		gone, err := ask(ctx, m.Exchange, settleTickets, node, s) // with no answer, the claim lapses
		if err == nil && s.Outcomes[0].Offer != nil {
			m.noteOffers(slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool { return slices.Contains(gone, e.ID) }), asked)
		}
		return gone
	})
}

// noteOffers takes the tickets that have certainly been given a match.
func (m *matchmaker) noteOffers(entries []*entry, at time.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, e := range entries {
		for _, user := range e.players() {
			waited, progress := at.Sub(e.since), &e.pool.progress
			m.offered[user] = at
			progress.Typical = cmp.Or(progress.Typical, waited)
			progress.Typical += (waited - progress.Typical) / typicalOver
		}
	}
}

// release lets the draft's tickets into passes again, some of them after a rest.
func (m *matchmaker) release(d *draft, resting []string, rest time.Duration) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for e := range d.teams {
		delete(m.resting, e.ID)
		for _, user := range e.players() {
			delete(m.drafted, user)
		}
	}
	for _, id := range resting {
		m.resting[id] = time.Now().Add(rest)
	}
}
