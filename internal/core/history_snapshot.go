package core

import (
	"encoding/binary"
	"math"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/seat"
)

// poseBytes is the size of a position and a rotation, as seven float32.
const poseBytes = 28

// A past is the end of a life, as far back as a shot in flight or a client that has just resumed can look.
type past struct {
	First, Last uint64 // syncs
	Teleports   uint32
	Poses       []byte // from First on; the last one lasts
	Hitboxes    []pastHitbox
}

// A pastHitbox is one that an entity had until a sync, if that is not the one that it has now.
type pastHitbox struct {
	Sync   uint64
	Hitbox components.Hitbox
}

func (h *History) save() map[ecs.Entity]past {
	pasts, reach := map[ecs.Entity]past{}, uint64((h.room.Seat.MaxRewind+seat.MaxInterpolation)/h.interval)+1
	h.Targets.Each(func(e ecs.Entity, hitbox *components.Hitbox, _ *components.Transform) {
		l := h.lives.Get(e)
		if l == nil || l.last+1 < h.sync() {
			return
		}
		p := past{First: l.last - min(l.last-l.first, reach), Last: l.last, Teleports: l.teleports}
		moved := p.Last
		for moved > p.First && l.at(moved).position == l.at(moved-1).position && l.at(moved).rotation == l.at(moved-1).rotation {
			moved--
		}
		p.Poses = make([]byte, 0, (moved-p.First+1)*poseBytes)
		for sync := p.First; sync <= p.Last; sync++ {
			at := l.at(sync)
			if sync <= moved {
				p.Poses = appendPose(p.Poses, at.position, at.rotation)
			}
			if at.hitbox != *hitbox {
				p.Hitboxes = append(p.Hitboxes, pastHitbox{sync, at.hitbox})
			}
		}
		pasts[e] = p
	})
	return pasts
}

func appendPose(dst []byte, p r3.Vec, q quat.Number) []byte {
	for _, f := range [...]float64{p.X, p.Y, p.Z, q.Real, q.Imag, q.Jmag, q.Kmag} {
		dst = binary.LittleEndian.AppendUint32(dst, math.Float32bits(float32(f)))
	}
	return dst
}

// Load gives the targets the past that was saved at the same rate of syncs.
func (h *History) Load(saved *Saved) {
	h.Targets.Each(func(e ecs.Entity, hitbox *components.Hitbox, t *components.Transform) {
		p := saved.History[e]
		if len(p.Poses) < poseBytes || p.First > p.Last || p.Last > h.sync() {
			return
		}
		h.record(e, hitbox, t) // which makes the ring
		l := h.lives.Get(e)
		l.first, l.last, l.teleports = p.Last-min(p.Last-p.First, uint64(len(l.ring)-1)), p.Last, p.Teleports
		for sync := l.first; sync <= l.last; sync++ {
			data := p.Poses[min(sync-p.First, uint64(len(p.Poses)/poseBytes-1))*poseBytes:]
			f := func(i int) float64 { return float64(math.Float32frombits(binary.LittleEndian.Uint32(data[4*i:]))) }
			*l.at(sync) = pose{
				position: r3.Vec{X: f(0), Y: f(1), Z: f(2)}, rotation: quat.Number{Real: f(3), Imag: f(4), Jmag: f(5), Kmag: f(6)}, hitbox: *hitbox,
			}
		}
		for _, other := range p.Hitboxes {
			if other.Sync >= l.first && other.Sync <= l.last {
				l.at(other.Sync).hitbox = other.Hitbox
			}
		}
	})
}
