// Package storage is the contract between a server and its database, and an
// implementation in memory. Package store has those on SQLite and Postgres, and
// storagetest holds all three to the same behaviour.
package storage

import (
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"time"
)

// A Store is safe for concurrent use. Each method is one transaction, and returns when its context ends.
//
// A [HeldError], a [LostError] and [ErrInvalid] are answers: nothing was changed. Any other
// error means that the database is out of reach, and leaves open whether the change was made.
// Every method may then be called again with the same arguments, and takes effect once.
type Store interface {
	// Acquire takes a lease on some of an owner's saves, all or none, and loads them.
	Acquire(ctx context.Context, claim Claim) (Lease, error)
	// Renew extends leases to ttl from now, even those that have run out, and returns those that have ended.
	Renew(ctx context.Context, fences []Fence, ttl time.Duration) (lost []Fence, err error)
	// Write stores a batch, whole or not at all.
	Write(ctx context.Context, batch Batch) error
	// Read returns all of an owner's saves by name, as last written. It needs no lease.
	Read(ctx context.Context, owner Owner) (map[string]Value, error)
	// Rooms returns the records of rooms, by key. It needs no lease.
	Rooms(ctx context.Context, q RoomQuery) ([]StoredRoom, error)

	// Top returns a board's first n entries.
	Top(ctx context.Context, board Board, n int) ([]Entry, error)
	// Around returns a user's entry between up to n on each side, or nothing if they have none.
	Around(ctx context.Context, board Board, user string, n int) ([]Entry, error)

	// Lookup returns what a join needs to know about a user.
	Lookup(ctx context.Context, user string) (User, error)
	// Adopt makes a guest one of an account's former users, and gives it all their saves and scores, now and later.
	// It does nothing if the guest is retired or the account has progress, or if the guest has nothing and the account
	// has a former user. Both users' leases are in its way as they are in a claim's, unless the guest has nothing to move.
	Adopt(ctx context.Context, adoption Adoption) (done bool, err error)
	// Export returns all that is kept about a user.
	Export(ctx context.Context, user string) (Export, error)
	// Delete removes a user's saves and scores. A ban stays. Their leases become void: they are in nobody's way, and
	// Renew reports them lost. Writes under one succeed and are discarded, so that the rest of a room's batch is stored.
	Delete(ctx context.Context, user string) error

	// PutBans keeps each ban, unless the record on its subject was made later.
	PutBans(ctx context.Context, bans []Ban) error
	// Bans returns the records in any order. Those that have ended stay for [Retention] after they were made.
	Bans(ctx context.Context) ([]Ban, error)

	Close() error
}

// Retention is how long a store remembers what it has applied, and so how late a retry may come.
const Retention = 7 * 24 * time.Hour

// An Owner is whose saves they are.
type Owner string

// Game owns the saves of the whole game.
const Game Owner = "game"

// Account returns the owner for a user: an account, or a guest who stays.
func Account(user string) Owner { return Owner("account:" + user) }

// Room returns the owner for a named room.
func Room(name string) Owner { return Owner("room:" + name) }

// A Value is one save as it is stored. Its bytes come back unchanged.
type Value struct {
	Version int             `json:"version"`
	Data    json.RawMessage `json:"data"`
}

// A Fence names one lease. Each is higher than all that the database gave out before it, and never 0.
type Fence int64

// A Claim asks for a lease. It fails with a [HeldError] if another holder has any of the saves.
// Otherwise each lease that is in its way ends, whole.
type Claim struct {
	Owner Owner
	Names []string
	// Holder tells others whom to ask, such as a node and a seat. A claim replaces the same holder's lease, so it can be retried.
	Holder string
	// TTL is how long the lease keeps others out, by the database's clock.
	TTL time.Duration
	// Takeover ends leases that have run out. After an outage their holders may be alive, with changes to write, so ask them first.
	Takeover bool
	// Replace lists leases to end although they have time left, as when their node denies holding them.
	Replace []Fence
}

// A Lease is the right to write some saves. It lasts until it is released or replaced: running out only lets others replace it.
type Lease struct {
	Fence  Fence
	Values map[string]Value // by name; a save that was never written is absent
}

// A Batch is the changes that must be stored together.
type Batch struct {
	// Writer names a series of batches, such as one room's, and Seq rises along it from 1. A batch whose Seq is not above
	// the last one stored succeeds and does nothing. So a retry is safe even after a release, and a batch
	// that was given up on cannot land on top of a later one. Without a Writer there is no such check.
	Writer string
	Seq    int64

	// Writes fail the batch with a [LostError] unless each one's lease stands and covers it.
	Writes []Write
	// Room, unless nil, is stored with the writes.
	Room *RoomWrite
	// Scores are counted with the writes. See also [Heir].
	Scores []Score
	// Release ends leases, after the writes. One that has already ended is no error.
	Release []Fence
}

// Guarded returns the writes, with one that stands for the room's.
func (b Batch) Guarded() []Write {
	if b.Room == nil {
		return b.Writes
	}
	return append(slices.Clip(b.Writes), b.Room.Guard())
}

// A Write replaces one save.
type Write struct {
	Owner Owner
	Name  string
	Fence Fence
	Value Value
}

// A User is what the store knows of an account or a guest.
type User struct {
	Progress bool     // they have a save or a score
	Playing  bool     // somebody has a lease on their saves
	Retired  bool     // they are a guest who signed in, and whose id is not to be used again
	Former   []string // the guests whom they adopted, sorted
}

// HasAny reports whether the user has progress, or a seat that may yet write some.
func (u User) HasAny() bool { return u.Progress || u.Playing }

// MayAdopt is the rule of Store.Adopt. Its last part keeps made-up keys from adding rows without end.
func (u User) MayAdopt(guest User) bool {
	return !u.Progress && !guest.Retired && (guest.HasAny() || u.Former == nil)
}

// An Adoption asks that an account take a guest's place. Takeover and Replace are as in a [Claim].
type Adoption struct {
	Guest, Account string
	Takeover       bool
	Replace        []Fence
}

// GuestPrefix starts each guest's id.
const GuestPrefix = "guest-"

var guestID = regexp.MustCompile(`^` + GuestPrefix + `[a-z2-7]{20}$`)

// IsGuest reports whether a user has the form of a guest who stays. No account may have it.
func IsGuest(user string) bool { return guestID.MatchString(user) }

// An Export is all that is kept about a user.
type Export struct {
	User   string           `json:"user"`
	Former []string         `json:"formerUsers,omitempty"`
	Saves  map[string]Value `json:"saves"`
	Scores []Standing       `json:"scores"` // by board and season
	Ban    *Ban             `json:"ban,omitempty"`
}

// A Ban is the newest record on a subject, as in package directory. Times are kept to the microsecond.
type Ban struct {
	Subject string    `json:"-"`
	Guest   string    `json:"-"`
	Reason  string    `json:"reason"`
	Until   time.Time `json:"until,omitzero"` // zero is for ever
	Made    time.Time `json:"made"`
}

// Over reports whether the ban has ended or was lifted.
func (b Ban) Over(now time.Time) bool { return !b.Until.IsZero() && !b.Until.After(now) }

// BanSubject returns the subject of a ban on a user.
func BanSubject(user string) string { return "user:" + user }
