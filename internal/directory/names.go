package directory

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// settleGap is the pause before a directory that was unsettled is asked again.
const settleGap = 250 * time.Millisecond

// NamesTaken lists the ids of published rooms whose names other rooms have. Their node was
// out of touch for longer than its lease, and must close them.
type NamesTaken []string

func (n NamesTaken) Error() string {
	return fmt.Sprintf("directory: other rooms have the names of %v", []string(n))
}

// OnNameLost has f told of each of this server's rooms whose name has gone to another. Call it before Start.
func (m *Member) OnNameLost(f func(room string)) {
	if m.publisher != nil {
		m.publisher.nameLost = f
	}
}

// ReserveName finds the room that has a request's name, or plans it. In a cluster only the shared
// directory can say, so this fails while that is out of reach, and waits while it may be missing names.
func (m *Member) ReserveName(ctx context.Context, r Request) (Placement, error) {
	if !m.Clustered() {
		return m.own.Reserve(ctx, r)
	}
	for !m.CutOff() {
		r.Settled = sharedLease
		if !m.publisher.settled() { // it may have come back from a snapshot, with old nodes and no new names
			r.Settled = ownLease
		}
		asking, cancel := context.WithTimeout(ctx, timeout)
		to, err := m.shared.Reserve(asking, r)
		cancel()
		if !errors.Is(err, ErrUnsettled) {
			return to, err
		}
		select {
		case <-time.After(settleGap):
		case <-ctx.Done():
			return to, err
		}
	}
	return Placement{}, ErrOutOfReach
}

// Flush waits until the shared directory has what this server has said so far, if it is in reach.
func (m *Member) Flush(ctx context.Context) {
	if m.Clustered() && !m.CutOff() {
		m.publisher.flush(ctx)
	}
}

// The methods of Memory here need its lock.

// named returns the entry that has a room's type and name, or nil.
func (m *Memory) named(room Room, now time.Time) *entry {
	for _, n := range m.nodes {
		for _, e := range n.rooms {
			if !e.named || e.Name != room.Name || e.Type != room.Type {
				continue
			}
			e.withHolds(now)
			if !e.planned || len(e.holds) > 0 {
				return e
			}
			e.named = false // its plan has lapsed
		}
	}
	return nil
}

// grantNames gives a node's rooms the names that are free.
func (m *Memory) grantNames(n *leased, rooms []Room, now time.Time) error {
	var taken NamesTaken
	for _, room := range rooms {
		e := n.rooms[room.ID]
		if e == nil || e.Name == "" || e.named {
			continue
		}
		e.named = m.named(room, now) == nil
		if !e.named {
			taken = append(taken, room.ID)
		}
	}
	if taken == nil {
		return nil
	}
	return taken
}

func (m *Memory) settled(age time.Duration, now time.Time) bool {
	for _, n := range m.nodes {
		if now.Sub(n.since) >= age {
			return true
		}
	}
	return false
}
