package queue

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/umpire/umpire/internal/matcher"
)

const (
	// formingPerNode bounds a pool's matches that are being claimed, opened and entered at once, so that
	// a rush of players is moved no faster than the servers can seat them.
	formingPerNode = 32
	poolLife       = 10 * time.Minute // with no tickets, for the sake of its typical wait
)

// A matchmaker runs passes over the tickets that desks state to it. All that it knows is hearsay until a claim is granted.
type matchmaker struct {
	Config
	tally    *tally
	woken    signal
	tasks    sync.WaitGroup
	warnings rate.Sometimes

	mu      sync.Mutex
	books   map[string][]*entry // each node's last statement
	heard   map[string]time.Time
	pools   map[string]*pool
	resting map[string]time.Time // tickets that passes leave out, and until when
	drafted map[string]bool      // accounts whose match is being formed
	offered map[string]time.Time // accounts that were given a match lately, and when
	doubled map[string]time.Time // tickets with an account that is in a later one too, and since when

	penalties penalties
}

// A pool is the tickets that have one set of rules and one build.
type pool struct {
	translator
	heard    time.Time
	progress Progress
	forming  int
}

// An entry is a ticket as it was stated. It never changes.
type entry struct {
	*Ticket
	node          string
	pool          *pool
	since, posted time.Time
}

// players returns the users who wait with the ticket.
func (e *entry) players() []string {
	if e.Free != nil {
		return nil
	}
	return e.Users
}

func (m *matchmaker) hear(_ context.Context, s statement) (progress []Progress, _ error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	now := time.Now()
	var book []*entry
	for _, stated := range s.Pools {
		p := m.pools[stated.Key]
		if p == nil {
			p = &pool{translator: newTranslator(stated.Rules)}
			m.pools[stated.Key] = p
		}
		p.heard = now
		for i := range stated.Tickets {
			t := &stated.Tickets[i]
			book = append(book, &entry{&t.Ticket, s.Node, p, now.Add(-t.Waited), now.Add(-t.Age)})
		}
		progress = append(progress, p.progress)
	}
	m.books[s.Node], m.heard[s.Node] = book, now
	m.woken.raise()
	return progress, nil
}

func (m *matchmaker) noteMiss(miss Miss) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.penalties.add(miss.Users, miss.Addresses, time.Now())
}

// pass starts the matches that can be made now. It returns the time until the next, or 0 if no desk has anything to say.
func (m *matchmaker) pass(ctx context.Context) time.Duration {
	m.mu.Lock()
	defer m.mu.Unlock()
	now := time.Now()
	m.forget(now)
	if len(m.books) == 0 {
		return 0
	}
	drafts, tickets := m.draft(ctx, now)
	if tickets > 0 {
		took := time.Since(now)
		m.tally.passed(took)
		m.Log.Debug("the queue ran a pass", "tickets", tickets, "matches", len(drafts), "took", took)
	}
	for _, d := range drafts {
		m.tasks.Go(func() { m.form(ctx, d) })
	}
	return round
}

// draft returns every pool's matches, and how many tickets it chose among.
func (m *matchmaker) draft(ctx context.Context, now time.Time) (drafts []*draft, tickets int) {
	lines := m.lines(ctx, now)
	for _, p := range m.pools {
		p.progress.Players = 0
		if line := lines[p]; line != nil {
			tickets += len(line)
			drafts = append(drafts, m.match(p, line, now)...)
		}
	}
	return drafts, tickets
}

func (m *matchmaker) forget(now time.Time) {
	for node, heard := range m.heard {
		if now.Sub(heard) > heardFor {
			delete(m.books, node)
			delete(m.heard, node)
		}
	}
	maps.DeleteFunc(m.resting, func(_ string, until time.Time) bool { return now.After(until) })
	maps.DeleteFunc(m.offered, func(_ string, at time.Time) bool { return now.Sub(at) > claimLife })
	m.penalties.forget(now)
	maps.DeleteFunc(m.pools, func(_ string, p *pool) bool { return now.Sub(p.heard) > poolLife })
}

// lines returns each pool's tickets, and ends those with an account that has since posted another, or been given a match.
// It sends back those that have a penalty to wait out.
func (m *matchmaker) lines(ctx context.Context, now time.Time) map[*pool][]*entry {
	var all []*entry
	for _, book := range m.books {
		for _, e := range book {
			_, resting := m.resting[e.ID]
			if !resting && !slices.ContainsFunc(e.players(), func(user string) bool { return m.drafted[user] }) {
				all = append(all, e)
			}
		}
	}
	doubled, since := doubledIn(all), m.doubled
	m.doubled = map[string]time.Time{}
	lines, ended := map[*pool][]*entry{}, map[string][]Outcome{}
	for _, e := range all {
		if doubled[e] {
			m.doubled[e.ID] = cmp.Or(since[e.ID], now)
		}
		// The other ticket may be from a statement that is out of date, until it has outlasted one.
		outlasted := doubled[e] && now.Sub(m.doubled[e.ID]) > heardFor
		outcome := Outcome{Ticket: e.ID}
		switch pause := m.penalties.left(e.players(), e.Addresses, now); {
		case outlasted || slices.ContainsFunc(e.players(), func(user string) bool { return e.posted.Before(m.offered[user]) }):
			outcome.Failure = errReplaced
		case doubled[e]:
		case pause > 0:
			outcome.Failure, outcome.Pause = errPenalty, pause
		default:
			lines[e.pool] = append(lines[e.pool], e)
		}
		if outcome.Failure != nil {
			m.resting[e.ID] = now.Add(heardFor)
			ended[e.node] = append(ended[e.node], outcome)
		}
	}
	for node, outcomes := range ended {
		m.tasks.Go(func() { _, _ = ask(ctx, m.Exchange, settleTickets, node, settlement{Outcomes: outcomes}) }) // or a later pass does
	}
	return lines
}

// doubledIn finds the tickets that have an account which has since posted another.
func doubledIn(all []*entry) map[*entry]bool {
	newest, doubled := make(map[string]*entry, len(all)), map[*entry]bool{}
	for _, e := range all {
		for _, user := range e.players() {
			switch other := newest[user]; {
			case other == nil:
				newest[user] = e
			case cmp.Or(e.posted.Compare(other.posted), cmp.Compare(e.ID, other.ID)) > 0:
				newest[user], doubled[other] = e, true
			default:
				doubled[e] = true
			}
		}
	}
	return doubled
}

// match runs the matcher over one pool, and sets aside the tickets that it chose.
func (m *matchmaker) match(p *pool, line []*entry, now time.Time) (drafts []*draft) {
	slices.SortFunc(line, func(a, b *entry) int {
		switch {
		case a.Front && !b.Front:
			return -1
		case b.Front && !a.Front:
			return 1
		case a.since.Equal(b.since):
			return cmp.Compare(a.ID, b.ID)
		}
		return a.since.Compare(b.since)
	})
	tickets := make([]matcher.Ticket, len(line))
	for i, e := range line {
		tickets[i] = p.translate(e.Ticket, now.Sub(e.since))
		p.progress.Players += tickets[i].Size
		if e.Free != nil {
			tickets[i].Refuses = func(other int) bool {
				return slices.ContainsFunc(line[other].Users, func(user string) bool { return slices.Contains(e.Users, user) })
			}
		}
	}
	for _, match := range matcher.Pass(matcher.Shape{Teams: p.Teams, TeamSize: p.TeamSize}, tickets, formingPerNode*len(m.books)-p.forming) {
		d := newDraft(p, line, match)
		for e := range d.teams {
			m.resting[e.ID] = now.Add(2 * claimLife) // form ends this sooner
			for _, user := range e.players() {
				m.drafted[user] = true
			}
		}
		drafts = append(drafts, d)
	}
	p.forming += len(drafts)
	return drafts
}
