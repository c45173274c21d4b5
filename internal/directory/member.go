package directory

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/umpire/umpire/internal/exchange"
)

const (
	ownLease = 365 * 24 * time.Hour // a process need not doubt that it is alive
	timeout  = time.Second          // for each call of a shared directory
)

// ErrOutOfReach says that only the shared directory could answer, and it did not.
var ErrOutOfReach = errors.New("directory: out of reach")

// A Member is one server's side of the directory. It keeps a directory of its
// own, which holds this server alone, and answers from that whenever there is no
// shared one or it is out of reach. It is safe for concurrent use.
type Member struct {
	own       Memory
	shared    Directory  // nil on a lone server
	publisher *publisher // likewise
	relay     *Relay
	exchange  *exchange.Exchange

	mu    sync.Mutex // keeps updates in order
	node  Node
	onBan func(Ban)
}

// NewMember returns a member that has not yet told the shared directory, which may be nil, of itself.
func NewMember(node Node, shared Directory, log *slog.Logger) *Member {
	m := &Member{node: node, shared: shared, relay: NewRelay(node.ID, shared, log), exchange: exchange.New(node.ID, shared)}
	if shared != nil {
		m.publisher = newPublisher(shared, m.own.allBans, log)
	}
	m.update(Update{Full: true})
	return m
}

// Start joins the shared directory. OnBan gets each ban that is news to this
// server, wherever it was made, and must not block. Stop publishes what still
// waits, and leaves the directory.
func (m *Member) Start(onBan func(Ban)) (stop func()) {
	m.onBan = onBan
	if m.shared == nil {
		return func() {}
	}
	ctx, cancel := context.WithCancel(context.Background())
	unsubscribe := m.relay.subscribeToOthers(banTopic, m.hearBan)
	stopAnswering := m.exchange.Start()
	m.publisher.publish()
	var tasks sync.WaitGroup
	tasks.Go(func() { m.publisher.run(ctx) })
	tasks.Go(func() { m.relay.run(ctx) })
	tasks.Go(func() { m.refreshBans(ctx) })
	if auditor, ok := m.shared.(Auditor); ok {
		tasks.Go(func() { auditor.Audit(ctx, m.publisher.log) })
	}
	return sync.OnceFunc(func() {
		stopAnswering()
		cancel()
		tasks.Wait()
		unsubscribe()
	})
}

// Node returns this server. The caller must not change its key or types.
func (m *Member) Node() Node {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.node
}

// Relay returns what carries the game's topics.
func (m *Member) Relay() *Relay { return m.relay }

// Exchange returns what carries questions to this server and to the others.
func (m *Member) Exchange() *exchange.Exchange { return m.exchange }

// Clustered reports whether there is a shared directory.
func (m *Member) Clustered() bool { return m.shared != nil }

// CutOff reports whether there is a shared directory, and the last update did not reach it.
func (m *Member) CutOff() bool { return m.shared != nil && m.publisher.down.Load() }

// Put publishes a room, with the holds that it has counted or refused since the
// last time. It keeps the room's map and slice, and never waits for a network.
func (m *Member) Put(room Room, settled []string) {
	u := Update{Rooms: []Room{room}}
	for _, hold := range settled {
		u.Settled = append(u.Settled, Hold{Room: room.ID, ID: hold})
	}
	m.update(u)
}

// Remove says that a room has closed, or will not be opened.
func (m *Member) Remove(room string) { m.update(Update{Closed: []string{room}}) }

// Drain says that this server takes no new players.
func (m *Member) Drain() {
	m.mu.Lock()
	m.node.Ready = false
	m.mu.Unlock()
	m.update(Update{})
}

func (m *Member) update(u Update) {
	m.mu.Lock()
	defer m.mu.Unlock()
	u.Node, u.Lease = m.node, ownLease
	_ = m.own.Publish(context.Background(), u) // it knows the node, so it cannot fail
	if m.publisher != nil {
		m.publisher.add(u)
	}
}

// Reserve holds a seat on any server, or with nearby on this one if it has space.
func (m *Member) Reserve(ctx context.Context, r Request, nearby bool) (Placement, error) {
	if nearby {
		if to, err := m.own.Reserve(ctx, r); err == nil {
			return to, nil
		}
	}
	return ask(ctx, m, func(ctx context.Context, d Directory) (Placement, error) { return d.Reserve(ctx, r) })
}

// Fullest lists a type's fullest public rooms.
func (m *Member) Fullest(ctx context.Context, roomType, build string, most int) []Room {
	rooms, _ := ask(ctx, m, func(ctx context.Context, d Directory) ([]Room, error) { // the fallback cannot fail
		return d.Fullest(ctx, roomType, build, most)
	})
	return rooms
}

// ask puts a question to the shared directory, or, if there is none or it has no answer, to the member's own.
func ask[T any](ctx context.Context, m *Member, question func(context.Context, Directory) (T, error)) (T, error) {
	if m.Clustered() && !m.CutOff() {
		ctx, cancel := context.WithTimeout(ctx, timeout)
		defer cancel()
		answer, err := question(ctx, m.shared)
		if err == nil || errors.Is(err, ErrNotFound) {
			return answer, err
		}
	}
	return question(ctx, &m.own)
}

// Locate finds another server's room. It fails with ErrNotFound or ErrOutOfReach.
func (m *Member) Locate(ctx context.Context, id, invite string) (Placement, error) {
	switch {
	case !m.Clustered():
		return Placement{}, ErrNotFound
	case m.CutOff():
		return Placement{}, ErrOutOfReach
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	to, err := m.shared.Locate(ctx, id, invite)
	if err == nil {
		return to, nil
	}
	if errors.Is(err, ErrNotFound) {
		if _, complete := m.Nodes(ctx); complete {
			return to, ErrNotFound
		}
	}
	return to, ErrOutOfReach
}

// Nodes lists a cluster's servers, and reports whether one that is missing has
// really gone. It may not have if the directory has just lost its data.
func (m *Member) Nodes(ctx context.Context) (nodes []Node, complete bool) {
	if !m.Clustered() || m.CutOff() {
		return nil, false
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	nodes, err := m.shared.Nodes(ctx)
	id := m.Node().ID
	return nodes, err == nil && m.publisher.settled() && slices.ContainsFunc(nodes, func(n Node) bool { return n.ID == id })
}

// Survey lists every node and room, for an operator.
func (m *Member) Survey(ctx context.Context) (nodes []Node, rooms []Room, err error) {
	d := cmp.Or[Directory](m.shared, &m.own)
	nodes, err = d.Nodes(ctx)
	if err != nil {
		return nil, nil, err
	}
	types := map[string]string{} // other servers may have more than this one
	for _, node := range nodes {
		maps.Copy(types, node.Types)
	}
	for name := range types {
		found, err := d.Rooms(ctx, name)
		if err != nil {
			return nil, nil, err
		}
		rooms = append(rooms, found...)
	}
	return nodes, rooms, nil
}
