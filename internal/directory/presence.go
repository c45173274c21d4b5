package directory

import (
	"context"
	"slices"
	"sync"
	"time"
)

const (
	// usersPerCall bounds the users in one question to a shared directory.
	usersPerCall = 500
	// refillTime is how long a directory that lost its data takes to hear from every server again.
	refillTime = heartbeat + heartbeat/2
)

// Attend tells the other servers that a user is on this one, until leave. A user may attend many times over.
// Neither call waits for a network.
func (m *Member) Attend(user string) (leave func()) {
	if !m.Clustered() {
		return func() {}
	}
	m.publisher.count(user, 1)
	return sync.OnceFunc(func() { m.publisher.count(user, -1) })
}

// Elsewhere returns the other servers that each user is on, and whether the shared directory could say.
//
// It publishes before it reads. So of two servers that each call Attend and then
// Elsewhere for one user, at least one learns of the other.
func (m *Member) Elsewhere(ctx context.Context, users ...string) (nodes map[string][]string, known bool) {
	if !m.Clustered() {
		return nil, true
	}
	if m.CutOff() || !m.publisher.flush(ctx) {
		return nil, false
	}
	nodes, own := map[string][]string{}, m.Node().ID
	for some := range slices.Chunk(users, usersPerCall) {
		ctx, cancel := context.WithTimeout(ctx, timeout)
		found, err := m.shared.Presence(ctx, some)
		cancel()
		if err != nil {
			return nil, false
		}
		for user, ids := range found {
			if others := slices.DeleteFunc(ids, func(id string) bool { return id == own }); len(others) > 0 {
				nodes[user] = others
			}
		}
	}
	return nodes, true
}

// Lapses counts the times that this server was out of touch, so that others may have missed its users.
func (m *Member) Lapses() uint64 {
	if !m.Clustered() {
		return 0
	}
	return m.publisher.lapses.Load()
}

// presence is the users on one server. The zero value has none.
type presence struct {
	counts  map[string]int  // of unfinished calls of Attend
	changed map[string]bool // since the last update, as in Update.Users
}

// collect takes what has changed, or with full everyone.
func (p *presence) collect(full bool) map[string]bool {
	users := p.changed
	p.changed = nil
	if full {
		users = map[string]bool{}
		for user := range p.counts {
			users[user] = true
		}
	}
	return users
}

func (p *publisher) count(user string, change int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	u := &p.users
	if u.counts == nil {
		u.counts = map[string]int{}
	}
	if u.changed == nil {
		u.changed = map[string]bool{}
	}
	u.counts[user] += change
	u.changed[user] = u.counts[user] > 0
	if u.counts[user] == 0 {
		delete(u.counts, user)
	}
	p.wake()
}

// beginUpdate returns what tells those who called flush before now that their update has been tried.
func (p *publisher) beginUpdate() (tried func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	waiting := p.next
	p.next = nil
	return func() {
		if waiting != nil {
			close(waiting)
		}
	}
}

// flush waits until the directory has all that this server has said, and has had time to refill. It reports whether it has.
func (p *publisher) flush(ctx context.Context) bool {
	p.mu.Lock()
	if p.next == nil {
		p.next = make(chan struct{})
	}
	tried := p.next
	p.wake()
	p.mu.Unlock()
	select {
	case <-tried:
	case <-ctx.Done():
		return false
	}
	if p.down.Load() {
		return false
	}
	p.mu.Lock()
	refilled := p.failed.Add(refillTime)
	p.mu.Unlock()
	select {
	case <-time.After(time.Until(refilled)):
		return true
	case <-ctx.Done():
		return false
	}
}

func (n *leased) updateUsers(u Update) {
	if u.Full {
		n.users = map[string]bool{}
	}
	for user, here := range u.Users {
		if here {
			n.users[user] = true
		} else {
			delete(n.users, user)
		}
	}
}

// Presence implements [Directory].
func (m *Memory) Presence(_ context.Context, users []string) (map[string][]string, error) {
	m.lock()
	defer m.mu.Unlock()
	nodes := map[string][]string{}
	for id, n := range m.nodes {
		for _, user := range users {
			if n.users[user] {
				nodes[user] = append(nodes[user], id)
			}
		}
	}
	return nodes, nil
}
