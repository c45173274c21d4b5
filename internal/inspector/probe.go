package inspector

import (
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/outline"
	"github.com/umpire/umpire/internal/wire"
)

const (
	// keptRefusals is how many a room remembers, and keptOfOne how many of those
	// may be one player's, so that a flood does not hide the others'.
	keptRefusals, keptOfOne = 200, 50
	// watchFor is how long after an inspection a room goes on counting bytes by component.
	watchFor = 5 * time.Second
)

// A Probe measures one room, and belongs to its goroutine. A nil Probe measures nothing.
type Probe struct {
	inspector *Inspector
	totals    *totals
	born      time.Time

	systems           map[string]*systemTime
	tickTime, slowest time.Duration // in all, and since the last inspection
	bytesIn, bytesOut uint64
	refusals          []refusal // oldest first
	serial            uint64

	watched      host.Inspected // while it counts bytes
	watchedUntil time.Duration
}

type systemTime struct {
	spent time.Duration
	total *atomic.Uint64
}

// A refusal stands for a run of like ones, with the figures of the last.
type refusal struct {
	host.Refusal
	serial, count uint64
	since, last   time.Duration
}

// Probe hooks a new probe into a room's config.
func (in *Inspector) Probe(roomType string, config *host.Config) *Probe {
	if in == nil {
		return nil
	}
	p := &Probe{inspector: in, totals: in.types[roomType], born: time.Now(), systems: map[string]*systemTime{}}
	config.Time, config.Refused = p.Time, p.refused
	return p
}

// now reads only the monotonic clock, which is half the work of time.Now.
func (p *Probe) now() time.Duration { return time.Since(p.born) }

// Tick runs and times a whole tick.
func (p *Probe) Tick(run func()) {
	if p == nil {
		run()
		return
	}
	start := p.now()
	run()
	took := p.now() - start
	p.totals.addTick(took)
	p.tickTime, p.slowest = p.tickTime+took, max(p.slowest, took)
	if p.watched != nil && start > p.watchedUntil {
		p.watched.StopInspecting()
		p.watched = nil
	}
}

// Time runs and times a part of a tick.
func (p *Probe) Time(name string, run func()) {
	if p == nil {
		run()
		return
	}
	start := p.now()
	run()
	took := p.now() - start
	system := p.systems[name]
	if system == nil {
		if len(p.systems) >= maxLabels {
			name = otherLabel
		}
		if system = p.systems[name]; system == nil {
			system = &systemTime{total: p.totals.systems.get(name)}
			p.systems[name] = system
		}
	}
	system.spent += took
	system.total.Add(uint64(took))
}

// Skipped counts time that an overloaded room gave up.
func (p *Probe) Skipped(lost time.Duration) {
	if p != nil {
		p.totals.skipped.Add(uint64(lost))
	}
}

// Failed counts the room as one that a fault closed.
func (p *Probe) Failed() {
	if p != nil {
		p.totals.failed.Add(1)
	}
}

func (p *Probe) refused(r host.Refusal) {
	if r.Excused {
		p.totals.excused.get(r.Rule).Add(1)
	} else {
		p.totals.refused.get(r.Rule).Add(1)
	}
	r.User, r.Rule, r.Detail = outline.Clip(r.User), outline.Clip(r.Rule), outline.Clip(r.Detail)
	now, oldest, theirs := p.now(), 0, 0
	for i := range slices.Backward(p.refusals) {
		kept := &p.refusals[i]
		if kept.Player != r.Player {
			continue
		}
		if now-kept.since < time.Second && kept.Entity == r.Entity && kept.Rule == r.Rule && kept.Detail == r.Detail && kept.Excused == r.Excused {
			kept.Refusal, kept.count, kept.last = r, kept.count+1, now
			return
		}
		oldest, theirs = i, theirs+1
	}
	if theirs >= keptOfOne {
		p.refusals = slices.Delete(p.refusals, oldest, oldest+1)
	} else if len(p.refusals) >= keptRefusals {
		p.refusals = slices.Delete(p.refusals, 0, 1)
	}
	p.serial++
	p.refusals = append(p.refusals, refusal{Refusal: r, serial: p.serial, count: 1, since: now, last: now})
}

// Amounts prints a refusal's two figures, with enough digits to tell them apart. They are text because a claim need not be finite.
func Amounts(claim, limit float64) (claimed, allowed string) {
	for digits := 4; ; digits++ {
		claimed, allowed = strconv.FormatFloat(claim, 'g', digits, 64), strconv.FormatFloat(limit, 'g', digits, 64)
		if claimed != allowed || digits == 17 || claim == limit { // 17 tell any two numbers apart
			return claimed, allowed
		}
	}
}

// Closed counts a link that ended, or a client that was turned away. It does nothing on a nil Inspector.
func (in *Inspector) Closed(code int) {
	if in != nil {
		in.closes.get(wire.CloseName(code)).Add(1)
	}
}

// Watch returns a link that counts its bytes, and how it ends.
func (p *Probe) Watch(conn host.Conn) host.Conn {
	if p == nil {
		return conn
	}
	return &link{Conn: conn, probe: p}
}

type link struct {
	host.Conn
	probe *Probe
	ended bool
}

func (l *link) Receive() ([]byte, bool) {
	msg, ok := l.Conn.Receive()
	l.probe.bytesIn += uint64(len(msg))
	return msg, ok
}

func (l *link) Send(msg []byte) {
	l.probe.bytesOut += uint64(len(msg))
	l.Conn.Send(msg)
}

func (l *link) SendPart(msg []byte) {
	l.probe.bytesOut += uint64(len(msg))
	l.Conn.SendPart(msg)
}

func (l *link) Close(code int, reason string) {
	l.end(code)
	l.Conn.Close(code, reason)
}

func (l *link) Closed() (code int, closed bool) {
	if code, closed = l.Conn.Closed(); closed {
		l.end(code)
	}
	return code, closed
}

func (l *link) end(code int) {
	if !l.ended {
		l.ended = true
		l.probe.inspector.Closed(code)
	}
}
