package gametest

import (
	"cmp"
	"slices"

	"github.com/umpire/umpire/internal/wire"
)

// The guarantees' numbers, in seconds.
const (
	jitterBuffer  = 0.15
	longestGap    = 0.25 // between the updates of a live link
	longestTrip   = 0.5  // that counts
	longestFrame  = 0.5  // which any client can claim to have
	longestResume = 0.4  // for which a body may wait in the air for a reconnect
	silenceMargin = 0.05 // by which a silence may pass the grace period
	slowestWear   = 0.05 // of a silence, in each second
)

// A linkRecord is what the oracle knows of one client's link, from what reached the room and when.
type linkRecord struct {
	connections int
	lastUpdate  float64 // on the links' clock; at first, when the client was seated
	lastAct     float64 // likewise, of an update that held more than acknowledgements
	pause       spell   // the last wait of over two ticks that followed such an update
	acked       uint64  // the newest tick
	hasAcked    bool
	usual       float64 // the least age of an acknowledgement
	trip        float64 // the age of the last
	jitter      float64 // the most by which one has varied, beyond the wait for a sync
	step        float64 // the longest move that it has sent
	pace        float64 // the least that its entities' ServerMax has let it catch up at, or 0
	silences    []spell
	inputs      []sentInput // for sets, lately or for ticks to come
}

// A spell is a silence of some length that was seen at a time on the oracle's clock.
type spell struct{ length, at float64 }

// A linkState is what a link excuses, in seconds, and how often it has connected.
type linkState struct {
	silence      float64
	jitter, step float64
	lag          float64 // how late news from the game may take hold
	connections  int
}

// seated starts the wait for a client's first update. A reconnect ends no wait.
func (l *linkRecord) seated(linkTime float64) {
	if l.connections == 0 {
		l.lastUpdate = linkTime
	}
	l.connections, l.acked = l.connections+1, 0
}

// update takes in an update as it reaches the room.
func (l *linkRecord) update(o *Oracle, ops []wire.Op) {
	linkTime := o.room.now().Seconds()
	l.silent(o, l.gap(o))
	if wait := linkTime - l.lastUpdate; wait > 2.5*o.tick && l.lastAct == l.lastUpdate {
		l.pause = spell{wait, linkTime}
	}
	step := 0.0
	for _, op := range ops {
		switch op.Kind {
		case wire.OpAck:
			l.ack(o, op.Number)
		case wire.OpStep:
			step = min(op.Time.Seconds(), longestMove)
		case wire.OpMove:
			l.step, l.lastAct = max(l.step, step), linkTime
		case wire.OpInput:
			l.lastAct = linkTime
			l.noteInput(o, &op)
		case wire.OpPing, wire.OpResync, wire.OpGuess:
		default:
			l.lastAct = linkTime
		}
	}
	if l.lastAct == linkTime && linkTime-l.pause.at < 3.5*o.tick { // a long frame
		l.silent(o, min(l.pause.length-2*o.tick, longestFrame))
	}
	l.lastUpdate = linkTime
}

func (l *linkRecord) ack(o *Oracle, tick uint64) {
	tick = max(tick, l.acked)
	known := max(tick, o.firstTick)
	if known-o.firstTick >= uint64(len(o.tickTimes)) {
		return
	}
	age := o.room.now().Seconds() - o.tickTimes[known-o.firstTick] + float64(known-tick)*o.tick
	if !l.hasAcked || age < l.usual {
		l.usual = age
	}
	l.acked, l.hasAcked, l.trip = tick, true, age
	l.jitter = min(max(l.jitter, age-l.usual-3*o.tick), jitterBuffer)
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
	l.silences = slices.DeleteFunc(l.silences, func(s spell) bool { return s.length <= length || s.left(o, l.pace) <= 0 })
	l.silences = append(l.silences, spell{length, o.now + o.tick}) // updates are read before the oracle's tick begins
}

// left returns what still counts of a silence. It counts in full for its own length, and then wears off.
// After an outage an entity may have no time left to catch up with, and then it wears off slowest.
func (silence spell) left(o *Oracle, pace float64) float64 {
	wear := max(cmp.Or(pace, o.pace)-1, slowestWear)
	if silence.length >= o.grace {
		wear = slowestWear
	}
	return silence.length - max(o.now-silence.at-silence.length, 0)*wear
}

func (l *linkRecord) state(o *Oracle) linkState {
	most := o.grace + silenceMargin
	silence := min(max(l.gap(o), 0), most)
	for _, s := range l.silences {
		silence = max(silence, s.left(o, l.pace))
	}
	silence = max(silence, o.hitch.left(o, l.pace))
	quiet := min(l.gap(o)+longestGap, most)
	return linkState{silence, l.jitter, l.step, o.lag(l.trip, max(2*silence, quiet)), l.connections}
}

// lag returns how late news may take hold on a link with a round trip, which silence has held up for some time.
func (o *Oracle) lag(trip, heldUp float64) float64 {
	uncleared := (o.grace + silenceMargin) * max(1-(o.pace-1)/slowestWear, 0) // of a backlog, at a pace near 1
	return min(trip, longestTrip) + jitterBuffer + longestFrame + heldUp + uncleared
}

func (o *Oracle) longestLag() float64 { return o.lag(longestTrip, 2*(o.grace+silenceMargin)) }
