package seat

import (
	"time"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/wire"
)

// A Mirror holds the state that a delayed client should have. It is a replica.Mirror.
type Mirror interface {
	Apply(sync []byte, events []ecs.Entity)
	Acknowledge(wire.Mark)
	AppendFull(dst []byte, has wire.Mark) (sync []byte, lost bool)
}

// A delay shows a client the room as it was.
//
// To the room, a delayed seat is a client that never drops or falls behind: all that it is sent goes onto a tape.
// The tape plays into the rest of the seat, whose flow, mail and replies so work as usual, but on the ticks of
// the past. Whenever they call for a full sync it comes from the mirror, and so nothing can skip to the present.
type delay struct {
	tape   tape
	mirror Mirror
	ticks  uint64 // a whole number of syncs

	lag       uint64    // ticks, as of the last frame that was played
	played    uint64    // the tick of that frame
	making    wire.Mark // of the sync that Next has decided on
	has       wire.Mark // the last sync that the client was sent, or said that it had
	announced bool      // the client knows of the delay, and of any wait that is under way
	written   uint64    // the last count of writes that went onto the tape

	connections, callers uint64

	scratch []byte
	events  []ecs.Entity
}

// Delayed reports whether the seat's syncs go through a delay.
func (s *Seat) Delayed() bool { return s.delay != nil }

// Delay has each sync from now on, and each that waits already, reach the client some time after it was made. The
// first call takes a new mirror, and the next sync must then be full. A delay never ends, but can be as short as a sync.
func (s *Seat) Delay(length time.Duration, mirror func() Mirror) {
	if s.delay == nil {
		s.delay = &delay{mirror: mirror(), has: wire.MarkOf(s.flow.sent, 0), written: s.writtenSent}
		s.flow.begun = false
	}
	c := s.config
	period := uint64(c.FramesPerSync) * uint64(time.Second)
	ticks := max((uint64(length)*uint64(c.TickRate)+period-1)/period, 1) * uint64(c.FramesPerSync)
	if ticks != s.delay.ticks {
		s.delay.ticks, s.delay.announced = ticks, false
	}
}

// Queued reports whether syncs wait out the seat's delay.
func (s *Seat) Queued() bool { return s.delay != nil && len(s.delay.tape.frames) > 0 }

// Overfull reports whether the seat misses syncs because too much waits out its delay.
func (s *Seat) Overfull() bool { return s.delay != nil && s.delay.tape.full }

// lag returns how many ticks behind the room the client's syncs are.
func (s *Seat) lag() uint64 {
	if s.delay == nil {
		return 0
	}
	return s.delay.lag
}

// ackedFrom returns the room's tick when the sync that the client last acknowledged was sent. It is what the age of an ack is measured by.
func (s *Seat) ackedFrom(tick uint64) uint64 { return min(s.flow.acked+s.lag(), tick) }

func (d *delay) reconnect() {
	d.connections++
	d.written, d.announced = 0, false
}

func (d *delay) rewind(has wire.Progress) {
	d.has = has.Mark()
	if has.NextCall == 0 {
		d.callers++
	}
}

func (d *delay) post(event *wire.Private, fleeting bool) {
	kind := itemEvent
	if fleeting {
		kind = itemFleeting
	}
	if d.tape.full || len(d.tape.next) > maxTape/4 {
		d.tape.gap = d.tape.gap || !fleeting
		return
	}
	d.add(kind, 0, event)
}

// add returns the bytes that the record takes.
func (d *delay) add(kind itemKind, epoch uint64, record *wire.Private) int {
	d.scratch = record.Append(d.scratch[:0])
	d.tape.add(item{kind, epoch, d.scratch})
	return len(d.scratch)
}

// queueDelayed is Queue.
func (s *Seat) queueDelayed(record *wire.Private, isReply bool) {
	switch d := s.delay; {
	case s.Ended():
	case record.Tag == wire.TagSet:
		d.add(itemSet, 0, record)
	case !isReply && len(d.tape.next) > maxTape/4: // only while the tape is full, and takes no frames
	case !isReply:
		d.add(itemOwn, d.connections, record)
	case s.replies.overflowing():
		s.End(wire.CloseTooSlow, tooManyReplies)
	default:
		s.replies.delayed += d.add(itemReply, d.callers, record)
	}
}

// record is Send.
func (s *Seat) record(sync []byte) {
	d := s.delay
	if s.Written != d.written {
		d.written = s.Written
		d.add(itemOwn, d.connections, &wire.Private{Tag: wire.TagWritten, Number: s.Written})
	}
	d.tape.record(uint64(d.making>>16), uint16(d.making), sync)
}

// making notes the mark of the sync that the room is about to make, and returns what the tape wants of it.
func (s *Seat) making(mark wire.Mark) Delivery {
	s.delay.making = mark
	if !s.Streaming() {
		return Nothing
	}
	return Changes
}

// dueAt returns the sync frame at which a frame plays. An early sync goes just before the regular one that followed it.
func (s *Seat) dueAt(f *frame) uint64 {
	if f.early > 0 {
		return f.tick + uint64(s.config.FramesPerSync) + s.delay.ticks
	}
	return f.tick + s.delay.ticks
}

// nextDue returns when the oldest frame plays, or with none when one that is made at a tick would.
func (s *Seat) nextDue(tick uint64) uint64 {
	if s.Queued() {
		return s.dueAt(&s.delay.tape.frames[0])
	}
	return tick + s.delay.ticks
}

// Play sends a delayed client what is due at a sync frame, and reports whether that answers a checksum which did not match.
func (s *Seat) Play(tick uint64) (desynced bool) {
	d := s.delay
	next := s.nextDue(tick)
	if !d.announced && s.conn != nil {
		s.announceDelay(s.config.Time(max(next, tick) - tick))
	}
	if next > tick {
		return false
	}
	d.mirror.Acknowledge(wire.MarkOf(s.flow.acked, 0))
	for s.Queued() && s.dueAt(&d.tape.frames[0]) <= tick {
		f := d.tape.take()
		desynced = s.playFrame(&f, s.dueAt(&f) == tick) || desynced
	}
	if s.nextDue(tick) > tick+uint64(s.config.FramesPerSync) { // the tape was full, so a wait follows
		d.announced = false
	}
	return desynced
}

// announceDelay tells the client to set its clock afresh, from a sync that comes after a wait.
func (s *Seat) announceDelay(wait time.Duration) {
	s.delay.announced = true
	s.Notify(wire.JSON(wire.KindNotice, wire.Notice{Kind: "delay", Message: "You are watching with a delay.", DeadlineMs: wait.Milliseconds()}))
	if wait > 0 {
		s.announce(wait + s.config.Time(uint64(s.config.FramesPerSync)))
	}
}

// playFrame hands a frame to the rest of the seat. One that is not on time, since the delay was shortened, is not sent.
func (s *Seat) playFrame(f *frame, onTime bool) (desynced bool) {
	d := s.delay
	d.events = d.events[:0]
	s.mail.lost = s.mail.lost || f.gap
	for i := range f.items() {
		s.playItem(i)
	}
	d.mirror.Apply(f.data[:f.state], d.events)
	follows := d.played
	if f.early == 0 {
		follows += uint64(s.config.FramesPerSync)
	}
	if !onTime || f.tick != follows {
		s.flow.begun = false
	}
	d.played, d.lag = f.tick, d.ticks

	var delivery Delivery
	switch {
	case !onTime || f.early > 0 && !s.flow.begun:
		s.mail.endFrame()
	case f.early > 0:
		delivery = s.nextEarly(f.tick, f.early)
	default:
		delivery, desynced = s.nextRegular(f.tick)
	}
	switch delivery {
	case Nothing:
		return desynced
	case Changes:
		d.scratch = append(d.scratch[:0], f.data[:f.state]...)
	case Full:
		var lost bool
		d.scratch, lost = d.mirror.AppendFull(d.scratch[:0], d.has)
		s.mail.lost = s.mail.lost || lost
	}
	for i := range f.items() {
		if i.kind == itemSet {
			s.records = append(s.records, i.record...)
		}
	}
	d.scratch, d.has = emptied(s.send(d.scratch)), s.mark
	return desynced
}

func (s *Seat) playItem(i item) {
	switch d := s.delay; {
	case i.kind == itemEvent || i.kind == itemFleeting:
		event := i.decode()
		s.mail.add(event, i.kind == itemFleeting)
		d.events = append(d.events, event.Entity)
	case i.kind == itemReply:
		s.replies.delayed -= len(i.record)
		if i.epoch == d.callers {
			s.replies.add(i.decode())
		}
	case i.kind == itemOwn && i.epoch == d.connections && s.conn != nil:
		s.records = append(s.records, i.record...)
	}
}
