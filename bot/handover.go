package bot

import (
	"time"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/internal/geom"
)

// handoverTime is how long an entity takes to go between the past and a set's prediction. The two are about
// a round trip and a buffer apart. While that is less than this, a steady mover slows but never turns back.
const handoverTime = 500 * time.Millisecond

// A handover is the difference between where an entity was drawn and where it is to be, as a set begins or
// ceases to predict it. It shrinks evenly to nothing. client/src/steps/member.ts does the same for a page.
type handover struct {
	offset r3.Vec
	turn   quat.Number
	until  time.Duration // on the client's clock
	life   uint32        // of the entity's samples; a teleport ends it
}

// setMembership changes what an entity has of a set, with no jump in how it is drawn.
// Restarted says that the prediction does not follow from the last. Elapsed is the time since the last frame.
func (e *Entity) setMembership(next membership, restarted bool, elapsed time.Duration) {
	next.life = e.life
	same := next.predicted == e.member.predicted && (!next.predicted || next.set == e.member.set && !restarted)
	if same || !e.hasPast() || elapsed > handoverTime {
		e.member = next
		return
	}
	was, life := e.drawn()
	e.member, e.handover = next, handover{}
	is, _ := e.drawn()
	e.handover = handover{
		offset: r3.Sub(was.Position, is.Position), turn: quat.Mul(was.Rotation, quat.Conj(is.Rotation)),
		until: e.client.sets.now + handoverTime, life: life,
	}
}

// hasPast reports whether the time being drawn is after the entity's first sample. One that has just come has nothing to fade from.
func (e *Entity) hasPast() bool {
	return e.count > len(e.ring) || e.count > 0 && e.client.timeOf(e.ring[0].tick) < e.client.drawnTime()
}

// drawn returns the transform of an entity that the client does not control, and which of its lives that is in.
func (e *Entity) drawn() (components.Transform, uint32) {
	t, life := e.placed()
	t = e.member.draw(e.prediction.draw(t))
	if e.member.predicted {
		life = e.member.life
	}
	h := &e.handover
	if left := h.until - e.client.sets.now; left > 0 && life == h.life {
		share := float64(left) / float64(handoverTime)
		t.Position = r3.Add(t.Position, r3.Scale(share, h.offset))
		t.Rotation = quat.Mul(geom.Nlerp(quat.Number{Real: 1}, h.turn, share), t.Rotation)
	}
	return t, life
}
