package stephost

import (
	"encoding/binary"
	"reflect"
	"time"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/ecs"
	sets "github.com/umpire/umpire/internal/predictor"
	"github.com/umpire/umpire/step"
)

// A predictor follows a set of any types.
type predictor interface {
	Receive(tick uint64, frame []byte) error
	Fired() sets.Fired
	Inherit(sets.Fired)
	advance(level *level, now, drawn float64) []byte
}

// Set returns the function for the step of a set.
func Set[I, S any](run func(*step.Tick[I, S])) Function {
	return Function{open: func(h *Host, tickRate, framesPerSync int) predictor {
		// What a step that panics has done so far lasts until the server's next state.
		guarded := func(t *step.Tick[I, S]) { h.guard(func() { run(t) }) }
		// An input has a fixed size. This is more than the varints and the lengths of its arrays can make of that.
		room := 20*reflect.TypeFor[I]().Size() + 1
		p := &predictorOf[I, S]{Predictor: sets.New(guarded, tickRate, framesPerSync), host: h, chosen: make([]byte, room)}
		p.SolidOf = func(e ecs.Entity) collision.ID { return p.level.solids[e] }
		return p
	}}
}

type predictorOf[I, S any] struct {
	*sets.Predictor[I, S]
	host          *Host
	level         *level
	asked, chosen []byte
	state         []byte
	input         I
}

// choose asks the page for an input. The question is the entity, the tick and the state.
func (p *predictorOf[I, S]) choose(m *sets.Member[S], tick uint64) I {
	p.asked = write(binary.AppendUvarint(appendEntity(p.asked[:0], m.Entity), tick), &m.State)
	p.input = *new(I)
	if n := p.host.Choose(p.asked, p.chosen); n > 0 {
		read(&reader{p.chosen[:n]}, &p.input)
	}
	return p.input
}

// advance takes times in seconds. It answers whether the set is predicted and whether its members turn, and then
// two lists. A member is its entity, pose, correction, whether that is a reset, and its state as bytes.
// An effect is a [step.Effect].
func (p *predictorOf[I, S]) advance(level *level, now, drawn float64) []byte {
	p.level = level
	p.Advance(time.Duration(now*1e9), time.Duration(drawn*1e9), &level.Level, p.choose)

	out := appendBool(appendBool(p.host.reply[:0], p.Predicting()), p.Turns())
	out = binary.AppendUvarint(out, uint64(len(p.Members())))
	for _, m := range p.Members() {
		at, q, by := m.Position, m.Rotation, m.Correction
		out = appendFloats(appendEntity(out, m.Entity), at.X, at.Y, at.Z, q.Imag, q.Jmag, q.Kmag, q.Real, by.X, by.Y, by.Z)
		p.state = write(p.state[:0], &m.State)
		out = append(binary.AppendUvarint(appendBool(out, m.Reset), uint64(len(p.state))), p.state...)
	}
	effects := p.Effects()
	out = binary.AppendUvarint(out, uint64(len(effects)))
	for i := range effects {
		out = write(out, &effects[i])
	}
	p.host.reply = out
	return out
}
