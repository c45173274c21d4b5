package queue

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/umpire/umpire/internal/exchange"
)

// A desk holds the tickets of one node's rooms, and grants each to one claim at a time.
type desk struct {
	builds map[string]string // of this node's room types
	tally  *tally
	woken  signal

	mu       sync.Mutex
	posters  map[string]*poster
	tickets  map[string]*held
	progress map[string]Progress // by pool
}

// A poster is one part of a room, as it last posted.
type poster struct {
	serial  uint64
	heard   time.Time
	pool    string
	rules   Rules
	tickets []*held
	news    News
	parked  chan struct{} // closed to answer the post that is waiting; nil if none is
	started chan struct{} // closed by its first post without Listen
	start   func()
}

type held struct {
	Ticket
	poster        *poster
	since, posted time.Time
	claim         string
	claimEnds     time.Time
	over          bool // it has had its outcome
}

func (t *held) waiting(now time.Time) bool {
	return t != nil && !t.over && !now.Before(t.claimEnds) && now.Sub(t.poster.heard) < heardFor
}

func (p *poster) answer() {
	if p.parked != nil {
		close(p.parked)
		p.parked = nil
	}
}

func (d *desk) poster(id string) *poster {
	if d.posters[id] == nil {
		started := make(chan struct{})
		d.posters[id] = &poster{heard: time.Now(), started: started, start: sync.OnceFunc(func() { close(started) })}
		d.woken.raise()
	}
	return d.posters[id]
}

func (d *desk) post(ctx context.Context, post Post) (News, error) {
	build, known := d.builds[post.Rules.Room]
	if !known {
		return News{}, fmt.Errorf("its Room is %q, and the server has no such room type", post.Rules.Room)
	}
	if !post.Rules.fit(post.Tickets) { // they would stop the matchmaker, which has every other room's too
		return News{}, errors.New("a ticket does not fit its rules")
	}
	rules, _ := json.Marshal(post.Rules) // it came as JSON

	d.mu.Lock()
	defer d.mu.Unlock()
	p := d.poster(post.Poster)
	if post.Serial > p.serial {
		p.serial, p.heard, p.pool, p.rules = post.Serial, time.Now(), build+string(rules), post.Rules
		d.replace(p, post.Tickets)
		p.answer()
		if !post.Listen {
			p.start()
		}
		if len(p.news.Outcomes)+len(p.news.Absent) == 0 && (post.Listen || len(post.Tickets) > 0) {
			d.park(ctx, p)
		}
	}
	news := p.news
	news.Progress, p.news = d.progress[p.pool], News{}
	return news, nil
}

// park lets go of the lock until the poster has news.
func (d *desk) park(ctx context.Context, p *poster) {
	parked := make(chan struct{})
	p.parked = parked
	d.mu.Unlock()
	defer d.mu.Lock()
	select {
	case <-parked:
	case <-time.After(postWait):
	case <-ctx.Done():
	}
}

// replace makes a list the poster's tickets. One that it already had keeps its state.
func (d *desk) replace(p *poster, tickets []Ticket) {
	now, kept := time.Now(), make([]*held, len(tickets))
	for i, t := range tickets {
		kept[i] = cmp.Or(d.tickets[t.ID], &held{poster: p, since: now.Add(-t.Waited), posted: now})
		kept[i].Ticket = t
	}
	for _, t := range p.tickets {
		delete(d.tickets, t.ID)
	}
	for _, t := range kept {
		d.tickets[t.ID] = t
	}
	p.tickets = kept
}

func (d *desk) claim(_ context.Context, c claim) (refused []string, _ error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	now := time.Now()
	for _, id := range c.Tickets {
		if !d.tickets[id].waiting(now) {
			refused = append(refused, id)
		}
	}
	if refused == nil {
		for _, id := range c.Tickets {
			d.tickets[id].claim, d.tickets[id].claimEnds = c.ID, now.Add(claimLife)
		}
	}
	return refused, nil
}

func (d *desk) settle(_ context.Context, s settlement) (refused []string, _ error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	now := time.Now()
	for _, outcome := range s.Outcomes {
		t := d.tickets[outcome.Ticket]
		entitled := t.waiting(now)
		if s.Claim != "" {
			entitled = t != nil && t.claim == s.Claim && now.Before(t.claimEnds)
		}
		if !entitled {
			refused = append(refused, outcome.Ticket)
			continue
		}
		t.claim, t.claimEnds = "", time.Time{}
		if outcome.Offer == nil && outcome.Failure == nil {
			continue
		}
		if outcome.Offer != nil && t.Free == nil {
			d.tally.offered(t.poster.rules.Name, len(t.Users), now.Sub(t.since))
		}
		t.over = true
		t.poster.news.Outcomes = append(t.poster.news.Outcomes, outcome)
		t.poster.answer()
	}
	return refused, nil
}

// fail ends those of the tickets that are still waiting.
func (d *desk) fail(ctx context.Context, tickets []statedTicket, why *exchange.Error) {
	var s settlement
	for _, t := range tickets {
		s.Outcomes = append(s.Outcomes, Outcome{Ticket: t.ID, Failure: why})
	}
	_, _ = d.settle(ctx, s) // it cannot fail
}

func (d *desk) noteAbsence(a Absence) {
	d.mu.Lock()
	defer d.mu.Unlock()
	p := d.poster(a.Room)
	p.news.Absent = append(p.news.Absent, a.Ticket)
	p.answer()
}

func (d *desk) awaitStart(ctx context.Context, room string) (struct{}, error) {
	d.mu.Lock()
	started := d.poster(room).started
	d.mu.Unlock()
	select {
	case <-started:
	case <-ctx.Done():
	}
	return struct{}{}, nil
}

// waiting returns the tickets that could be claimed, by pool.
func (d *desk) waiting() []statedPool {
	d.mu.Lock()
	defer d.mu.Unlock()
	now, pools := time.Now(), map[string]statedPool{}
	for _, t := range d.tickets {
		if t.waiting(now) {
			stated := statedTicket{t.Ticket, now.Sub(t.posted)}
			stated.Waited = now.Sub(t.since)
			pools[t.poster.pool] = statedPool{t.poster.pool, t.poster.rules, append(pools[t.poster.pool].Tickets, stated)}
		}
	}
	return slices.Collect(maps.Values(pools))
}

// sweep forgets the rooms that have stopped posting, and reports whether any is left.
func (d *desk) sweep() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	for id, p := range d.posters {
		if time.Since(p.heard) > 2*heardFor {
			d.replace(p, nil)
			delete(d.posters, id)
		}
	}
	if len(d.posters) == 0 {
		clear(d.progress)
	}
	return len(d.posters) > 0
}

func (d *desk) noteProgress(pools []statedPool, progress []Progress) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for i := range min(len(pools), len(progress)) {
		d.progress[pools[i].Key] = progress[i]
	}
}
