package rooms

import (
	"context"
	"crypto/rand"
	"slices"
	"time"

	"github.com/umpire/umpire/internal/address"
	"github.com/umpire/umpire/internal/directory"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/wire"
)

// outcomeKept is how long a move's outcome waits for the room that it began in to ask.
const outcomeKept = 30 * time.Second

var (
	errNoMove    = host.Errorf(wire.CloseExpired, "the ticket has been used, or its move is over")
	errNoShow    = host.Errorf(wire.CloseTimeout, "a player did not reach the room in time")
	errMoverLeft = host.Errorf(wire.CloseLeft, "a player has left")
	errCalledOff = host.Errorf(wire.CloseExpired, "the move was called off")
	errOvertaken = host.Errorf(wire.CloseReplaced, "the ticket was used on another connection")
)

// A move is a party on its way into a room. Its clients wait until all of them have
// connected. Until then it fails as a whole, and nobody has given up their old seat.
// Table.mu guards it.
type move struct {
	table    *Table
	id       string
	movers   []*Mover
	gathered bool
	open     int // movers whose outcome is not known
	failure  error
	done     chan struct{} // closed when open is 0
}

// A Mover is one player of a move. Its exported fields never change.
type Mover struct {
	host.Booking
	Room directory.Room

	held      *reservation
	ticket    tokenHash
	waiting   *wait // the link that has shown the ticket, or nil
	concluded bool
	arrived   bool
}

// A wait is a link's wait for the rest of its party.
type wait struct {
	end     context.CancelFunc
	refusal error // or nil, if it is to go on
	ended   bool
}

func (w *wait) finish(refusal error) {
	if w != nil && !w.ended {
		w.refusal, w.ended = refusal, true
		w.end()
	}
}

// newMove needs t.mu.
func (t *Table) newMove(seats []*reservation) (m *move, tickets []string) {
	m = &move{table: t, id: rand.Text(), open: len(seats), done: make(chan struct{})}
	for _, held := range seats {
		ticket := rand.Text()
		mover := &Mover{Booking: held.Booking, Room: held.room.listing, held: held, ticket: hashOf(ticket)}
		held.move, m.movers, tickets = m, append(m.movers, mover), append(tickets, ticket)
		t.movers[mover.ticket] = mover
	}
	t.moves[m.id] = m
	return m, tickets
}

// Mover returns the player whom a ticket is for, or nil once it has been used or its move is over.
func (t *Table) Mover(ticket string) *Mover {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.movers[hashOf(ticket)]
}

// Foresee returns why a mover's join would fail after it had cost them their old seat, if that can be known now.
func (t *Table) Foresee(ctx context.Context, mover *Mover, client address.Client) error {
	if err := t.seats.Take(client); err != nil {
		return err
	}
	t.seats.Give(client)
	if why := t.config.Saves.Check(ctx, mover.held.room.kind, mover.User); why != nil {
		return why
	}
	return nil
}

// Gather waits until all of a mover's party are connected. Watch must return when its context
// ends, or earlier with an error if the link does. A later link with the same ticket takes
// this one's place. Unless Gather fails, the caller must Enter the room and then Conclude.
func (t *Table) Gather(ctx context.Context, mover *Mover, watch func(context.Context) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	w, m := &wait{end: cancel}, mover.held.move

	t.mu.Lock()
	if m.gathered || mover.concluded {
		t.mu.Unlock()
		return errNoMove
	}
	mover.waiting.finish(errOvertaken)
	mover.waiting = w
	m.gatherIfWhole()
	t.mu.Unlock()

	lost := watch(ctx)

	t.mu.Lock()
	defer t.mu.Unlock()
	if w.ended {
		return w.refusal
	}
	mover.waiting = nil
	if lost == nil {
		return host.ErrShutdown
	}
	return lost
}

// Refuse fails a whole move because of one of its players, unless all have connected.
func (t *Table) Refuse(mover *Mover, why error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	mover.held.move.fail(why)
}

// Conclude records how a gathered mover's join went.
func (t *Table) Conclude(mover *Mover, outcome error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	mover.held.move.conclude(mover, outcome)
}

// CancelMove fails a move because one of its players has left, unless all have connected.
func (t *Table) CancelMove(id string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if m := t.moves[id]; m != nil {
		m.fail(errMoverLeft)
	}
}

// AwaitMove waits for a move to end. It reports who arrived, and an error unless all did.
func (t *Table) AwaitMove(ctx context.Context, id string) (arrived []bool, failure error) {
	t.mu.Lock()
	m := t.moves[id]
	t.mu.Unlock()
	if m == nil {
		return nil, errNoMove
	}
	select {
	case <-m.done:
	case <-ctx.Done():
		return nil, ErrStuck
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, mover := range m.movers {
		arrived = append(arrived, mover.arrived)
	}
	return arrived, m.failure
}

// The methods of a move need Table.mu.

func (m *move) startClock() {
	time.AfterFunc(host.MoveTime, func() {
		m.table.mu.Lock()
		defer m.table.mu.Unlock()
		m.fail(errNoShow)
	})
}

func (m *move) gatherIfWhole() {
	if slices.ContainsFunc(m.movers, func(other *Mover) bool { return other.waiting == nil }) {
		return
	}
	m.gathered = true
	for _, mover := range m.movers {
		mover.waiting.finish(nil)
	}
}

func (m *move) fail(why error) {
	if m.gathered {
		return
	}
	for _, mover := range m.movers {
		mover.waiting.finish(errCalledOff) // the cause may be another player's business
		m.conclude(mover, why)
	}
}

func (m *move) conclude(mover *Mover, outcome error) {
	if mover.concluded {
		return
	}
	t := m.table
	mover.concluded, mover.arrived = true, outcome == nil
	if m.failure == nil {
		m.failure = outcome
	}
	delete(t.movers, mover.ticket)
	mover.held.release()
	m.open--
	if m.open > 0 {
		return
	}
	close(m.done)
	time.AfterFunc(outcomeKept, func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		delete(t.moves, m.id)
	})
}
