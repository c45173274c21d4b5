package honest

import (
	"slices"
	"time"

	"github.com/umpire/umpire/bench/internal/arena"
	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/gametest"
)

// A page is a player in trouble. Its times are the case's ticks.
type page struct {
	*arena.Player
	run *run

	until     map[string]int // when each kind of trouble ends
	frame     int            // of a slow page
	dropped   bool
	stalledAt int
	steppedAt int
	enduredAt int
	batch     int // steps in this frame
	// The steps in the longest frame that may still be on its way, and when that was.
	lastFrame, lastFrameAt int
	moving                 bool // in its last step

	// An absence is a stretch in which the link is stalled or down, or the page is stopped.
	absent     bool
	absentAt   int
	absentSync uint64 // the room's tick then
	waking     bool   // it has been hidden, paused or dropped, and has taken no step since
	stopped    int    // ticks for which the page has been stopped since its avatar left the ground
	overdue    bool   // the server has had the avatar in the air since an absence passed the grace period

	syncs    []uint64 // the newest sync at each of the last few steps, oldest first
	unmarked int      // steps
	marked   travel
}

func (r *run) open(c *gametest.Client) *page {
	p := &page{Player: r.game.Play(c), run: r, until: map[string]int{}, moving: true}
	p.OnMove = func(s arena.Stride) {
		if p != r.owner() { // it has yet to hear of a hand-over
			return
		}
		r.ledger.step(s, r.tick())
		p.moving = s.From != s.To
		r.path = append(r.path, s.To)
		if !s.Airborne && !p.absent {
			p.stopped = 0
		}
	}
	c.OnStep(func(float64) { p.step() })
	c.OnCorrection(func(_ *bot.Entity, c bot.Correction) { r.corrected(p, c) })
	bot.On(c.Client, arena.Offered, func(_ *bot.Entity, offer arena.Offer) {
		if now := r.game.Game.Tick(); r.causes.inOutage() { // which may have held the offer up until it lapsed
			r.causes.add(byOutage, now, now+uint64(offer.For))
		}
	})
	return p
}

func (p *page) begin(t Trouble, tick int) {
	r, now := p.run, p.run.game.Game.Tick()
	switch t.Is {
	case Stall:
		if tick < p.until[Stall] { // a link has one stall at a time
			return
		}
		p.Stall(arena.Time(t.For))
		p.stalledAt = tick
		switch {
		case r.causes.inOutage(): // the last one has used up the grace period
			r.causes.add(byOutage, now, now+uint64(t.For))
			r.ledger.allowed += arena.Time(t.For).Seconds()
		case t.For > grace:
			r.causes.add(byOutage, now, now)
			r.ledger.allow(t.For - grace)
		}
	case Drop:
		if p.dropped {
			return
		}
		p.Drop()
		p.dropped = true
		r.causes.add(byBadLink, now, now+1) // before a mark can close the account
		// No server can play what it never read: a frame, what was in flight, and what a stall or a hitch was holding.
		link := links[r.Link]
		flight := int((link.Delay + 3*link.Jitter) / arena.Time(1))
		unread := 0
		if tick <= r.hitched {
			unread = tick - r.hitchedAt
		}
		lost := p.lastFrame + flight + unread
		if p.until[Stall] > 0 && tick-unread <= p.until[Stall]+flight {
			lost += min(max(tick-unread-p.stalledAt, 0), grace)
		}
		r.ledger.writeOff(tick - lost - 1)
	case Hidden, Paused:
		if t.For > grace { // which the server cannot tell from a stall
			r.ledger.allow(t.For - grace)
			r.causes.add(byBadLink, now, now+uint64(t.For))
		}
	case Slow:
		p.frame = t.Frame
	}
	p.until[t.Is] = max(p.until[t.Is], tick+t.For)
}

// endure sets the client up for a tick.
func (p *page) endure(tick int) {
	p.Hidden, p.Paused, p.FrameTime = tick < p.until[Hidden], tick < p.until[Paused], 0
	if tick < p.until[Slow] {
		p.FrameTime = arena.Time(p.frame)
	}
	p.waking = p.waking || p.Hidden || p.Paused || p.dropped
	stopped := p.waking
	absent := stopped || tick < p.until[Stall]
	if absent && !p.absent {
		p.absentAt, p.absentSync = tick-p.stopped, p.run.game.Game.Tick()
		if stopped || p.FrameTime > 0 { // it began with its last frame
			p.absentAt -= tick - p.steppedAt
		}
	}
	if stopped {
		p.stopped += tick - p.enduredAt // a reconnect takes several ticks
	}
	p.absent, p.enduredAt = absent, tick
}

// judgeAbsence notes whether, at this tick, the owner has been away for longer than the grace
// period. A stall that long is an outage anywhere. Any other absence is one only on the move
// or in the air, and then it lasts until the server has the avatar down.
func (p *page) judgeAbsence(grounded bool) {
	r, tick, now := p.run, p.run.tick(), p.run.game.Game.Tick()
	stalled := tick <= p.until[Stall]
	past := p.absent && tick-p.absentAt > grace || p.FrameTime > 0 && p.stopped+p.frame > grace
	p.overdue = past && (p.moving || r.causes.moved(p.absentSync)) || !grounded && (p.overdue || past)
	if p.overdue || stalled && p.until[Stall]-p.stalledAt > grace {
		r.causes.add(byOutage, min(p.absentSync, now), now)
	}
	if p.absent && slices.ContainsFunc(r.causes, func(c cause) bool { return c.why == byPush && c.last+second >= p.absentSync }) {
		r.causes.add(byPush, now, now) // which is still under way, and waits for nobody
	}
	if stalled || p.dropped {
		r.causes.add(byBadLink, now, now)
	}
}

// step follows the player's own, and now and then marks the timeline.
func (p *page) step() {
	r := p.run
	if p.steppedAt != r.tick() {
		p.steppedAt, p.batch = r.tick(), 0
	}
	p.batch++
	p.waking = false
	if p.batch >= p.lastFrame || p.steppedAt > p.lastFrameAt+second/4 {
		p.lastFrame, p.lastFrameAt = p.batch, p.steppedAt
	}
	p.syncs = append(p.syncs[max(len(p.syncs)-easeSteps, 0):], p.Tick())
	p.unmarked++
	avatar := p.Entity(r.game.Avatar)
	if avatar == nil || !avatar.Mine() {
		return
	}
	if k := avatar.Control(); k != nil && r.Ease {
		k.Ease = 100 * time.Millisecond
	}
	moved := p.marked != r.ledger.owners
	if p == r.owner() && (moved && p.unmarked >= markEvery || p.unmarked >= markSoon && r.causes.awaits(p.syncs[0])) {
		bot.Send(avatar, arena.Mark, uint32(len(r.marks)))
		r.marks = append(r.marks, mark{heard: p.syncs[0], moved: r.ledger.owners, steps: len(r.path)})
		p.unmarked, p.marked = 0, r.ledger.owners
	}
}
