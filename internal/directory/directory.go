// Package directory is how servers find each other's rooms. It only advises:
// a room's own node decides who is seated, and no tick waits for a directory.
//
// Nodes own the truth and [Directory.Publish] it, so a directory that loses its
// data fills up again. Package directorytest holds implementations to this contract.
package directory

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"
)

// The errors that are answers. Any other error means that the directory is out of reach.
var (
	ErrNotFound    = errors.New("directory: not found")
	ErrNoCapacity  = errors.New("directory: no node can open another room")
	ErrUnsettled   = errors.New("directory: it may not yet know every name")
	ErrUnknownNode = errors.New("directory: the node must publish in full")
)

// A Directory is safe for concurrent use, and shares no map or slice with its callers.
type Directory interface {
	// Publish applies a node's update atomically and renews its lease. Repeating
	// an update is harmless. Unless the update is Full, it fails with
	// ErrUnknownNode, and changes nothing, if the node has no lease. A NamesTaken
	// error says that the update was applied, but that other rooms have some of its rooms' names.
	// A room that another node has under the same id passes to this one, if this one is ready.
	Publish(ctx context.Context, u Update) error
	// Withdraw forgets a node and its rooms, as the end of its lease does.
	Withdraw(ctx context.Context, node string) error

	// Reserve atomically holds a seat. It takes the fullest room that [Request.Admits]
	// and is on a ready node. Failing that it plans r.Room on the least loaded
	// ready node that has the type's build and fewer than MaxRooms, or fails
	// with ErrNoCapacity. A node's load is its rooms, plus their seats taken and
	// held. Repeating a request returns the same room and holds no second seat.
	//
	// Only Reserve sees a planned room. It ends when its node publishes or closes
	// it, or with its last hold.
	//
	// If r.Room has a Name, Reserve returns the room of its type that has that name, whatever
	// its build or state, and holds no seat. It plans one only if there is none.
	Reserve(ctx context.Context, r Request) (Placement, error)
	// Locate finds a published room by its id or its invite code, or fails with ErrNotFound.
	Locate(ctx context.Context, id, invite string) (Placement, error)
	// Rooms lists a type's published rooms, private ones included, in any order.
	Rooms(ctx context.Context, roomType string) ([]Room, error)
	// Fullest lists at most so many public, published rooms of a type and build, in
	// any order. Those that it leaves out have no more players, with holds counted.
	Fullest(ctx context.Context, roomType, build string, most int) ([]Room, error)
	// Nodes lists the nodes that have a lease, in any order.
	Nodes(ctx context.Context) ([]Node, error)
	// Presence returns the ids of the nodes that each user is on, in any order. It leaves out those who are on none.
	Presence(ctx context.Context, users []string) (map[string][]string, error)

	// Bans returns the records that are kept on any of the subjects, in force or not, in any order.
	Bans(ctx context.Context, subjects []string) ([]Ban, error)
	// AllBans returns every record that is kept, likewise. It may be slow, and is for an operator.
	AllBans(ctx context.Context) ([]Ban, error)

	// Send passes a message to the topic's subscribers, at most once each, and in
	// the order of the calls that one goroutine makes.
	Send(ctx context.Context, topic string, message []byte) error
	// Subscribe has deliver called with the topic's messages, from soon after the
	// call until cancel, which may be called twice. Neither waits for a network.
	// Deliver may keep the message, but must not block or change it.
	Subscribe(topic string, deliver func(message []byte)) (cancel func())
}

// An Auditor is a Directory on a service whose settings can be wrong in ways that no call shows.
type Auditor interface {
	// Audit logs such settings until ctx ends, and migrates what an earlier release stored.
	Audit(ctx context.Context, log *slog.Logger)
}

// A Node is one server.
type Node struct {
	ID       string
	URL      string            // where clients reach it
	Key      []byte            // signs the tickets that it accepts; never shown to clients
	Ready    bool              // false while it drains
	MaxRooms int               // planned ones count
	Types    map[string]string // each room type's Room.Build, by name
}

// A Room is what its node last said of it.
type Room struct {
	ID, Node      string
	Type          string
	Build         string // stands for its protocol, schema and version: see host.Build
	Invite        string
	Name          string // that server code gave it, or ""
	Players       int    // dropped players whose seats are kept count, and so do reserved seats
	MaxPlayers    int
	Spectators    int
	MaxSpectators int
	Locked        bool // to players; spectators may still come
	Private       bool
	Metadata      map[string]string // what filters match; it starts as a client's text
	Listed        []string          // the keys of Metadata that the game set, which anyone may see
}

// An Update is what changed on a node. With only Node and Lease, it is a heartbeat.
type Update struct {
	Node    Node
	Lease   time.Duration // how long the node and its rooms last without another update
	Full    bool          // Rooms is every room: forget the node's other published ones
	Rooms   []Room        // new or changed
	Closed  []string      // ids of this node's rooms, published or planned
	Settled []Hold        // holds that are now counted in Rooms, or were refused
	// Users says who has come to the node, or with false has left it. With Full it has everyone who is there.
	Users map[string]bool
	Bans  []Ban // each replaces its subject's record unless that was made later, and outlives the node
}

// A Hold names a seat that Reserve set aside.
type Hold struct{ Room, ID string }

// A Request asks for a seat.
type Request struct {
	// Room is the room to plan if none will do, with no Node. Its Type,
	// Build and Metadata are also what an existing room must have.
	Room      Room
	Create    bool // take no existing room
	Spectator bool // a spectator's request plans a room only with Create, and otherwise fails with ErrNotFound
	Avoid     []string
	Hold      string        // unique to the request
	HoldFor   time.Duration // how long the hold lasts if it is never settled
	// Settled is how long some node must have had its lease for a room with a name to be planned. Until
	// then the directory may have lost its data, and not yet heard from the node that has the name: ErrUnsettled.
	Settled time.Duration
}

// Admits reports whether a room, with its holds counted as seats, suits the request.
func (r Request) Admits(room Room) bool {
	if r.Create || room.Private || room.Type != r.Room.Type || room.Build != r.Room.Build {
		return false
	}
	if r.Spectator && room.Spectators >= room.MaxSpectators {
		return false
	}
	if !r.Spectator && (room.Locked || room.Players >= room.MaxPlayers) {
		return false
	}
	for key, want := range r.Room.Metadata {
		if have, ok := room.Metadata[key]; !ok || have != want {
			return false
		}
	}
	return !slices.Contains(r.Avoid, room.ID)
}

// A Placement is where to go.
type Placement struct {
	Node    Node
	Room    Room
	Planned bool // the node has not published the room, and is to open it if it has not yet
}

// A Ban keeps a subject, which is an account or a guest's address, out of every room.
//
// Nodes that have been cut off publish all the bans that they know, some of them
// out of date. So the record that was made last wins, wherever two meet, and a
// ban that is lifted or over is remembered for a time.
type Ban struct {
	Subject string
	Guest   string // the id of the guest who earned it, if one did
	Reason  string
	Made    int64     // in microseconds since 1970
	Until   time.Time // zero for ever; a time in the past lifts the ban
}

// banMemory is how long a record is kept at least, to outvote older ones.
const banMemory = 24 * time.Hour

// Over reports whether the ban has ended.
func (b Ban) Over(now time.Time) bool { return !b.Until.IsZero() && !b.Until.After(now) }

// KeptUntil returns when the record may be forgotten, or zero for never.
func (b Ban) KeptUntil() time.Time {
	remembered := time.UnixMicro(b.Made).Add(banMemory)
	if b.Until.IsZero() || b.Until.After(remembered) {
		return b.Until
	}
	return remembered
}

func (b Ban) forgotten(now time.Time) bool { return !b.Until.IsZero() && !b.KeptUntil().After(now) }
