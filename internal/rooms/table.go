// Package rooms is the rooms that one server runs, and who holds their seats. It
// has the last word on seats, whatever a directory said.
package rooms

import (
	"context"
	"crypto/rand"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/umpire/umpire/internal/address"
	"github.com/umpire/umpire/internal/archive"
	"github.com/umpire/umpire/internal/directory"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/inspector"
	"github.com/umpire/umpire/internal/limits"
	"github.com/umpire/umpire/internal/runner"
	"github.com/umpire/umpire/internal/saves"
	"github.com/umpire/umpire/internal/ticket"
	"github.com/umpire/umpire/internal/wire"
)

// The refusals that are about a room or the server, and not about the client.
var (
	ErrNoRoom  = host.Errorf(wire.CloseNotFound, "there is no such room; it may have ended")
	ErrNoSpace = host.Errorf(wire.CloseUnavailable, "the server is at its limit of rooms; try again later")
	ErrStuck   = host.Errorf(wire.CloseUnavailable, "the room is not answering; try again later")
)

// remembered is how many ended seats' tokens and keys, and how many guests who have left, a table keeps.
const remembered = 1 << 14

// Config is what a table needs of its server.
type Config struct {
	Types        Types
	Limits       limits.Limits
	EmptyTimeout time.Duration
	Directory    *directory.Member
	Inspector    *inspector.Inspector // may be nil
	Archive      *archive.Archive     // nil if nothing is recorded
	Saves        *saves.Keeper        // nil if there is no store
	Log          *slog.Logger
	Launch       Launcher // may be nil
	Dev          bool     // `umpire dev` runs the game
}

// A Launcher makes a room's runner, and says from when its ticks are counted.
// The table calls it under its lock, and then runs the room.
type Launcher func(runner.Config) (r *runner.Room, epoch time.Time)

// A Table holds a server's rooms and seats. It is safe for concurrent use.
type Table struct {
	config     Config
	epoch      time.Time       // when the table was made
	work       context.Context // of the game's slow work
	cancelWork context.CancelFunc
	tasks      tasks         // the rooms that the table has, and all rooms' slow work
	drained    chan struct{} // closed when the table is draining and has no room

	stopping, hurried context.Context // they end with Drain and with Close
	stop, hurry       context.CancelFunc
	leaving           tasks // the rooms that are being put away
	lastAway          atomic.Pointer[time.Time]
	recalls           recalls
	readmit           Readmit

	seats, opened, abandoned *limits.Quota
	churn                    map[string]*limits.Churn // by type, so that one with large states holds up no other

	mu       mutex // guards the rest, and the fields of rooms and seats that say so; under it, log only with mu.log
	draining bool
	rooms    map[string]*room
	invites  map[string]*room
	users    map[string][]*seat
	moves    map[string]*move     // into its rooms, by id
	movers   map[tokenHash]*Mover // by their tickets
	partings partings
	tokens   tokens
	guests   ring[string, address.Client] // where guests who have left came from, for a late ban
	moved    ring[string, bool]           // the keys of seats that a move has ended, and whether each was a spectator's
	closed   ticket.Recent                // ids of rooms, so that a late ticket does not open one again
}

// New returns a table with no rooms. It watches for stuck ones until it has drained.
func New(config Config) *Table {
	epoch := time.Now()
	if config.Launch == nil { // every room counts its ticks from the same instant
		config.Launch = func(c runner.Config) (*runner.Room, time.Time) { return runner.New(c), epoch }
	}
	l := config.Limits
	t := &Table{
		config: config, epoch: epoch, drained: make(chan struct{}), churn: map[string]*limits.Churn{},
		seats: l.Quota("players", l.PerAddress), opened: l.Quota("rooms", l.PerAddress), abandoned: l.Quota("abandoned rooms", l.AbandonedRooms),
		rooms: map[string]*room{}, invites: map[string]*room{}, users: map[string][]*seat{},
		moves: map[string]*move{}, movers: map[tokenHash]*Mover{},
	}
	for name := range config.Types {
		t.churn[name] = l.Churn()
	}
	t.work, t.cancelWork = context.WithCancel(context.Background())
	t.stopping, t.stop = context.WithCancel(context.Background())
	t.hurried, t.hurry = context.WithCancel(context.Background())
	t.tasks.start(t.watch)
	return t
}

// NewID returns 60 random bits to name a node, a room, a seat or a guest.
func NewID() string { return strings.ToLower(rand.Text()[:12]) }

// InviteAlphabet has no I, L, O or U, because people read invite codes aloud and type them.
const InviteAlphabet = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"

// NewInvite returns a code of 40 random bits.
func NewInvite() string {
	code := make([]byte, 8)
	rand.Read(code)
	for i, b := range code {
		code[i] = InviteAlphabet[int(b)%len(InviteAlphabet)]
	}
	return string(code)
}

// Find returns the room that has an id, or else an invite code.
func (t *Table) Find(id, invite string) (listing directory.Room, found bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	r := t.rooms[id]
	if r == nil {
		r = t.invites[invite]
	}
	if r == nil {
		return listing, false
	}
	return r.listing, true
}

// Release gives up a directory's hold on a seat, for a client who will not take it.
func (t *Table) Release(room, hold string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.settle(room, hold)
}

// settle needs t.mu.
func (t *Table) settle(id, hold string) {
	r := t.rooms[id]
	if r == nil {
		t.config.Directory.Remove(id)
		return
	}
	r.settled = append(r.settled, hold)
	r.publish()
}

// Users returns the accounts and guests that have a seat.
func (t *Table) Users() []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Collect(maps.Keys(t.users))
}

// Seated reports whether an account or a guest has a seat.
func (t *Table) Seated(user string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.users[user]) > 0
}

// GuestAddress returns where a guest came from, if they have a seat or left lately.
func (t *Table) GuestAddress(user string) (client address.Client, known bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, s := range t.users[user] {
		if s.guest {
			return s.client, true
		}
	}
	return t.guests.get(user)
}

// KickUser ends every seat of an account or a guest.
func (t *Table) KickUser(user string, why *host.CloseError) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, s := range t.users[user] {
		s.room.runner.Submit(runner.Kick{Key: s.key, Why: why})
	}
}
