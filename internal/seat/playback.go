package seat

import (
	"time"

	"github.com/umpire/umpire/internal/extrapolate"
	"github.com/umpire/umpire/internal/jitter"
	"github.com/umpire/umpire/internal/wire"
)

// maxDue bounds one tick's work for one player.
const maxDue = 1024

// playback is how far a timeline has played.
type playback struct {
	credit  credit
	buffer  buffer
	spacing spacing
	due     int           // how many of the queue's oldest entries this tick released
	spent   time.Duration // by this tick, whose calls may play before it comes

	cursor             time.Duration // client time played
	step               uint64        // the newest step that began
	stepStart, stepEnd time.Duration
	newMode            bool // the newest step that began claimed a movement mode

	waited time.Duration // from arrival to release, over all the steps that began
	began  int64
}

// restart moves the step that is playing to just before a new connection's time 0.
func (p *playback) restart() {
	p.spacing.restart()
	*p = playback{
		credit: p.credit, spacing: p.spacing, spent: p.spent, step: p.step,
		cursor: min(p.cursor-p.stepEnd, 0), stepStart: p.stepStart - p.stepEnd,
	}
}

// A Window returns for how long the rules of a call's handler remember a call, or 0.
type Window func(*Entry) time.Duration

// A turn is what one tick's playback has left to spend.
type turn struct {
	time     time.Duration // on moves and on waiting between calls
	moves    time.Duration // on moves alone
	requests int           // calls that ask for an answer
	called   bool          // it has released a call
}

// release plays one tick, and makes what comes up Due. Before the tick has come it plays no move, nor anything behind one.
func (t *Timeline) release(requests int, window Window) {
	if t.queue.size == 0 && t.cursor >= t.stepEnd {
		return
	}
	t.credit.forfeit(scaled(t.link.delayed.value, catchUpShare(t.config.Pace)))
	if t.early {
		t.play(&turn{time: t.credit.allowance(t.config.Delta, t.pace(), -t.spent), requests: requests}, window)
		return
	}
	even, makeUp := t.buffer.wanted(t.playTime(), t.resumesAt(), t.credit.span, t.pace())
	left := turn{time: t.credit.allowance(t.config.Delta, t.pace(), makeUp-t.spent), moves: even + makeUp, requests: requests}
	t.play(&left, window)
	t.buffer.unplayed = min(left.time, left.moves, t.config.Delta)
}

// resumesAt returns the client time that playback goes on from, past any pause.
func (t *Timeline) resumesAt() time.Duration {
	if e := t.queue.at(0); e != nil && t.cursor >= t.stepEnd {
		return max(t.cursor, e.At)
	}
	return t.cursor
}

// play spends a turn.
func (t *Timeline) play(left *turn, window Window) {
	for t.due < maxDue {
		e := t.queue.at(t.due)
		if e == nil || !e.moves() || e.Step != t.step {
			t.playStep(left)
			if e == nil || t.cursor < t.stepEnd || !t.begin(e, left, window) {
				return
			}
		}
		t.newMode = t.newMode || e.Has&wire.HasMode != 0
		t.due++
	}
}

// playTime is realTime without the skipped time that has yet to be made up.
func (t *Timeline) playTime() time.Duration { return t.realTime() - t.credit.owed }

// playStep moves the cursor through the step that has begun.
func (t *Timeline) playStep(left *turn) {
	played := max(t.stepEnd-t.cursor, 0)
	if t.paced() {
		played = min(played, left.time, left.moves)
		left.moves -= played
		t.spend(played, left)
	}
	t.cursor += played
}

func (t *Timeline) spend(d time.Duration, left *turn) {
	left.time -= d
	t.credit.balance -= d
	t.spent += d
}

// begin starts an entry if its turn has come. Idle time before it is skipped,
// except what the jitter buffer or a cooldown needs.
func (t *Timeline) begin(e *Entry, left *turn, window Window) bool {
	switch {
	case e.moves():
		if t.early || !t.stepReady(e, left) {
			return false
		}
		t.step, t.stepStart, t.stepEnd, t.newMode = e.Step, e.At, e.At+max(e.Delta, 0), false
		t.tolerance.queued -= t.stepEnd - t.stepStart
		t.waited, t.began = t.waited+t.now-e.Arrived, t.began+1
	case e.Kind == wire.OpCall:
		if t.now < e.notBefore || e.Number != 0 && left.requests == 0 || !t.awaitTurn(e, left) {
			return false
		}
		if e.Number != 0 {
			left.requests--
		}
		left.called = true
		t.spacing.played(e, t.now, window(e))
		t.limitHindsight(e)
	}
	t.cursor = e.At
	return true
}

func (t *Timeline) stepReady(e *Entry, left *turn) bool {
	// RPCs are dispatched after validation, so a mode that a call may grant waits for the next tick.
	if left.called && e.Kind == wire.OpMove && (t.newMode || e.Has&wire.HasMode != 0) {
		return false
	}
	if !t.paced() || e.Delta <= 0 {
		return true
	}
	return min(left.time, left.moves) > 0 && (e.At <= t.cursor || t.tolerance.queued > jitter.MaxBuffer || !t.buffer.holds(t.playTime(), e.At, t.now-e.Arrived))
}

// awaitTurn spends time until a call is as far from the last of its kind as the client
// had it, and sets its Clock. One that would wait past its deadline goes at once instead.
func (t *Timeline) awaitTurn(e *Entry, left *turn) (ready bool) {
	if !t.paced() {
		e.Clock = e.Paid
		early := t.spacing.turn(e) - e.Clock
		e.Bunched = early > 0 && early <= t.link.silence.value+t.config.Delta
		return true
	}
	wait := max(t.spacing.turn(e)-t.credit.clock(), 0)
	deadline := e.deadline
	if e.AfterOutage && t.spacing.window(e) > maxFrame { // one shot of many is little to lose, but a dash is not
		deadline += maxFrame
	}
	if wait > 0 && (e.Overflow != Accepted || t.spacing.turn(e) > deadline) {
		e.Clock, e.Bunched = t.credit.clock(), e.Overflow == Outage || e.AfterOutage
		if !e.Bunched && t.outageLag > 0 {
			e.Bunched, t.outageLag = true, t.outageLag-wait
		}
		return true
	}
	if e.Overflow == Accepted && !e.AfterOutage && !t.Hurried { // an outage's pauses would take the room that its moves need
		wait = max(wait, t.spacing.pause(e)-t.credit.clock())
	}
	// Time that has passed since the last call need not pass again. Nor may a stall that the
	// client stood through leave the clock behind, or a later call would wait for it.
	idled := t.spacing.idled(e) - t.credit.clock()
	passed := clamp(min(max(wait, idled), t.spacing.reachable(t.now-t.config.Delta, t.pace())-t.credit.clock()), 0, t.credit.balance)
	wait, t.credit.balance = max(wait-passed, 0), t.credit.balance-passed
	left.time = min(left.time, t.credit.allowance(t.config.Delta, t.pace(), 0)) // only moves make up for the last tick
	// A slow room's long steps make a client's spacing rough, and a wait for it would last until the tick.
	// Rules know nothing of the calls that this turn has released, so only its first can ask them.
	if wait > 0 && t.early && !left.called && t.Spare != nil && t.Spare(e, t.credit.clock()) {
		wait = 0
	}

	ready = wait <= left.time
	t.spend(min(wait, left.time), left)
	e.Clock = t.credit.clock()
	return ready && (t.credit.span > t.config.Delta || !t.spacing.doubles(e, t.now, t.config.Delta))
}

// limitHindsight keeps a backlog of the client's own making from adding to how far back a call is aimed.
func (t *Timeline) limitHindsight(e *Entry) {
	oldest := t.now - t.config.MaxRewind - min(t.link.silence.value, t.now-e.Arrived)
	if e.Seen < oldest {
		e.Seen, e.TooOld, e.Guess = oldest, true, nil
	}
	if e.Guess != nil { // a blend outlasts the stall that began it
		silence := t.link.silence.value
		e.Guess.Limit(e.Seen - (t.now - t.config.MaxRewind - silence - min(silence, extrapolate.Travel)))
	}
}

// Due returns the i-th entry that this tick released, or nil. It is valid
// until the next tick reads from the client.
func (t *Timeline) Due(i int) *Entry {
	if i >= t.due {
		return nil
	}
	return t.queue.at(i)
}

// Unplayed returns the fraction of a step that playback has yet to cover.
func (t *Timeline) Unplayed(step uint64) float64 {
	if step != t.step || t.cursor >= t.stepEnd {
		return 0
	}
	return float64(t.stepEnd-t.cursor) / float64(t.stepEnd-t.stepStart)
}

// Cover notes that the server has played what the client left of this tick, so the next does not make it up.
func (t *Timeline) Cover() { t.buffer.unplayed = 0 }

// Span returns how much time passed in this tick. It is longer than the tick while the room makes up time that it skipped.
func (t *Timeline) Span() time.Duration { return t.credit.span }

// MeanWait returns how long the connection's steps have waited, from their arrival to their turn.
func (t *Timeline) MeanWait() time.Duration { return t.waited / time.Duration(max(t.began, 1)) }
