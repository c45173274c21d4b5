// Package bot is the Go client, for bots, load and tests.
//
// A [Client] takes bytes and time, and has no socket. [Dial] runs one over a
// real connection, [Seat] runs one inside a room, and package gametest runs
// them in simulated time. In each case the server treats it as it does a browser.
//
// A client belongs to one goroutine, on which its callbacks run.
package bot

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/asset"
	"github.com/umpire/umpire/internal/extrapolate"
	"github.com/umpire/umpire/internal/replica"
	"github.com/umpire/umpire/internal/seat"
	"github.com/umpire/umpire/internal/wire"
)

// An Error is a failed call or a closed connection. Its codes are the SDK's.
type Error struct {
	Code, Message string
}

func (e *Error) Error() string { return e.Code + ": " + e.Message }

// A Client holds a room's state as one player sees it.
type Client struct {
	// Immediate gives the game everything as it arrives. By default an entity that is drawn in the
	// past appears, changes, has its events and goes when [Entity.Drawn] reaches that moment.
	Immediate bool

	welcome  wire.Welcome
	guestKey string
	farewell wire.FarewellBody // until its close arrives
	offer    *wire.Move        // of a seat in another room, until whoever runs the client takes it
	decoder  *replica.Decoder
	synced   bool          // on this connection
	wait     time.Duration // how much longer than usual the next sync may take
	parts    wire.Parts    // of the next sync
	unsynced silence       // since a sync or a part of one
	stalled  bool
	desyncs  int
	level    collision.Level
	asset    *asset.Asset // that level stands on, once the client has it
	remote   bool         // it fetches that over HTTP
	left     bool         // no callback runs again

	agenda  agenda
	list    []*Entity // that the game has been told of
	visible map[ecs.Entity]*Entity

	extrapolated int // the slot that says how to extrapolate an entity, or -1
	blend        extrapolate.Blend
	parentSlot   int // the slot that names a child's parent, or -1

	clock   drawClock
	onDelay func(time.Duration) // from its Options; may be nil
	uplink  uplink
	calls   calls
	applied wire.Progress // the last sync that was read to its end
	writes  uint64

	driven []*Entity
	models map[string]func() model // by the input's name

	sets sets

	dialing bool                    // so the game has had no chance to listen
	early   map[string][]earlyEvent // by name, until its first listener

	described map[any]described
	overhears overhearer        // nil outside gametest
	forged    map[uint64]uint32 // the RPCs of the calls that a test has sent, by number
	on        callbacks
	onMove    []func()
	moved     bool // and onMove is yet to hear of it
}

// callbacks are those that last as long as the client is in one room.
type callbacks struct {
	step       []func(float64)
	add        []func(*Entity)
	change     []func(*Entity, string)
	remove     []func(*Entity, bool)
	correction []func(*Entity, Correction)
	stall      []func(bool)
	notice     []func(kind, message string)
	event      map[string][]func(*Entity, []byte)
}

// Joined reports whether the first full state has arrived.
func (c *Client) Joined() bool { return c.synced && !c.welcome.Final }

// Desyncs returns how many of the server's checksums have not matched what the client held.
func (c *Client) Desyncs() int { return c.desyncs }

// RoomID returns the id by which others can join the same room.
func (c *Client) RoomID() string { return c.welcome.Room }

// Invite returns the room's invite code.
func (c *Client) Invite() string { return c.welcome.Invite }

// Tick returns the server's tick at the last sync.
func (c *Client) Tick() uint64 {
	if c.decoder == nil {
		return 0
	}
	return c.decoder.Tick
}

// Me returns the client's own player, or nil before it has joined.
func (c *Client) Me() *Entity { return c.Entity(entityID(c.welcome.Player)) }

// Room returns the room's own entity, or nil before the client has joined.
func (c *Client) Room() *Entity { return c.Entity(entityID(c.welcome.RoomEntity)) }

func entityID(id [2]uint32) ecs.Entity { return ecs.FromBits(uint64(id[1])<<32 | uint64(id[0])) }

// Entity returns an entity that the client sees, or nil.
func (c *Client) Entity(id ecs.Entity) *Entity { return c.visible[id] }

// Entities returns all that the client sees, players and the room included, in
// order of arrival. The slice is valid until the next sync or frame.
func (c *Client) Entities() []*Entity { return c.list }

// OnAdd runs f for each entity that comes into view from now on.
func (c *Client) OnAdd(f func(*Entity)) { c.on.add = append(c.on.add, f) }

// OnChange runs f when a property or component of an entity in view is set or removed.
func (c *Client) OnChange(f func(e *Entity, name string)) { c.on.change = append(c.on.change, f) }

// OnRemove runs f when an entity is destroyed, or only leaves the client's view.
func (c *Client) OnRemove(f func(e *Entity, destroyed bool)) { c.on.remove = append(c.on.remove, f) }

// OnNotice runs f for the server's notices, of kind "drain" or "overload", "gap" if events were missed,
// or "delay" when a spectator's delay begins or changes.
func (c *Client) OnNotice(f func(kind, message string)) { c.on.notice = append(c.on.notice, f) }

// handle applies one of the server's messages, which arrived at a time on the
// client's own clock. After an error the connection is of no further use.
func (c *Client) handle(msg []byte, now time.Duration) error {
	if len(msg) == 0 {
		return errors.New("the server sent an empty message")
	}
	switch msg[0] {
	case wire.KindWelcome:
		return c.greet(msg[1:], now)
	case wire.KindNotice:
		var notice wire.Notice
		if err := json.Unmarshal(msg[1:], &notice); err != nil {
			return fmt.Errorf("malformed notice: %w", err)
		}
		if notice.Move != nil {
			c.offer = notice.Move
			return nil
		}
		if notice.Kind == "delay" {
			c.noteDelay(time.Duration(notice.DeadlineMs) * time.Millisecond)
		}
		each(c, c.on.notice, func(f func(string, string)) { f(notice.Kind, notice.Message) })
		return nil
	case wire.KindFarewell:
		if err := json.Unmarshal(msg[1:], &c.farewell); err != nil {
			return fmt.Errorf("malformed farewell: %w", err)
		}
		return nil
	case wire.KindWait:
		var wait wire.Wait
		if err := json.Unmarshal(msg[1:], &wait); err != nil {
			return fmt.Errorf("malformed wait: %w", err)
		}
		c.wait = time.Duration(wait.Ms) * time.Millisecond
		return nil
	case wire.KindPart:
		if c.parts.Len() > maxServerMessage {
			return fmt.Errorf("the server sent a sync of over %d bytes", maxServerMessage)
		}
		c.parts.Add(msg)
		c.wait, c.uplink.partCame = partWait, true
		c.unsynced.end(now)
		return nil
	case wire.KindSync, wire.KindFullSync:
		c.wait, msg = 0, c.parts.Finish(msg)
		if c.decoder == nil || !c.synced && msg[0] == wire.KindSync {
			return errors.New("the server sent a sync out of turn")
		}
		if err := c.decoder.Decode(msg); err != nil {
			return fmt.Errorf("malformed sync: %w", err)
		}
		if !c.synced || c.decoder.Early == 0 && c.decoder.Tick != c.applied.Tick+uint64(c.welcome.FramesPerSync) {
			c.clock.first = c.timeOf(c.decoder.Tick)
		}
		c.applied = wire.Progress{Tick: c.decoder.Tick, Early: c.decoder.Early}
		if err := c.receiveSets(); err != nil {
			return err
		}
		if c.overhears != nil {
			c.overhear(c.overhears)
		}
		c.applySync(now)
		c.unsynced.end(now)
		c.setStalled(!c.Joined())
		c.announceMove()
		return nil
	}
	return fmt.Errorf("the server sent a message of unknown kind %d", msg[0])
}

// noteDelay takes word that the next sync comes after a wait, and of another moment than the clock expects.
func (c *Client) noteDelay(wait time.Duration) {
	c.clock.rough = true // so that sync sets it afresh
	if c.onDelay != nil {
		c.onDelay(wait)
	}
}

func (c *Client) greet(text []byte, now time.Duration) error {
	var welcome wire.Welcome
	if err := json.Unmarshal(text, &welcome); err != nil {
		return fmt.Errorf("malformed welcome: %w", err)
	}
	if welcome.Protocol != wire.Version {
		return &Error{"incompatible", fmt.Sprintf("the server speaks protocol %d, and this client %d", welcome.Protocol, wire.Version)}
	}
	if err := welcome.Schema.Check(); err != nil {
		return fmt.Errorf("malformed welcome: %w", err)
	}
	if welcome.TickRate < 1 || welcome.TickRate > 1000 || welcome.FramesPerSync < 1 {
		return errors.New("malformed welcome: impossible rates")
	}
	c.disconnect(&Error{"lost", "the connection was replaced before the call was answered"})
	if c.decoder != nil && welcome.Resumed && welcome.Fingerprint == c.welcome.Fingerprint {
		welcome.Schema = c.welcome.Schema
	} else {
		c.decoder, c.list, c.described = replica.NewDecoder(welcome.Schema, welcome.FramesPerSync), nil, nil
		c.level, c.visible, c.applied = collision.Level{}, map[ecs.Entity]*Entity{}, wire.Progress{}
		c.findLevel(welcome.Level)
		c.extrapolated, c.blend = welcome.Schema.SlotNamed(extrapolate.Slot), extrapolate.Blend{}
		c.parentSlot = welcome.Schema.SlotNamed(wire.ParentSlot)
		c.calls.fail(&Error{"lost", "the seat was not resumed"}, true)
	}
	if welcome.Guest != "" {
		c.guestKey = welcome.Guest
	}
	if welcome.Final { // its close may be lost too
		welcome.Resume = c.welcome.Resume
	}
	c.sets.restart()
	c.welcome, c.writes, c.clock, c.left = welcome, 0, drawClock{}, false
	c.level.Flat, c.decoder.Flat = welcome.Flat, welcome.Flat.On()
	c.uplink = uplink{start: now, flushedAt: now, update: wire.NewPacker(welcome.TickRate)}
	return nil
}

// disconnect tells the client that its connection has gone. Calls that wait for an answer fail with err, unless a resume may yet bring one.
func (c *Client) disconnect(err error) {
	playing := c.synced
	c.synced, c.parts = false, wire.Parts{}
	c.tellAll()
	for _, e := range c.list {
		e.control, e.writes = nil, nil
	}
	c.uplink.controlled = nil
	c.endPredictions(func(*Entity) bool { return true })
	final := !passing(err) || c.welcome.ResumeMs == 0
	c.sets.disconnect(playing, final)
	c.calls.fail(err, final)
	if playing {
		c.setStalled(true)
	}
}

func (c *Client) timeOf(tick uint64) time.Duration {
	return (&seat.Config{TickRate: c.welcome.TickRate}).Time(tick)
}

// closeError explains a close frame, with the farewell that came before it.
func (c *Client) closeError(code int, reason string) *Error {
	farewell, name := c.farewell, wire.CloseName(code)
	c.farewell = wire.FarewellBody{}
	if wire.Resumable(code) { // the close frame is not the one that a farewell went with
		return &Error{name, reason}
	}
	return &Error{cmp.Or(farewell.Code, name), cmp.Or(farewell.Message, reason)}
}
