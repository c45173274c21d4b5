package directory

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"
)

// Memory is a Directory for the servers of one process. Its zero value is empty.
type Memory struct {
	Hub

	mu    sync.Mutex
	nodes map[string]*leased
	bans  map[string]Ban
	swept int // how many bans the last sweep left
}

type leased struct {
	Node
	since time.Time
	until time.Time
	rooms map[string]*entry
	users map[string]bool
}

type entry struct {
	Room
	planned bool
	named   bool // it is the room that has its Name
	holds   map[string]hold
}

type hold struct {
	spectator bool
	until     time.Time
}

// lock takes the mutex and forgets the nodes whose leases have ended.
func (m *Memory) lock() (now time.Time) {
	m.mu.Lock()
	if m.nodes == nil {
		m.nodes, m.bans = map[string]*leased{}, map[string]Ban{}
	}
	now = time.Now()
	maps.DeleteFunc(m.nodes, func(_ string, n *leased) bool { return !n.until.After(now) })
	return now
}

// Publish implements [Directory].
func (m *Memory) Publish(_ context.Context, u Update) error {
	now := m.lock()
	defer m.mu.Unlock()
	n := m.nodes[u.Node.ID]
	if n == nil {
		if !u.Full {
			return ErrUnknownNode
		}
		n = &leased{since: now, rooms: map[string]*entry{}}
		m.nodes[u.Node.ID] = n
	}
	n.Node, n.until = u.Node.clone(), now.Add(u.Lease)

	n.updateUsers(u)
	before := n.rooms
	if u.Full {
		n.rooms = maps.Clone(before)
		maps.DeleteFunc(n.rooms, func(_ string, e *entry) bool { return !e.planned })
	}
	for _, room := range u.Rooms {
		e := before[room.ID]
		if e == nil && !m.takeID(room.ID, n) {
			continue
		}
		if e == nil {
			e = &entry{holds: map[string]hold{}}
		}
		e.Room, e.planned = room.clone(), false
		n.rooms[room.ID] = e
	}
	for _, id := range u.Closed {
		delete(n.rooms, id)
	}
	for _, h := range u.Settled {
		if e := n.rooms[h.Room]; e != nil {
			delete(e.holds, h.ID)
		}
	}
	for _, ban := range u.Bans {
		m.ban(ban, now)
	}
	return m.grantNames(n, u.Rooms, now)
}

// takeID takes a room from the node that had it before it was put away. A node that is draining takes none.
func (m *Memory) takeID(id string, to *leased) bool {
	for _, n := range m.nodes {
		if n != to && n.rooms[id] != nil && !to.Ready {
			return false
		}
		delete(n.rooms, id)
	}
	return true
}

// Withdraw implements [Directory].
func (m *Memory) Withdraw(_ context.Context, node string) error {
	m.lock()
	defer m.mu.Unlock()
	delete(m.nodes, node)
	return nil
}

// Reserve implements [Directory].
func (m *Memory) Reserve(_ context.Context, r Request) (Placement, error) {
	now := m.lock()
	defer m.mu.Unlock()
	if r.Room.Name != "" {
		if e := m.named(r.Room, now); e != nil {
			return m.placement(e), nil
		}
		if !m.settled(r.Settled, now) {
			return Placement{}, ErrUnsettled
		}
		r.Create = true
	}
	var (
		best           *entry
		idlest         *leased
		fullest, least int
	)
	for _, n := range m.nodes {
		load := 0
		for id, e := range n.rooms {
			room := e.withHolds(now)
			if _, repeated := e.holds[r.Hold]; repeated {
				return m.placement(e), nil
			}
			if e.planned && len(e.holds) == 0 {
				delete(n.rooms, id)
				continue
			}
			load += 1 + room.Players + room.Spectators
			fuller := best == nil || room.Players > fullest || room.Players == fullest && id < best.ID
			if n.Ready && fuller && r.Admits(room) {
				best, fullest = e, room.Players
			}
		}
		build, runs := n.Types[r.Room.Type]
		able := n.Ready && runs && build == r.Room.Build && len(n.rooms) < n.MaxRooms
		if able && (idlest == nil || load < least) {
			idlest, least = n, load
		}
	}
	switch {
	case best != nil:
	case r.Spectator && !r.Create:
		return Placement{}, ErrNotFound
	case idlest == nil:
		return Placement{}, ErrNoCapacity
	default:
		best = &entry{Room: r.Room.clone(), planned: true, named: r.Room.Name != "", holds: map[string]hold{}}
		best.Node = idlest.ID
		idlest.rooms[best.ID] = best
	}
	best.holds[r.Hold] = hold{r.Spectator, now.Add(r.HoldFor)}
	return m.placement(best), nil
}

// withHolds forgets the holds that have lapsed, and returns the room with the others seated.
func (e *entry) withHolds(now time.Time) Room {
	room := e.Room
	for id, h := range e.holds {
		switch {
		case !h.until.After(now):
			delete(e.holds, id)
		case h.spectator:
			room.Spectators++
		default:
			room.Players++
		}
	}
	return room
}

func (m *Memory) placement(e *entry) Placement {
	return Placement{Node: m.nodes[e.Node].clone(), Room: e.clone(), Planned: e.planned}
}

// Locate implements [Directory].
func (m *Memory) Locate(_ context.Context, id, invite string) (Placement, error) {
	m.lock()
	defer m.mu.Unlock()
	for e := range m.published {
		if e.ID == id || id == "" && invite != "" && e.Invite == invite {
			return m.placement(e), nil
		}
	}
	return Placement{}, ErrNotFound
}

// Rooms implements [Directory].
func (m *Memory) Rooms(_ context.Context, roomType string) ([]Room, error) {
	m.lock()
	defer m.mu.Unlock()
	var rooms []Room
	for e := range m.published {
		if e.Type == roomType {
			rooms = append(rooms, e.clone())
		}
	}
	return rooms, nil
}

// Fullest implements [Directory].
func (m *Memory) Fullest(_ context.Context, roomType, build string, most int) ([]Room, error) {
	now := m.lock()
	defer m.mu.Unlock()
	var rooms []Room
	taken := map[string]int{}
	for e := range m.published {
		if e.Type == roomType && e.Build == build && !e.Private {
			rooms, taken[e.ID] = append(rooms, e.clone()), e.withHolds(now).Players
		}
	}
	slices.SortFunc(rooms, func(a, b Room) int { return taken[b.ID] - taken[a.ID] })
	return rooms[:min(len(rooms), most)], nil
}

func (m *Memory) published(yield func(*entry) bool) {
	for _, n := range m.nodes {
		for _, e := range n.rooms {
			if !e.planned && !yield(e) {
				return
			}
		}
	}
}

// Nodes implements [Directory].
func (m *Memory) Nodes(context.Context) ([]Node, error) {
	m.lock()
	defer m.mu.Unlock()
	var nodes []Node
	for _, n := range m.nodes {
		nodes = append(nodes, n.clone())
	}
	return nodes, nil
}

// Bans implements [Directory].
func (m *Memory) Bans(_ context.Context, subjects []string) ([]Ban, error) {
	now := m.lock()
	defer m.mu.Unlock()
	var found []Ban
	for _, subject := range subjects {
		if ban, ok := m.bans[subject]; ok && !ban.forgotten(now) {
			found = append(found, ban)
		}
	}
	return found, nil
}

// AllBans implements [Directory].
func (m *Memory) AllBans(context.Context) ([]Ban, error) { return m.allBans(), nil }

// record keeps a ban without an update, and reports whether it is newer than the one that was kept.
func (m *Memory) record(ban Ban) (news bool) {
	now := m.lock()
	defer m.mu.Unlock()
	return m.ban(ban, now)
}

func (m *Memory) allBans() []Ban {
	now := m.lock()
	defer m.mu.Unlock()
	m.sweepBans(now)
	return slices.Collect(maps.Values(m.bans))
}

func (m *Memory) ban(ban Ban, now time.Time) (news bool) {
	kept, known := m.bans[ban.Subject]
	if known && kept.Made > ban.Made {
		return false
	}
	m.bans[ban.Subject] = ban
	if len(m.bans) > 2*m.swept {
		m.sweepBans(now)
	}
	return !known || ban.Made > kept.Made
}

func (m *Memory) sweepBans(now time.Time) {
	maps.DeleteFunc(m.bans, func(_ string, b Ban) bool { return b.forgotten(now) })
	m.swept = len(m.bans)
}

func (n Node) clone() Node {
	n.Key, n.Types = slices.Clone(n.Key), maps.Clone(n.Types)
	return n
}

func (r Room) clone() Room {
	r.Metadata, r.Listed = maps.Clone(r.Metadata), slices.Clone(r.Listed)
	return r
}
