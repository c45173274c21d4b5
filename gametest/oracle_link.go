package gametest

import (
	"slices"

	"github.com/umpire/umpire/internal/wire"
)

// The guarantees' numbers, in seconds.
const (
	jitterBuffer  = 0.15
	longestGap    = 0.25 // between the updates of a live link
	longestTrip   = 0.5  // that counts
	longestFrame  = 0.5  // that counts
	frameMemory   = 10.0 // for which a long frame is recent
	silenceMargin = 0.05 // by which a silence may pass the grace period
	slowestWear   = 0.05 // of a silence, in each second
)

// A linkRecord is what the oracle knows of one client's link, from what reached the room and when.
type linkRecord struct {
	begun      bool
	lastUpdate float64 // on the links' clock; at first, when the client was seated
	acked      uint64  // the newest tick
	usual      float64 // the least age of an acknowledgement
	silences   []spell
	frames     []spell
}

// A spell is a length of time that was seen at a time on the oracle's clock.
type spell struct{ length, at float64 }

// A linkState is what a link excuses, in seconds.
type linkState struct {
	silence float64
	lag     float64 // how late news from the game may take hold
}

// seated starts the wait for a client's first update. A reconnect ends no wait.
func (l *linkRecord) seated(linkTime float64) {
	if !l.begun {
		l.begun, l.lastUpdate = true, linkTime
	}
}

// update takes in an update as it reaches the room.
func (l *linkRecord) update(o *Oracle, ops []wire.Op) {
	linkTime := o.room.now().Seconds()
	l.silent(o, l.gap(o))
	l.lastUpdate = linkTime

	var step, frame float64
	for _, op := range ops {
		switch op.Kind {
		case wire.OpAck:
			l.ack(o, op.Number)
		case wire.OpStep:
			step = max(op.Time.Seconds(), 0)
		case wire.OpMove, wire.OpInput:
			frame, step = frame+step, 0
		default:
		}
	}
	l.frames = slices.DeleteFunc(l.frames, func(f spell) bool { return f.length <= frame || f.at < o.now-frameMemory })
	l.frames = append(l.frames, spell{frame, o.now})
}

func (l *linkRecord) ack(o *Oracle, tick uint64) {
	tick = max(tick, l.acked)
	if tick < o.firstTick || tick-o.firstTick >= uint64(len(o.tickTimes)) {
		return
	}
	age := o.room.now().Seconds() - o.tickTimes[tick-o.firstTick]
	if l.acked == 0 || age < l.usual {
		l.usual = age
	}
	l.acked = tick
	l.silent(o, age-l.usual)
}

// gap returns how far the wait for the next update has passed that of a live link.
func (l *linkRecord) gap(o *Oracle) float64 {
	return o.room.now().Seconds() - l.lastUpdate - longestGap
}

func (l *linkRecord) silent(o *Oracle, length float64) {
	if length <= 0 {
		return
	}
	length = min(length, o.grace+silenceMargin)
	l.silences = slices.DeleteFunc(l.silences, func(s spell) bool { return o.left(s) <= length })
	l.silences = append(l.silences, spell{length, o.now + o.tick}) // updates are read before the oracle's tick begins
}

// left returns what still counts of a silence. It counts in full for its own length, and then wears off.
func (o *Oracle) left(silence spell) float64 {
	return silence.length - max(o.now-silence.at-silence.length, 0)*max(o.pace-1, slowestWear)
}

func (l *linkRecord) state(o *Oracle) linkState {
	silence, frame := min(max(l.gap(o), 0), o.grace+silenceMargin), o.tick
	for _, s := range l.silences {
		silence = max(silence, o.left(s))
	}
	if len(l.frames) > 0 {
		frame = max(frame, l.frames[0].length)
	}
	return linkState{silence, min(l.usual, longestTrip) + jitterBuffer + min(frame, longestFrame) + 2*silence}
}

// longestLag returns the most that any link's lag can be.
func (o *Oracle) longestLag() float64 {
	return longestTrip + jitterBuffer + longestFrame + 2*(o.grace+silenceMargin)
}
