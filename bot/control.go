package bot

import (
	"math"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/internal/geom"
	"github.com/umpire/umpire/internal/upright"
	"github.com/umpire/umpire/internal/wire"
)

// fineOffset is the size, in metres, under which a correction may be only the server's answer to rounding.
// The move that reports one is not rounded, or the two could answer each other for ever.
const fineOffset = 0.002

// A Control is a client's own state of an entity that it moves. Change it in
// [Client.OnStep], and what changed is sent. The server's corrections change it too.
type Control struct {
	components.Transform
	// Velocity is the game's to use, and never sent. A reset sets it and the server's impulses add to it.
	Velocity r3.Vec
	// Mode is the movement mode to claim. A reset empties it.
	Mode string
	// Ease is the time over which a correction of position is applied. With 0 it is applied at once.
	Ease time.Duration

	epoch    uint32
	sent     components.Transform
	sentMode string
	owed     uint8 // flags that the next move must carry, changed or not
	exact    bool  // the next move answers a rotation or a fine offset
	format   [2]byte
	offsets  []r3.Vec // not yet wholly applied, oldest first
	progress uint64
	easeLeft float64 // seconds
}

// A Correction is the server's change to an entity that the client moves.
type Correction struct {
	// Offset is how far it moves the entity. It is zero if only the rotation, scale or velocity changed.
	Offset r3.Vec
	// Reset says that the entity was put somewhere, as by a teleport, rather than nudged.
	Reset bool
}

// OnCorrection runs f for each correction as it arrives. Gaining control is not one.
func (c *Client) OnCorrection(f func(*Entity, Correction)) {
	c.on.correction = append(c.on.correction, f)
}

// Controlled returns the entities that the client moves. The slice is valid until the next sync.
func (c *Client) Controlled() []*Entity { return c.uplink.controlled }

func (c *Client) reset(e *Entity, record *wire.Private) {
	had := e.control != nil
	if !had {
		e.control, c.uplink.controlled = &Control{}, append(c.uplink.controlled, e)
	}
	offset := r3.Sub(record.Position, e.control.Position)
	at := components.Transform{Position: record.Position, Rotation: record.Rotation, Scale: record.Scale}
	*e.control = Control{Transform: at, Velocity: record.Velocity, Ease: e.control.Ease, epoch: record.Epoch, sent: at}
	if had {
		c.corrected(e, Correction{Offset: offset, Reset: true})
	}
}

func (c *Client) correct(e *Entity, record *wire.Private) {
	k := e.control
	if record.Has&wire.HasPosition != 0 {
		k.offsets, k.easeLeft = append(k.offsets, record.Position), k.Ease.Seconds()
	}
	if record.Has&wire.HasRotation != 0 {
		k.Rotation, k.exact = record.Rotation, true
	}
	if record.Has&wire.HasScale != 0 {
		k.Scale = record.Scale
	}
	k.Velocity = r3.Add(k.Velocity, record.Velocity)
	k.owed |= record.Has & (wire.HasRotation | wire.HasScale)
	c.corrected(e, Correction{Offset: record.Position})
}

func (c *Client) corrected(e *Entity, correction Correction) {
	c.note(news{kind: told, entity: e, tell: func() {
		each(c, c.on.correction, func(f func(*Entity, Correction)) { f(e, correction) })
	}})
}

// ease applies one step's share of the queued corrections.
func (k *Control) ease(dt float64) {
	const unit = wire.ProgressUnit
	units := uint64(len(k.offsets))*unit - k.progress%unit
	if k.easeLeft > dt {
		units = uint64(math.Ceil(float64(units) * dt / k.easeLeft))
	}
	k.easeLeft -= dt
	for units > 0 {
		part := min(units, unit-k.progress%unit)
		k.Position = r3.Add(k.Position, r3.Scale(float64(part)/unit, k.offsets[0]))
		k.owed |= wire.HasPosition | wire.HasProgress
		k.exact = k.exact || geom.Length(k.offsets[0]) < fineOffset
		units, k.progress = units-part, k.progress+part
		if k.progress%unit == 0 {
			k.offsets = k.offsets[1:]
		}
	}
}

// holdIfFrozen keeps a frozen entity's control where the server has it, with no position to send.
// The corrections that this leaves unacknowledged end with the reset that releases the entity.
func (e *Entity) holdIfFrozen() {
	if !e.Frozen() {
		return
	}
	k, at := e.control, e.Latest().Position
	k.Position, k.sent.Position, k.Velocity = at, at, r3.Vec{}
	k.owed &^= wire.HasPosition | wire.HasProgress
}

// move returns the op for what changed in this step, if anything did.
func (e *Entity) move() (move wire.Sample, changed bool) {
	k := e.control
	now, frame := k.Filled(), upright.Of(e.client.welcome.Flat)
	now.Position, now.Rotation, now.Scale = frame.Point(now.Position), frame.Turn(now.Rotation), frame.Size(now.Scale)
	op := wire.Op{
		Kind: wire.OpMove, Has: k.owed, Entity: e.ID(), Epoch: k.epoch, Number: k.progress,
		Position: now.Position, Rotation: now.Rotation, Scale: now.Scale,
	}
	if now.Position != k.sent.Position {
		op.Has |= wire.HasPosition
	}
	if op.Has&wire.HasPosition != 0 {
		op.Has |= wire.Width(now.Position)
	}
	if now.Rotation != k.sent.Rotation {
		op.Has |= wire.HasRotation
	}
	if now.Scale != k.sent.Scale {
		op.Has |= wire.HasScale
	}
	if k.Mode != k.sentMode {
		op.Has, op.Data = op.Has|wire.HasMode, []byte(k.Mode)
	}
	changed = op.Has != 0
	if frame.Flat() {
		op.Has |= wire.Flat
	}
	if e.held.HasTrack {
		precision := e.held.Track.Precision()
		k.format = e.client.uplink.update.MoveFormat(precision.Position, precision.Rotation)
	}
	move = wire.Sample{Op: op, Format: k.format[:], Exact: k.exact || !e.held.HasTrack}
	k.sent, k.sentMode, k.owed, k.exact = now, k.Mode, 0, false
	return move, changed
}
