// Package host is the contract between a room and whoever runs it: package
// runner, and a room's own bots. It keeps those controls out of the author's API.
package host

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/wire"
)

// A Conn is a client's link, as a room pulls and pushes it. No method blocks.
type Conn interface {
	// Receive returns the next message, which is valid until the next call.
	Receive() ([]byte, bool)
	// Send queues a message. It does not keep msg.
	Send(msg []byte)
	// SendPart is Send for one of several messages that carry one sync, up to the next Send.
	SendPart(msg []byte)
	// Unsent returns how many of the bytes that were sent the server still holds.
	Unsent() int
	// Close ends the link, after what was sent.
	Close(code int, reason string)
	// Closed reports the close code, once the link has ended and Receive has drained it.
	Closed() (code int, closed bool)
}

// Limits bound what one client can make a room do.
type Limits struct {
	Values     wire.ValueLimits
	MaxMessage int           // bytes; the transport enforces it and the room announces it
	Entities   int           // owned by one player at once
	Silence    time.Duration // after which the transport drops a link; the room announces it

	PendingCalls        int // one player's calls that are unanswered, and separately the Room.Go work of their calls
	Spawns              int // living entities that one player's calls spawned, and separately their timers and scripts
	ReplyBytes          int // unacknowledged by one player, past which their calls wait
	EventBytesPerSecond int // that one player's calls send to the room
}

// DefaultLimits apply unless the operator sets others.
var DefaultLimits = Limits{
	Values: wire.DefaultValueLimits, MaxMessage: 64 << 10, Entities: 1024,
	PendingCalls: 256, Spawns: 16 << 10, ReplyBytes: 1 << 20, EventBytesPerSecond: 256 << 10,
}

// Config is what a room needs from whoever runs it. The room calls its
// functions on its own goroutine.
type Config struct {
	ID, Invite string
	Name       string            // that server code gave it, or ""
	Params     Values            // likewise
	Seed       *uint64           // fixes Room.Rand, for tests; with nil its seed is 256 secret bits
	Metadata   map[string]string // the creator's filter; the room owns the map
	Private    bool
	URL        string           // the server's public one, if it is in a cluster
	Types      map[string]*Type // the server's, by name; nil if there is no server
	Limits     Limits
	Log        *slog.Logger
	Context    context.Context // for slow work, which may outlive the room

	// Post runs f on the room's goroutine before a later step. Any goroutine may call it.
	Post func(f func())
	// Later is Post for the room's own goroutine. A replay can repeat it.
	Later func(f func())
	// Mail has Room.Mail called before a later step. Any goroutine may call it.
	Mail func(task string, data []byte)
	// Go runs slow work off the room's goroutine, and has then called with its outcome before a later step.
	Go func(work func() Outcome, then func(Outcome))
	// Ask puts a question to the server's exchange, and has then called between two later steps.
	Ask func(method string, question []byte, then func(answer []byte, err error))
	// Panicked takes a panic that the room recovered, so that its other hooks
	// could still run. The host must then close the room.
	Panicked func(cause any)
	// Survived takes a panic that the room recovered and can undo. The host reports it, and the room goes on.
	Survived func(what string, cause any)
	// Time, unless nil, runs one system, so that the host can measure it.
	Time func(system string, run func())
	// Refused, unless nil, is told of each refusal.
	Refused func(Refusal)
	// Observer, unless nil, is told what the game does to entities.
	Observer Observer
	// Recorder is nil unless the room is recorded or replayed.
	Recorder Recorder

	Topics Topics

	// Ledger is nil unless the type has saves or leaderboards.
	Ledger Ledger
	Saves  RoomSaves

	// Restore, unless nil, takes the place of Setup. The snapshot has the Params, Metadata and Private.
	Restore *Restore
}

// An Outcome is what slow work came to.
type Outcome struct {
	Data []byte
	Err  error
	Run  func() // from game.Room.Go; a recording cannot hold it
}

// Topics is one room's link to the others. Neither method blocks.
type Topics interface {
	// Publish sends a message to every subscriber, the room itself included. It keeps
	// the message, and fails if it knows that a subscriber will miss it.
	Publish(topic string, message []byte) error
	// Subscribe posts a call of deliver for each message, until cancel or the room's end.
	Subscribe(topic string, deliver func(message []byte)) (cancel func())
}

// Status is what the directory shows of a room.
type Status struct {
	Version  uint64      // rises when anything else here changes
	Closed   *CloseError // why the room has closed, or nil
	Over     bool        // the game has ended, and none of its code may run: the room only plays out its spectators' delays
	Locked   bool
	Private  bool
	KeepOpen bool // while it is empty
	// Awaiting says that its players are to come back. While it is empty it is paused, and ends only if its place is needed.
	Awaiting bool
	Metadata map[string]string // the room's own map: copy it to keep it
	Listed   []string          // the keys of Metadata that the game set; likewise the room's own
}

// A Room is a game.Room's controls. One goroutine uses it, and a panic in the
// game's code passes to the caller.
type Room interface {
	// Join seats or resumes a player at the start of the next step.
	Join(Join)
	// Kick ends the seat of a key, or refuses its join if that is still waiting.
	Kick(key string, why *CloseError)
	// Reserve has the room expect some players, until each joins with their key.
	Reserve(Reserve)
	// Unreserve says that the player of a key will not come.
	Unreserve(key string)
	// Send moves players to another room.
	Send(Send)
	// Step runs one tick.
	Step()
	// Stir comes before an input that a Prompt room takes. The next Wake or Step then sends what came of it.
	Stir()
	// Wake has a Prompt room, between two steps, seat those who wait, run the calls that need not wait for a tick, and send an early sync.
	Wake()
	// Skip says that the host lost d of real time and will not catch it up.
	// Clients' clocks ran on meanwhile, and they are not to blame.
	Skip(d time.Duration)
	// Late says that the next ticks will come sooner than usual, to catch up d.
	Late(d time.Duration)
	// Saved brings the news from the room's Ledger.
	Saved(SaveNews)
	// Mail brings a value that was posted to a game.Task.
	Mail(task string, data []byte)
	// Notify sends a notice to every player.
	Notify(wire.Notice)
	// Drain says that the server will stop. The room tells the game and its players,
	// seats nobody new, and closes when its last player has left or the time is up.
	Drain(left time.Duration)
	// Close ends every link, and then runs the game's leave and close hooks, even
	// after a panic. It does nothing the second time.
	Close(why *CloseError)
	Status() Status
	Inspected
	Portable
}

// Inspected is what may be read of a room without changing its play.
type Inspected interface {
	// Inspect describes the room and one entity, and has bytes counted by component until StopInspecting.
	Inspect(focus, viewer ecs.Entity) Inspection
	StopInspecting()
	// Roster describes the players alone, which costs far less.
	Roster() []Player
}

// A Type is a checked game.Type, with its defaults filled in.
type Type struct {
	Name           string
	Version        string   // the game's own
	Plugins        []string // the SDK's entry points that a page needs
	Meshes         bool     // its levels may have some, which a page needs the steps' module for
	Fingerprint    string   // of the Schema, the Constants and the code of the Steps
	MaxPlayers     int
	MaxSpectators  int
	OneSeat        OneSeat
	ServerMade     bool
	Flat           collision.Flat
	TickRate       int
	FramesPerSync  int
	Prompt         bool // it is slow, and acts between its ticks
	ReconnectGrace time.Duration
	Schema         *wire.Schema
	Constants      wire.Constants
	Steps          []Step
	Saves          []Save
	NeedsStore     bool          // it has saves, leaderboards or worlds
	Snapshots      bool          // it has the hooks
	Persist        time.Duration // how often a room with a name is stored, or 0
	// Open makes a room and runs the game's Setup.
	Open func(Config) Room
}

// Build returns the [Build] of a server's room type.
func (t *Type) Build() string { return Build(t.Fingerprint, t.Version) }

// Build names all that a page, a room and a server must have in common: this
// protocol, a schema's fingerprint and the game's own version.
func Build(fingerprint, version string) string {
	return fmt.Sprintf("%d/%s/%s", wire.Version, fingerprint, version)
}
