package storage

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"
)

// ErrDown is how a [Memory] fails.
var ErrDown = errors.New("the database is down")

// Memory is a Store for tests, which can be made to fail. It forgets nothing, and outlasts Close.
type Memory struct {
	mu       sync.Mutex
	down     bool
	delay    time.Duration
	unheard  int
	fence    Fence
	leases   map[Fence]*memoryLease
	saves    map[Owner]map[string]Value
	writers  map[string]int64
	boards   map[Board]map[string]Entry // by user, without ranks
	receipts map[[3]string]bool
	heirs    map[string]Heir
	bans     map[string]Ban
	rooms    map[string]StoredRoom // by key
}

type memoryLease struct {
	Claim
	until time.Time
	void  bool // its user was deleted
}

// NewMemory returns an empty store.
func NewMemory() *Memory {
	return &Memory{
		leases: map[Fence]*memoryLease{}, saves: map[Owner]map[string]Value{}, writers: map[string]int64{},
		boards: map[Board]map[string]Entry{}, receipts: map[[3]string]bool{}, heirs: map[string]Heir{}, bans: map[string]Ban{},
		rooms: map[string]StoredRoom{},
	}
}

// SetDown makes every call fail with [ErrDown], or work again.
func (m *Memory) SetDown(down bool) { m.locked(func() { m.down = down }) }

// SetDelay makes every call wait before it runs.
func (m *Memory) SetDelay(d time.Duration) { m.locked(func() { m.delay = d }) }

// LoseAnswers makes the next n calls take effect, and then fail with [ErrDown].
func (m *Memory) LoseAnswers(n int) { m.locked(func() { m.unheard = n }) }

// Put sets a save, whoever holds it and even while the store is down.
func (m *Memory) Put(owner Owner, name string, v Value) { m.locked(func() { m.put(owner, name, v) }) }

// Get returns a save, even while the store is down.
func (m *Memory) Get(owner Owner, name string) (v Value, ok bool) {
	m.locked(func() { v, ok = m.read(owner)[name] })
	return v, ok
}

// Leases counts those that have not been released or replaced.
func (m *Memory) Leases() (n int) {
	m.locked(func() { n = len(m.leases) })
	return n
}

func (m *Memory) locked(f func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	f()
}

// call runs one of Store's methods, with the faults that are set.
func (m *Memory) call(ctx context.Context, invalid error, run func() error) error {
	if invalid != nil {
		return invalid
	}
	var delay time.Duration
	m.locked(func() { delay = m.delay })
	if delay > 0 {
		select {
		case <-time.After(delay):
		case <-ctx.Done():
		}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case m.down:
		return ErrDown
	case m.unheard > 0:
		m.unheard--
		_ = run() // this is the answer that is lost
		return ErrDown
	}
	return run()
}

func (m *Memory) put(owner Owner, name string, v Value) {
	if m.saves[owner] == nil {
		m.saves[owner] = map[string]Value{}
	}
	m.saves[owner][name] = Value{v.Version, bytes.Clone(v.Data)}
}

func (m *Memory) read(owner Owner) map[string]Value {
	values := map[string]Value{}
	for name, v := range m.saves[owner] {
		values[name] = Value{v.Version, bytes.Clone(v.Data)}
	}
	return values
}

// held lists the leases that are not void and that match.
func (m *Memory) held(matches func(*memoryLease) bool) (held []Held) {
	for _, fence := range slices.Sorted(maps.Keys(m.leases)) {
		if l := m.leases[fence]; !l.void && matches(l) {
			held = append(held, NewHeld(l.Holder, fence, time.Until(l.until)))
		}
	}
	return held
}

func (m *Memory) end(leases []Held) {
	for _, l := range leases {
		delete(m.leases, l.Fence)
	}
}

func (l *memoryLease) covers(owner Owner, names ...string) bool {
	return l != nil && l.Owner == owner && slices.ContainsFunc(names, func(name string) bool { return slices.Contains(l.Names, name) })
}

// Acquire implements Store.
func (m *Memory) Acquire(ctx context.Context, c Claim) (lease Lease, err error) {
	err = m.call(ctx, c.Check(), func() error {
		inWay := m.held(func(l *memoryLease) bool { return l.covers(c.Owner, c.Names...) })
		if err := c.Against(inWay); err != nil {
			return err
		}
		m.end(inWay)
		m.fence++
		c.Names = slices.Clone(c.Names)
		m.leases[m.fence] = &memoryLease{Claim: c, until: time.Now().Add(c.TTL)}
		lease = Lease{m.fence, m.read(c.Owner)}
		maps.DeleteFunc(lease.Values, func(name string, _ Value) bool { return !slices.Contains(c.Names, name) })
		return nil
	})
	if err != nil {
		return Lease{}, err
	}
	return lease, nil
}

// Renew implements Store.
func (m *Memory) Renew(ctx context.Context, fences []Fence, ttl time.Duration) (lost []Fence, err error) {
	err = m.call(ctx, nil, func() error {
		for _, fence := range fences {
			if l := m.leases[fence]; l != nil && !l.void {
				l.until = time.Now().Add(ttl)
			} else {
				lost = append(lost, fence)
			}
		}
		return nil
	})
	return lost, err
}

// Write implements Store.
func (m *Memory) Write(ctx context.Context, b Batch) error {
	return m.call(ctx, b.Check(), func() error {
		if b.Writer != "" && b.Seq <= m.writers[b.Writer] {
			return nil
		}
		var lost []Fence
		for _, w := range b.Guarded() {
			if !m.leases[w.Fence].covers(w.Owner, w.Name) {
				lost = append(lost, w.Fence)
			}
		}
		if lost != nil {
			slices.Sort(lost)
			return &LostError{slices.Compact(lost)}
		}
		m.writers[b.Writer] = b.Seq
		for _, w := range b.Writes {
			if !m.leases[w.Fence].void {
				m.put(w.Owner, w.Name, w.Value)
			}
		}
		if b.Room != nil {
			m.writeRoom(*b.Room)
		}
		m.count(b.Scores)
		for _, fence := range b.Release {
			delete(m.leases, fence)
		}
		return nil
	})
}

// Read implements Store.
func (m *Memory) Read(ctx context.Context, owner Owner) (values map[string]Value, err error) {
	err = m.call(ctx, CheckKeys(string(owner)), func() error {
		values = m.read(owner)
		return nil
	})
	return values, err
}

func (m *Memory) user(name string) User {
	u := User{
		Progress: len(m.saves[Account(name)])+len(m.standings(name)) > 0,
		Playing:  m.leasesOf(name) != nil, Retired: m.heirs[name].Until.Equal(Forever),
	}
	for guest, heir := range m.heirs {
		if heir.User == name {
			u.Former = append(u.Former, guest)
		}
	}
	slices.Sort(u.Former)
	return u
}

func (m *Memory) leasesOf(user string) []Held {
	return m.held(func(l *memoryLease) bool { return l.Owner == Account(user) })
}

// Lookup implements Store.
func (m *Memory) Lookup(ctx context.Context, user string) (found User, err error) {
	err = m.call(ctx, CheckKeys(string(Account(user))), func() error {
		found = m.user(user)
		return nil
	})
	return found, err
}

// Adopt implements Store.
func (m *Memory) Adopt(ctx context.Context, a Adoption) (done bool, err error) {
	err = m.call(ctx, a.Check(), func() error {
		guest := m.user(a.Guest)
		if !m.user(a.Account).MayAdopt(guest) {
			return nil
		}
		if guest.HasAny() {
			inWay := append(m.leasesOf(a.Guest), m.leasesOf(a.Account)...)
			if err := a.Against(inWay); err != nil {
				return err
			}
			m.end(inWay)
			m.saves[Account(a.Account)] = m.saves[Account(a.Guest)]
			delete(m.saves, Account(a.Guest))
			m.moveScores(a.Guest, a.Account)
		}
		m.heirs[a.Guest], done = Heir{a.Account, Forever}, true
		return nil
	})
	return done && err == nil, err
}

// Export implements Store.
func (m *Memory) Export(ctx context.Context, user string) (export Export, err error) {
	err = m.call(ctx, CheckKeys(string(Account(user))), func() error {
		export = Export{User: user, Former: m.user(user).Former, Saves: m.read(Account(user)), Scores: m.standings(user)}
		if ban, ok := m.bans[BanSubject(user)]; ok && !ban.Over(time.Now()) {
			export.Ban = &ban
		}
		return nil
	})
	return export, err
}

// Delete implements Store.
func (m *Memory) Delete(ctx context.Context, user string) error {
	return m.call(ctx, CheckKeys(string(Account(user))), func() error {
		playing := false
		for _, l := range m.leases {
			if l.Owner == Account(user) {
				l.void, playing = true, true
			}
		}
		for guest, heir := range m.heirs {
			if heir.User == user {
				m.heirs[guest] = Heir{Until: heir.Until}
			}
		}
		if none := NoHeir(playing); none.Until.After(m.heirs[user].Until) {
			m.heirs[user] = none
		}
		maps.DeleteFunc(m.receipts, func(r [3]string, _ bool) bool { return r[0] == user })
		delete(m.saves, Account(user))
		for _, entries := range m.boards {
			delete(entries, user)
		}
		return nil
	})
}

// PutBans implements Store.
func (m *Memory) PutBans(ctx context.Context, bans []Ban) error {
	return m.call(ctx, CheckBans(bans), func() error {
		for _, ban := range bans {
			ban.Reason, ban.Guest = Text(ban.Reason), Text(ban.Guest)
			ban.Made, ban.Until = ban.Made.Truncate(time.Microsecond).UTC(), ban.Until.Truncate(time.Microsecond).UTC()
			if last, ok := m.bans[ban.Subject]; !ok || ban.Made.After(last.Made) {
				m.bans[ban.Subject] = ban
			}
		}
		return nil
	})
}

// Bans implements Store.
func (m *Memory) Bans(ctx context.Context) (bans []Ban, err error) {
	err = m.call(ctx, nil, func() error {
		bans = slices.Collect(maps.Values(m.bans))
		return nil
	})
	return bans, err
}

// Close implements Store.
func (m *Memory) Close() error { return nil }
