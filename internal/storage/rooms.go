package storage

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"time"
)

// A StoredRoom is the record of a room that can outlive its process. It is written under a lease, as a
// save is, and the room that runs holds that lease. So the record also says where the room is.
type StoredRoom struct {
	ID, Invite string
	Type, Name string
	Build      string
	// Waiting says that the room was put away with its players, so some server should bring it back unasked.
	Waiting bool
	Users   []string // of a room that is waiting; they can be searched for, and are not read back
	Data    []byte   // nil unless there is a snapshot to come back from

	// The store fills in the rest when it is read.
	Bytes   int // of Data, which comes only when it is asked for
	Written time.Time
	Held    *Held // nil unless the room has a lease
}

// Key returns what the store knows the room by. A room with a name keeps its key when its id changes.
func (r StoredRoom) Key() string {
	if r.Name == "" {
		return r.ID
	}
	return r.Type + "/" + r.Name
}

// RoomPrefix starts the owner of each stored room's lease, and its key follows.
const RoomPrefix = "stored:"

// Claim asks for the room's lease. It lacks a holder and a time.
func (r StoredRoom) Claim() Claim {
	return Claim{Owner: Owner(RoomPrefix + r.Key()), Names: []string{"room"}}
}

// A RoomWrite replaces or removes a room's record. It fails its batch as a [Write] does.
type RoomWrite struct {
	StoredRoom
	Fence  Fence
	Remove bool
}

// Guard returns a write that needs the same lease.
func (w RoomWrite) Guard() Write {
	claim := w.Claim()
	return Write{Owner: claim.Owner, Name: claim.Names[0], Fence: w.Fence}
}

// A RoomQuery finds the rooms that fit all its fields that are set.
type RoomQuery struct {
	Key, ID, Invite string
	Waiting         bool
	User            string // who has a seat in a room that is waiting
	Data            bool   // asks for the snapshots too
}

// Check returns an [ErrInvalid] if the query is one that no store takes.
func (q RoomQuery) Check() error { return CheckKeys(q.Key, q.ID, q.Invite) }

func (q RoomQuery) finds(r StoredRoom) bool {
	fits := func(want, have string) bool { return want == "" || want == have }
	return fits(q.Key, r.Key()) && fits(q.ID, r.ID) && fits(q.Invite, r.Invite) &&
		(r.Waiting || !q.Waiting && q.User == "") && (q.User == "" || slices.Contains(r.Users, q.User))
}

// UserMark stands for a user in a list that a database searches as text. It has no character that a pattern gives a meaning.
func UserMark(user string) string {
	digest := sha256.Sum256([]byte(user))
	return "<" + hex.EncodeToString(digest[:12]) + ">"
}
