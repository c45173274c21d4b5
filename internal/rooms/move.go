package rooms

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"time"

	"github.com/umpire/umpire/internal/address"
	"github.com/umpire/umpire/internal/directory"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/saves"
	"github.com/umpire/umpire/internal/wire"
)

const (
	// outcomeKept is how long a move's outcome waits for the room that it began in to ask, or a link that was lost.
	outcomeKept = 30 * time.Second
	// storeGap is the pause before a mover tries the database again.
	storeGap = 500 * time.Millisecond
)

// ErrGathered says that an earlier link with the same ticket has gone on to the seat.
var ErrGathered = host.Errorf(wire.CloseExpired, "the ticket has been used")

var (
	errNoMove    = host.Errorf(wire.CloseExpired, "the move is over")
	errNoShow    = host.Errorf(wire.CloseTimeout, "a player did not reach the room in time")
	errSlowStore = host.Plain(wire.CloseUnavailable, "Your saved progress cannot be reached now. Try again later.")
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
	gathered time.Time // when all had connected, or zero
	open     int       // movers whose outcome is not known
	failure  error
	done     chan struct{} // closed when open is 0
}

// A Mover is one player of a move. Its exported fields never change.
type Mover struct {
	host.Booking
	Room directory.Room

	held      *reservation
	ticket    tokenHash
	waiting   *wait           // the link that has shown the ticket, or nil
	place     *address.Client // whom a seat is counted against until the mover takes it, or nil
	checking  time.Time       // since when the server has been reading their saves, or zero
	concluded bool
	outcome   Outcome
	done      chan struct{} // closed when it has concluded
}

// An Outcome is how a mover's join went.
type Outcome struct {
	Failure error
	Back    *wire.Move // after a failure that cost them their old seat, another in that room; or nil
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
		mover := &Mover{Booking: held.Booking, Room: held.room.listing, held: held, ticket: hashOf(ticket), done: make(chan struct{})}
		held.move, m.movers, tickets = m, append(m.movers, mover), append(tickets, ticket)
		t.movers[mover.ticket] = mover
	}
	t.moves[m.id] = m
	return m, tickets
}

// Mover returns the player whom a ticket is for, or nil if its move was called off or is long over.
// It reports whether the party has gathered.
func (t *Table) Mover(ticket string) (mover *Mover, gathered bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	mover = t.movers[hashOf(ticket)]
	return mover, mover != nil && mover.held.move.whole()
}

// CheckSaves returns why a mover's saves could not be loaded, while they still have their old seat.
// It waits out an outage for as long as the move lasts.
func (t *Table) CheckSaves(ctx context.Context, mover *Mover) error {
	note := func(since time.Time) {
		t.mu.Lock()
		defer t.mu.Unlock()
		mover.checking = since
	}
	note(time.Now())
	defer note(time.Time{})
	why := mover.insist(ctx, func() *host.CloseError { return t.config.Saves.Check(ctx, mover.held.room.kind, mover.User) })
	if why != nil {
		return why
	}
	return nil
}

// insist calls the database until it has an answer that a later try would not change, or ctx or the mover's time ends.
func (mover *Mover) insist(ctx context.Context, call func() *host.CloseError) *host.CloseError {
	for {
		why := call()
		if !saves.Passing(why) {
			return why
		}
		select {
		case <-time.After(storeGap):
		case <-mover.done:
			return why
		case <-mover.held.room.gone:
			return saves.ErrClosed
		case <-ctx.Done():
			return why
		}
	}
}

// Gather waits until all of a mover's party are connected. Watch must return when its context
// ends, or earlier with an error if the link does. A later link with the same ticket takes
// this one's place. Unless Gather fails, the caller must Enter the room and then Conclude.
func (t *Table) Gather(ctx context.Context, mover *Mover, client address.Client, watch func(context.Context) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	w, m := &wait{end: cancel}, mover.held.move

	t.mu.Lock()
	err := m.await(mover, client, w)
	t.mu.Unlock()
	if err != nil {
		return err
	}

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
func (t *Table) Conclude(mover *Mover, outcome Outcome) {
	t.mu.Lock()
	defer t.mu.Unlock()
	mover.held.move.conclude(mover, outcome)
}

// Await waits until a gathered mover's join has concluded.
func (mover *Mover) Await(ctx context.Context) Outcome {
	select {
	case <-mover.done:
		return mover.outcome
	case <-ctx.Done():
		return Outcome{Failure: host.ErrShutdown}
	}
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
		arrived = append(arrived, mover.outcome.Failure == nil)
	}
	return arrived, m.failure
}

// The methods of a move need Table.mu.

func (m *move) startClock() {
	time.AfterFunc(host.MoveTime, func() {
		m.table.mu.Lock()
		defer m.table.mu.Unlock()
		if slices.ContainsFunc(m.movers, (*Mover).heldUp) {
			m.fail(errSlowStore)
		} else {
			m.fail(errNoShow)
		}
	})
}

// heldUp reports whether the database is why a mover is late. One who connects at the last moment cannot blame that.
func (mover *Mover) heldUp() bool {
	return !mover.checking.IsZero() && time.Since(mover.checking) > storeGap
}

func (m *move) whole() bool { return !m.gathered.IsZero() }

// await has a link wait for the rest.
func (m *move) await(mover *Mover, client address.Client, w *wait) error {
	switch {
	case m.whole():
		return ErrGathered
	case mover.concluded:
		return errNoMove
	}
	if err := m.table.takePlace(mover, client); err != nil {
		m.fail(err)
		return err
	}
	mover.waiting.finish(errOvertaken)
	mover.waiting = w
	m.gatherIfWhole()
	return nil
}

// takePlace counts a mover's seat against an address now, so that the limit cannot part a party later.
// A seat that replaces one of the same address on this server adds no player, and always has a place.
func (t *Table) takePlace(mover *Mover, client address.Client) error {
	t.givePlace(mover)
	replaces := slices.ContainsFunc(t.users[mover.User], func(s *seat) bool {
		return s.key == mover.From.Key && address.Subscriber(s.client.Addr) == address.Subscriber(client.Addr)
	})
	if replaces {
		t.seats.Exceed(client)
	} else if err := t.seats.Take(client); err != nil {
		return err
	}
	mover.place = &client
	return nil
}

func (t *Table) givePlace(mover *Mover) {
	if mover.place != nil {
		t.seats.Give(*mover.place)
		mover.place = nil
	}
}

func (m *move) gatherIfWhole() {
	if slices.ContainsFunc(m.movers, func(other *Mover) bool { return other.waiting == nil }) {
		return
	}
	m.gathered = time.Now()
	for _, mover := range m.movers {
		mover.waiting.finish(nil)
	}
}

func (m *move) fail(why error) {
	if m.whole() {
		return
	}
	for _, mover := range m.movers {
		mover.waiting.finish(errCalledOff) // the cause may be another player's business
		m.conclude(mover, Outcome{Failure: why})
		delete(m.table.movers, mover.ticket)
	}
}

func (m *move) conclude(mover *Mover, outcome Outcome) {
	if mover.concluded {
		return
	}
	t := m.table
	mover.concluded, mover.outcome = true, outcome
	m.failure = cmp.Or(m.failure, outcome.Failure)
	close(mover.done)
	t.givePlace(mover)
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
		for _, mover := range m.movers {
			delete(t.movers, mover.ticket)
		}
	})
}
