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
	restBusy    = 2 * time.Second // when no room could be opened
	typicalOver = 20              // players, about, that the typical wait is the mean of
)

// A draft is a match whose tickets have yet to be claimed.
type draft struct {
	id     string // of its claim
	pool   *pool
	plan   Plan
	seats  *entry         // the match that it joins, or nil for a new one
	teams  map[*entry]int // with seats among them
	byNode map[string][]*entry
}

func newDraft(p *pool, line []*entry, match matcher.Match) *draft {
	anchor := line[match.Anchor]
	d := &draft{
		id: rand.Text(), pool: p, teams: map[*entry]int{}, byNode: map[string][]*entry{},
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
		m.settle(ctx, d, nil, nil)
		m.release(d, refused, restRefused)
		return
	}
	room, err := m.roomFor(ctx, d)
	if err != nil {
		m.warnings.Do(func() { m.Log.Warn("the queue could not open a match", "queue", d.pool.Name, "error", err) })
		m.settle(ctx, d, nil, failureOf(err))
		m.release(d, d.tickets(), restBusy)
		return
	}
	gone := m.settle(ctx, d, &room, nil)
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
	to := host.Destination{Type: d.pool.Room, Params: host.Values{PlanParam: plan}, Private: true}
	booked, err := host.Book.Ask(ctx, m.Exchange, m.Exchange.Node(), host.Order{To: to})
	if err != nil && ctx.Err() != nil {
		return Offer{}, exchange.ErrNoAnswer
	}
	return Offer{Node: booked.Node, Room: booked.ID}, err
}

// failureOf returns what players are told of a room that could not be opened, or nil if they should wait for another try.
func failureOf(err error) *exchange.Error {
	failure, _ := errors.AsType[*exchange.Error](err)
	switch {
	case failure == nil || slices.Contains([]string{"unavailable", "limit", "timeout", "not-found", exchange.ErrNoAnswer.Code}, failure.Code):
		return nil
	case failure.Code == "": // its text may hold secrets
		return &exchange.Error{Code: "room-failed", Message: "The match could not be set up."}
	}
	return failure
}

// settle gives every ticket an offer of the room, or the failure, or with neither puts it back. It returns those that had gone.
func (m *matchmaker) settle(ctx context.Context, d *draft, room *Offer, failure *exchange.Error) (gone []string) {
	return d.atEachNode(func(node string, entries []*entry) []string {
		s := settlement{Claim: d.id}
		for _, e := range entries {
			outcome := Outcome{Ticket: e.ID, Failure: failure}
			if room != nil {
				outcome.Offer = &Offer{room.Node, room.Room, d.teams[e]}
			}
			s.Outcomes = append(s.Outcomes, outcome)
		}
		asked := time.Now()                                       // before any of the players could search again
		gone, err := ask(ctx, m.Exchange, settleTickets, node, s) // with no answer, the claim lapses
		if err == nil && room != nil {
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
