package gametest

import (
	"errors"
	"maps"
	"time"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/link"
	"github.com/umpire/umpire/internal/wire"
)

// joinLimit is how long a join may take, in simulated time, on the worst of links or with the longest delay.
const joinLimit = 20 * time.Minute

// A Client is a bot.Client on a simulated link to a test's room or server.
type Client struct {
	*bot.Client
	// Player is the server's side of the client, or nil if it was refused. On a server it changes with each move, which the client follows.
	Player *game.Player
	// Err is why the connection ended, or nil while it lasts.
	Err *bot.Error
	// ClockRate is how fast the client's clock runs. It starts at 1.
	ClockRate float64
	// FrameTime is how long the page takes over each frame. A frame runs all the
	// steps that are due, up to half a second of them. Between frames, syncs are
	// applied and acknowledged on time. With 0 there is a frame in every Step.
	FrameTime time.Duration
	// Hidden stops the frames, as in a hidden tab. Syncs are still applied and acknowledged.
	Hidden bool
	// Paused stops the whole client, as in a page that the browser has frozen. Messages wait.
	Paused bool
	// OnReceive, if set, sees each of the server's messages first.
	OnReceive func(msg []byte)
	// Tamper, if set, replaces the bytes of each of the client's updates. A nil result
	// sends nothing. To change what an update says, use Hostile, which takes its place.
	// Once it has changed an update, or SendRaw has been called, the connection's
	// later updates are in the protocol's long form, which depends on no earlier one.
	Tamper func(update []byte) []byte

	stage       *stage
	kind        *host.Type // of its room; on a server, nil until it has had one
	connect     func()     // steps until it has a full state or is refused
	visit       *visit     // nil unless it joined a server
	controls    host.Client
	hostile     *Hostile
	mentions    map[ecs.Entity]mention
	heard       linkRecord // kept while the room has an oracle
	join        host.Join
	link        Link
	model       *link.Model
	address     string // on a server
	pipe        *line
	ending      *host.CloseError // why the seat ended, or nil
	parting     *host.Parting    // its last sync, or nil
	partingEnds time.Duration
	returning   bool // it resumes when its link ends, since the room has restarted
	clock       time.Duration
	clockedAt   time.Duration // the stage's time when clock was last moved on
	drawnAt     time.Duration // the stage's time at the page's last frame
}

// A line is one connection, as its client sees it.
type line struct {
	*link.Pipe
	written   updateReader // of what the bot writes
	tampering tampering
	received  int // messages
}

// A JoinOption changes how a client joins.
type JoinOption func(*Client)

// Over joins on a simulated network.
func Over(l Link) JoinOption { return func(c *Client) { c.link = l } }

// As joins as an account, with what an auth hook would have returned. On a server, Auth is not asked.
func As(user string, claims map[string]any) JoinOption {
	return func(c *Client) { c.join.User, c.join.Claims = user, claims }
}

// WithOptions joins with options for the game.
func WithOptions(options map[string]string) JoinOption {
	return func(c *Client) { c.join.Options = maps.Clone(options) }
}

// WithData joins a room of [Open] with what a move or a reservation would have brought.
func WithData(data ...game.Value) JoinOption {
	return func(c *Client) {
		var err error
		c.join.Data, err = games.Values(data)
		if err != nil {
			c.stage.t.Fatalf("gametest.WithData: %v", err)
		}
	}
}

// Spectating joins as a spectator. That is refused unless the room type has MaxSpectators.
func Spectating() JoinOption { return func(c *Client) { c.join.Spectator = true } }

// From joins a server from an IP address. By default each client has one of its own.
func From(address string) JoinOption { return func(c *Client) { c.address = address } }

// Before runs f before the client connects, to add callbacks that see its first state.
func Before(f func(*Client)) JoinOption { return f }

// newClient adds a client that has yet to connect. Its link's randomness follows the seed.
func (s *stage) newClient(seed uint64, join host.Join, options []JoinOption) *Client {
	c := &Client{Client: &bot.Client{}, ClockRate: 1, stage: s, join: join, clockedAt: s.now()}
	c.controls, c.mentions = bot.Internals(host.Door{}, c.Client), map[ecs.Entity]mention{}
	c.controls.Overhear(c.noteMention)
	for _, option := range options {
		option(c)
	}
	s.clients = append(s.clients, c)
	c.model = link.NewModel(c.link.profile(), seed<<16+uint64(len(s.clients)), s.now())
	return c
}

func (c *Client) frame() {
	now := c.stage.now()
	c.clock, c.clockedAt = c.clock+c.scaled(now-c.clockedAt), now
	if c.Err != nil && c.ending != nil && c.stage.now() >= c.partingEnds { // no resume can answer its calls now
		c.controls.Disconnect(&bot.Error{Code: wire.CloseName(c.ending.Code), Message: c.ending.Reason})
	}
	if c.Paused {
		return
	}
	if c.Err != nil {
		if !c.Hidden { // a page goes on predicting its sets while its link is down
			c.controls.Update(c.clock, func([]byte) {})
		}
		return
	}
	for {
		msg, arrived, ok := c.pipe.ClientReceive()
		if !ok {
			break
		}
		c.pipe.received++
		if !c.receive(msg, arrived) {
			return
		}
	}
	if c.visit != nil && c.visit.tendCrossing() {
		return
	}
	if code, reason, closed := c.pipe.ClientClosed(); closed {
		c.end(code, reason)
		return
	}
	if c.Hidden || now-c.drawnAt < c.FrameTime-time.Microsecond {
		c.controls.KeepAlive(c.clock, c.send)
		return
	}
	c.drawnAt = now
	c.controls.Update(c.clock, c.send)
}

// receive takes one of the server's messages, and reports whether the connection goes on.
func (c *Client) receive(msg []byte, arrived time.Duration) bool {
	if c.OnReceive != nil {
		c.OnReceive(msg)
	}
	if c.visit != nil && c.visit.follow(msg) {
		return false
	}
	if err := c.controls.Receive(msg, c.clock-c.scaled(c.stage.now()-arrived)); err != nil {
		c.stage.t.Fatalf("%s could not read the server's message: %v", c.join.Key, err)
	}
	if c.Err == nil && c.visit != nil {
		c.visit.takeOffer()
	}
	return c.Err == nil // or else a callback has left, or dropped the link
}

func (c *Client) send(update []byte) {
	ops := c.pipe.written.read(update)
	if c.hostile != nil {
		c.hostile.intercept(ops)
		return
	}
	update = c.pipe.tampering.outgoing(update, ops, c.Tamper)
	if update != nil {
		c.pipe.ClientSend(update)
	}
}

func (c *Client) scaled(d time.Duration) time.Duration {
	return time.Duration(float64(d) * c.ClockRate)
}

func (c *Client) end(code int, reason string) {
	c.Err, _ = errors.AsType[*bot.Error](c.controls.CloseError(code, reason))
	c.controls.Disconnect(c.Err)
}

// SendRaw sends any bytes as a message, as a hostile client could.
func (c *Client) SendRaw(msg []byte) { c.pipe.ClientSend(c.pipe.tampering.forged(msg)) }

// Stall holds up what is sent in either direction, from now until d has passed.
func (c *Client) Stall(d time.Duration) { c.model.Hold(c.stage.now() + d) }

// Leave sends what waits, and gives up the seat. No callback runs afterwards.
func (c *Client) Leave() {
	c.controls.Leave()
	if c.Err == nil { // by the next sync's time, the client has sent all that it did
		c.controls.Update(c.clock+time.Duration(float64(c.kind.FramesPerSync)*(1/float64(c.kind.TickRate))*float64(time.Second)), c.send)
	}
	c.pipe.ClientClose(wire.CloseLeft)
	c.visit.stopCrossing(wire.CloseLeft)
	c.end(wire.CloseLeft, "")
}

// Drop loses the link, and all that was on it. The room keeps the seat for Resume.
func (c *Client) Drop() {
	c.pipe.Cut(wire.CloseLost)
	c.visit.stopCrossing(wire.CloseLost)
	c.end(wire.CloseLost, "")
}

// Resume reconnects, and steps until the client has full state again or is refused.
func (c *Client) Resume() {
	c.stage.t.Helper()
	c.controls.Disconnect(&bot.Error{Code: "lost", Message: "the client reconnected"})
	c.join.Resuming, c.join.Progress = true, c.controls.Progress()
	c.connect()
}
