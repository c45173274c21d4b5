package systems

import (
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/internal/geom"
	"github.com/umpire/umpire/internal/wire"
)

const (
	// minCorrection is the smallest difference, in metres, that is worth sending. Smaller ones add up.
	minCorrection = 0.05
	// minBodyCorrection takes its place for a body, whose owner must agree with the server about the ground.
	minBodyCorrection = 0.001
	// maxCorrection is the largest, in metres, that single precision carries well. Beyond it the owner is reset.
	maxCorrection = 1000
	// maxUnacknowledged is how many corrections may be in flight. Beyond it the owner is reset.
	maxUnacknowledged = 256
	// A stretch of dropped moves gets one correction, quietFor after its last move or maxHold after its first.
	quietFor = 100 * time.Millisecond
	maxHold  = 2 * time.Second
)

// corrections is what a mover owes its owner, and what is on its way to them.
type corrections struct {
	resetDue bool
	unsent   r3.Vec
	due      uint8 // what to send at the next sync, however small: wire.HasPosition and the rest

	sent     []correction // not yet applied in full, oldest first
	progress uint64       // acknowledged in this epoch, in wire.ProgressUnit

	heldSince, heldUntil time.Duration
	dropping             bool // the last move was not paid for
}

type correction struct {
	delta r3.Vec
	tick  uint64
}

// acknowledge takes the owner's progress through the corrections. It counts
// only against what was sent, and reports whether the claim was possible.
func (m *mover) acknowledge(progress uint64) bool {
	finished := m.progress / wire.ProgressUnit
	limit := (finished + uint64(len(m.sent))) * wire.ProgressUnit
	possible := m.progress <= progress && progress <= limit
	m.progress = min(max(progress, m.progress), limit)
	m.sent = m.sent[:copy(m.sent, m.sent[m.progress/wire.ProgressUnit-finished:])]

	if m.progress/wire.ProgressUnit != finished {
		m.ignored = 0
	}

	before := m.Unacknowledged
	m.Unacknowledged = r3.Vec{}
	remaining := 1 - float64(m.progress%wire.ProgressUnit)/wire.ProgressUnit
	for _, sent := range m.sent {
		m.Unacknowledged, remaining = r3.Add(m.Unacknowledged, r3.Scale(remaining, sent.delta)), 1
	}
	if m.nudged && m.Unacknowledged != before {
		m.leeway += geom.Length(r3.Sub(before, m.Unacknowledged)) + slack
	}
	return possible
}

// hold delays corrections while dropped moves keep coming.
func (m *mover) hold(now time.Duration) {
	if now >= m.heldUntil {
		m.heldSince = now
	}
	m.heldUntil = min(now+quietFor, m.heldSince+maxHold)
}

// sendCorrections queues each owner's resets and corrections for this sync.
func (o *ownership) sendCorrections() {
	o.observeAll()
	for _, m := range o.moving {
		if m.owner == nil {
			continue
		}
		if !geom.Within(m.unsent, maxCorrection) || len(m.sent) >= maxUnacknowledged {
			m.reset()
		}
		o.mend(m)
		switch {
		case !m.owner.Seat.Streaming() || m.falling:
		case m.resetDue:
			m.sendReset()
			m.seen, m.launchedAt = o.Tick, o.Now()
		case o.Now() >= m.heldUntil:
			m.sendCorrection(o.Tick)
		default:
			continue
		}
		m.heldUntil = 0
		o.corrections.Set(m.entity, m.CorrectionState)
	}
}

func (m *mover) sendReset() {
	if m.grounded {
		m.rise = 0
	}
	m.rise, m.impulse = m.rise+m.impulse, 0
	m.owner.Seat.Queue(&wire.Private{
		Tag: wire.TagReset, Entity: m.entity, Epoch: m.Epoch, Position: m.Head, Rotation: m.rotation, Scale: m.scale,
		Velocity: r3.Vec{Y: m.rise},
	})
	m.astray, m.nudged = r3.Vec{}, false
	m.resetDue, m.due, m.unsent, m.ClientPosition = false, 0, r3.Vec{}, m.Head
}

func (m *mover) sendCorrection(tick uint64) {
	has := m.due &^ wire.HasPosition
	threshold := minCorrection - 1e-9
	if m.due&wire.HasPosition != 0 {
		threshold = 1e-4 // above the rounding of a claim
	} else if m.hasBody() {
		threshold = minBodyCorrection
	}
	delta := wire.Round32(m.unsent)
	if geom.Length(m.unsent) >= threshold {
		has |= wire.HasPosition
		m.sent = append(m.sent, correction{delta, tick})
		m.Unacknowledged, m.unsent = r3.Add(m.Unacknowledged, delta), r3.Sub(m.unsent, delta)
	}
	velocity := r3.Vec{Y: m.impulse}
	if m.impulse != 0 {
		has |= wire.HasImpulse
		m.impulses, m.impulse = append(m.impulses, impulse{tick, m.impulse}), 0
	}
	if m.due = 0; has != 0 {
		m.owner.Seat.Queue(&wire.Private{
			Tag: wire.TagCorrection, Entity: m.entity, Has: has, Position: delta, Rotation: m.rotation, Scale: m.scale, Velocity: velocity,
		})
	}
}
