package core

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/extrapolate"
	"github.com/umpire/umpire/internal/geom"
	"github.com/umpire/umpire/internal/replica"
)

const (
	// skin is how much thinner than its body a guess is, in metres, so that a rounded position does not catch on a floor's seams.
	skin = 0.02
	// blendSpan is how much further back than other poses a guess may start. It covers a stall of a second and its blend.
	blendSpan = 2500 * time.Millisecond
)

// extrapolationOf returns what clients are told of an entity in a room type with a limit. It is zero for one that holds still.
func extrapolationOf(w *ecs.World, e ecs.Entity, limit time.Duration, flat collision.Flat) extrapolate.Settings {
	var body components.Hitbox
	if own := ecs.Get[components.Extrapolate](w, e); own != nil {
		if own.Limit != 0 && (own.Limit < time.Millisecond || own.Limit > extrapolate.MaxLimit) {
			panic(fmt.Sprintf("umpire: the Extrapolate of %v has a Limit of %v: it must be from 1ms to %v, or 0", e, own.Limit, extrapolate.MaxLimit))
		}
		limit, body = own.Limit, own.Body
	}
	if limit <= 0 {
		return extrapolate.Settings{}
	}
	s := extrapolate.Settings{Limit: uint16(limit.Milliseconds())}
	if ecs.Get[components.Solid](w, e) != nil { // it would strike itself
		return s
	}
	if body == (components.Hitbox{}) {
		body = bodyOf(w, e, flat)
	}
	pressed := body.At(components.Transform{}) // lower, if it crouches
	body.Shape, body.Offset = pressed.Shape, pressed.Position
	// The largest upright capsule that the shape holds. One that is too thin for a skin is lifted instead.
	half, round := body.Shape.Half, body.Shape.Radius
	if flat.On() {
		half.Z = math.Inf(1)
	}
	radius, height := min(half.X, half.Y, half.Z)+round, 2*(half.Y+round)
	thinner := min(radius, skin*flat.Metre())
	lift := (skin*flat.Metre() - thinner) * flat.Up()
	s.Stops, s.Radius, s.Height, s.Lift = true, float32(radius-thinner), float32(height-2*thinner), float32(body.Offset.Y+lift)
	return s
}

func bodyOf(w *ecs.World, e ecs.Entity, flat collision.Flat) components.Hitbox {
	if hitbox := ecs.Get[components.Hitbox](w, e); hitbox != nil {
		return *hitbox
	}
	if limit := ecs.Get[components.SpeedLimit](w, e); limit != nil && limit.Body != nil {
		return components.BodyHitbox(*limit.Body, flat)
	}
	return components.Hitbox{}
}

// ExtrapolationBinding fills the slot that tells clients what to extrapolate, for a room type with a limit.
func ExtrapolationBinding(limit time.Duration, flat collision.Flat) Binding {
	return Binding{
		Scan: func(r *Room, slot int) func() {
			var s extrapolate.Settings
			describe := func(entities []ecs.Entity) {
				for _, e := range entities {
					s = extrapolationOf(r.World, e, limit, flat)
					if s.Limit > 0 && r.Transform(e) != nil {
						r.Encoder.SetStamped(r.Encoder.Record(e), slot, stampOf(s), reflect.ValueOf(&s).Elem())
					}
				}
			}
			if limit <= 0 {
				marked, visit := ecs.NewQuery[components.Extrapolate](r.World), func(es []ecs.Entity, _ []components.Extrapolate) { describe(es) }
				return func() { marked.Columns(visit) }
			}
			placed, visit := ecs.NewQuery[components.Transform](r.World), func(es []ecs.Entity, _ []components.Transform) { describe(es) }
			return func() { placed.Columns(visit) }
		},
		Get: func(w *ecs.World, e ecs.Entity) reflect.Value {
			s := extrapolationOf(w, e, limit, flat)
			if s.Limit == 0 || ecs.Get[components.Transform](w, e) == nil {
				return reflect.Value{}
			}
			return reflect.ValueOf(&s).Elem()
		},
	}
}

func stampOf(s extrapolate.Settings) replica.Stamp {
	bits := func(f float32) uint64 { return uint64(math.Float32bits(f)) }
	stamp := replica.Stamp{bits(s.Radius)<<32 | bits(s.Height), bits(s.Lift)<<32 | uint64(s.Limit)<<1}
	if s.Stops {
		stamp[1]++
	}
	return stamp
}

// A sent is a target as one sync gave it to clients. A guess multiplies the rounding of its samples, so it must start from the same ones.
type sent struct {
	sync     uint64
	position r3.Vec
	settings extrapolate.Settings
	path     *extrapolate.Path // once a call has needed it, so that no number of calls sweeps it twice
}

// RecordSent notes a target after a sync has been encoded, in a room that extrapolates.
func (h *History) RecordSent(e ecs.Entity, _ *components.Hitbox, _ *components.Transform) {
	if root := h.room.Root(e); root == e {
		h.recordSent(e)
	} else if h.carried != nil { // a child has no guess of its own
		h.carried.roots.recordSent(root)
	}
}

func (h *History) recordSent(e ecs.Entity) {
	l, s := h.lives.Get(e), extrapolationOf(h.room.World, e, h.room.Extrapolate, h.room.Flat)
	position, placed := h.room.Encoder.Position(e)
	if l == nil || !placed || s.Limit == 0 && l.sent == nil {
		return
	}
	if l.sent == nil {
		l.sent = make([]sent, len(l.ring))
	}
	l.sent[h.sync()%uint64(len(l.sent))] = sent{sync: h.sync(), position: position, settings: s}
}

// sentAt returns what a sync gave clients of this life, or nil.
func (l *life) sentAt(sync uint64) *sent {
	if l.sent == nil || sync < l.first || l.sent[sync%uint64(len(l.sent))].sync != sync {
		return nil
	}
	return &l.sent[sync%uint64(len(l.sent))]
}

// pathFrom returns the guess that clients make from a sync, or nil if they make none.
func (h *History) pathFrom(l *life, sync uint64) *extrapolate.Path {
	base := l.sentAt(sync)
	if base == nil || base.settings.Limit == 0 {
		return nil
	}
	if base.path == nil {
		before := func(syncs int) r3.Vec {
			for ; l.sentAt(sync-uint64(syncs)) == nil; syncs-- {
			}
			return l.sentAt(sync - uint64(syncs)).position
		}
		rate, frames := h.room.Seat.TickRate, h.room.Seat.FramesPerSync
		near, far := extrapolate.Reach(rate, frames)
		base.path = new(extrapolate.NewPath(base.settings, base.position, before(near), before(far), rate, frames, h.room.Frame))
	}
	return base.path
}

// Guessed is Held for a client that claims to have drawn guesses, or for any other if the claim is nil.
// After the claim's own time, as in a projectile's flight, its guesses fade as they would on that client.
func (h *History) Guessed(e ecs.Entity, hitbox *components.Hitbox, t *components.Transform, at time.Duration, claim *extrapolate.Claim) (Target, bool) {
	if claim == nil || at < claim.Time || at >= h.room.Now() {
		return h.Held(e, hitbox, t, at)
	}
	held, share := claim.HeldAt(at), claim.ShareAt(at)
	drawn, lived := h.pose(e, hitbox, t, held)
	if share < 1 { // a life and a hitbox's shape cannot be blended, so they come from as far back as was paid for
		paid, livedThen := h.pose(e, hitbox, t, at-time.Duration(share*float64(at-held)))
		if !lived {
			drawn, lived = paid, livedThen
		}
		drawn.hitbox = paid.hitbox
	}
	if !lived {
		return Target{}, false
	}
	l := h.lives.Get(e)
	for _, term := range slices.Backward(claim.Terms) {
		sync, weight := term.Tick/uint64(h.room.Seat.FramesPerSync), claim.WeightAt(term, at)
		if path := h.pathFrom(l, sync); path != nil && weight > 0 {
			drawn.toward(path.At(at-term.Base, h.room.CurrentLevel()), l.at(sync), weight)
		}
	}
	if share < 1 {
		truth, _ := h.pose(e, hitbox, t, at)
		drawn.toward(truth.position, &truth, 1-share)
	}
	return drawn.target(), true
}

// toward moves a pose some of the way to a position, and to another pose's rotation.
func (p *pose) toward(position r3.Vec, other *pose, share float64) {
	p.position = geom.Lerp(p.position, position, share)
	if p.hitbox.Turns {
		p.rotation = geom.Nlerp(p.rotation, other.rotation, share)
	}
}
