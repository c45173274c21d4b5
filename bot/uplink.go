package bot

import (
	"slices"
	"time"

	"github.com/umpire/umpire/internal/wire"
)

const (
	// maxCatchUp is how much time one update runs steps for. The rest is idle.
	maxCatchUp = 500 * time.Millisecond
	ackEvery   = 200 * time.Millisecond
	// dormantAfter is how long after an update the game is taken not to be drawing.
	dormantAfter = 250 * time.Millisecond
	// awayAfter is how long a wait for an update, after quick ones, is a pause and no slow frame.
	awayAfter = 360 * time.Millisecond
	// While a sync comes in parts, the client says so every reportEvery, and allows partWait more silence than usual.
	reportEvery, partWait = time.Second, 10 * time.Second
	// slowUpdates is about how many updates a second a client that moves sends to a slow room.
	slowUpdates = 20
	// updateOverhead is room in an update for the ack, guess and steps around its ops.
	updateOverhead = 128
)

// An uplink is one connection's timeline, and the updates that carry it.
type uplink struct {
	controlled []*Entity
	start      time.Duration // of the timeline, on the client's clock
	steps      uint64        // on it, run or skipped
	idle       time.Duration // saved up
	updated    bool          // on this connection
	updatedAt  time.Duration
	quickFrom  time.Duration // five seconds after the last slow frame
	dormantAt  time.Duration // the latest time at which the game was found not to be drawing, or 0 if it is

	ready       [][]byte // whole updates
	update      wire.Packer
	moves       []wire.Sample
	acked       uint64
	flushedAt   time.Duration
	unsentSteps int
	moving      bool
	urgent      bool // the server waits for an ack
	resync      bool
	partCame    bool // since the last report
	reportedAt  time.Duration

	stepping bool
	deferred []wire.Op // made during a step; they follow its moves
}

// dormant reports whether the game has stopped drawing, or has yet to start.
func (u *uplink) dormant(now time.Duration) bool { return !u.updated || now-u.updatedAt > dormantAfter }

// OnStep runs f for each of the client's fixed steps, which are as long as the room's ticks.
func (c *Client) OnStep(f func(dt float64)) { c.on.step = append(c.on.step, f) }

// update runs the steps that are due at a time on the client's own clock, and
// hands send each update that is ready. Send must not keep its argument.
func (c *Client) update(now time.Duration, send func(update []byte)) {
	if !c.tend(now, send) {
		c.sets.coast(now)
		return
	}
	u := &c.uplink
	if !u.updated && u.steps == 0 { // the first update has nothing to catch up with
		u.start = now
	}
	// A page that was hidden while its link stayed live has nothing to catch up with. The server would play
	// those steps no faster than they came, and stay behind by them. A page that is often slow needs them.
	catchUp, frame := maxCatchUp, now-u.updatedAt
	if frame > awayAfter && now > u.quickFrom && u.flushedAt >= u.updatedAt+ackEvery/2 {
		catchUp = 0
	}
	if u.updated && frame > dormantAfter {
		u.quickFrom = now + 5*time.Second
	}
	u.updated, u.updatedAt, u.dormantAt = true, now, 0
	c.draw(now)
	c.tellDue()
	for _, set := range c.sets.players {
		set.advance(now)
	}
	length := wire.TickStep(c.welcome.TickRate)
	due := c.skip(now, max(uint64(catchUp/length), 1))
	for ; u.steps < due; u.steps++ {
		c.step(length)
	}

	if u.update.Len() == 0 && u.acked != c.Tick() && (u.urgent || u.resync || now-u.flushedAt >= ackEvery) {
		c.ack()
	}
	c.flush(now, send, !c.carried() || u.unsentSteps >= c.stepsPerUpdate())
}

func (c *Client) slow() bool { return wire.Slow(c.welcome.TickRate, c.welcome.FramesPerSync) }

// acts reports whether a step could do anything. A bot that only waits and calls needs no more frames than its room has syncs.
func (c *Client) acts() bool {
	return len(c.on.step)+len(c.uplink.controlled)+len(c.driven)+len(c.sets.players) > 0
}

// stepsPerUpdate returns how many moves go together. A call waits behind them, so in a slow room they are few.
func (c *Client) stepsPerUpdate() int {
	if c.slow() {
		return (c.welcome.TickRate + slowUpdates - 1) / slowUpdates
	}
	return c.welcome.FramesPerSync
}

// carried reports whether moves will soon carry what waits.
func (c *Client) carried() bool { return c.uplink.moving && (c.uplink.unsentSteps > 0 || !c.slow()) }

// keepAlive is what a page does between frames: it acknowledges the newest sync
// if no update has gone for a while, and sends what no move will soon carry.
func (c *Client) keepAlive(now time.Duration, send func(update []byte)) {
	if !c.tend(now, send) {
		return
	}
	u := &c.uplink
	dormant := u.dormant(now)
	if dormant {
		u.dormantAt = now
		c.draw(now)
	}
	due := u.urgent || u.resync || now-u.flushedAt >= ackEvery
	if due && u.acked != c.Tick() {
		c.ack()
	}
	c.flush(now, send, due || dormant || !c.carried())
}

// tend looks after the link, and reports whether there is a room to play in.
func (c *Client) tend(now time.Duration, send func(update []byte)) bool {
	c.reportParts(now, send)
	if c.synced {
		c.checkStall(now)
	}
	return c.synced
}

// reportParts tells the server that a large sync is getting through, with a ping that asks for no pong.
func (c *Client) reportParts(now time.Duration, send func(update []byte)) {
	if u := &c.uplink; u.partCame && c.parts.Len() > 0 && now-u.reportedAt >= reportEvery {
		u.partCame, u.reportedAt = false, now
		send((&wire.Op{Kind: wire.OpPing}).Append(nil))
	}
}

// skip gives up as idle all but the last few steps that are due, and returns how many are due.
func (c *Client) skip(now time.Duration, keep uint64) (due uint64) {
	u := &c.uplink
	due = uint64(max(now-u.start+time.Microsecond, 0).Seconds() * float64(c.welcome.TickRate))
	if due > u.steps+keep {
		u.idle, u.steps = u.idle+c.timeOf(due-keep-u.steps), due-keep
	}
	return due
}

// flush sends the updates that are whole, and if all is set the one being written too.
func (c *Client) flush(now time.Duration, send func(update []byte), all bool) {
	u := &c.uplink
	if u.resync {
		u.update.Long(&wire.Op{Kind: wire.OpResync})
	}
	for _, update := range u.ready {
		send(update)
	}
	u.ready, u.urgent, u.resync = nil, false, false
	if u.update.Len() > 0 && all {
		send(u.update.Take())
		u.unsentSteps, u.flushedAt = 0, now
	}
}

func (c *Client) step(length time.Duration) {
	u, dt := &c.uplink, 1/float64(c.welcome.TickRate)
	u.stepping = true
	for _, e := range u.controlled {
		e.control.ease(dt)
		e.holdIfFrozen()
	}
	each(c, c.on.step, func(f func(float64)) { f(dt) })
	u.moves = c.appendInputs(u.moves[:0], dt)
	u.stepping = false
	for _, e := range u.controlled {
		e.holdIfFrozen()
		if move, changed := e.move(); changed {
			u.moves = append(u.moves, move)
		}
	}
	u.moving = len(u.moves) > 0 || len(c.sets.inputs) > 0
	if u.moving {
		c.open(u.update.Size(u.moves))
		u.update.Step(u.moves)
		c.sendStamped()
	} else {
		u.idle += length
	}
	u.unsentSteps++
	for _, op := range u.deferred {
		c.act(op)
	}
	u.deferred = u.deferred[:0]
}

// act puts a write, call or destroy at the present end of the timeline.
func (c *Client) act(op wire.Op) {
	u := &c.uplink
	switch {
	case !c.synced:
	case u.stepping:
		u.deferred = append(u.deferred, op)
	default:
		if u.dormantAt > 0 {
			c.skip(u.dormantAt, 0)
		}
		c.sendStamped()
		c.open(len(op.Data))
		if op.Kind == wire.OpCall { // a packed ack would round the moment that it is rewound to
			u.update.Long(&wire.Op{Kind: wire.OpAck, Number: u.acked, Time: c.drawingDelay()})
			c.claimGuesses()
		}
		u.update.Long(&op)
	}
}

// open makes room for ops, and writes the ack and idle time that must come before them.
func (c *Client) open(size int) {
	u := &c.uplink
	if u.update.Len() > 0 && u.update.Len()+size > c.welcome.MaxMessage-updateOverhead {
		u.ready = append(u.ready, slices.Clone(u.update.Take()))
	}
	if u.update.Len() == 0 || u.acked != c.Tick() {
		c.ack()
	}
	if u.idle > 0 {
		u.update.Idle(u.idle)
		u.idle = 0
	}
}

func (c *Client) ack() {
	u := &c.uplink
	u.acked = c.Tick()
	u.update.Ack(u.acked, c.drawingDelay())
}

// drawingDelay returns how far behind the last sync the client draws.
func (c *Client) drawingDelay() time.Duration {
	return c.timeOf(c.Tick()) - max(c.clock.drawing, c.clock.first)
}
