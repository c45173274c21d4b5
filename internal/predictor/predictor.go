// Package predictor is a client's side of a set. It rewinds the set to each state of the server's, replays it
// with the player's own inputs and a guess at the others', and fades the difference.
//
// Package bot runs it as it is, and a page runs it inside the step's module. It takes bytes and time.
package predictor

import (
	"math"
	"slices"
	"time"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/setwire"
	"github.com/umpire/umpire/step"
)

// A Predictor follows one set over one connection.
type Predictor[I, S any] struct {
	// SolidOf returns an entity's collider in the level that Advance is given, or zero.
	SolidOf func(ecs.Entity) collision.ID

	rules         *setwire.Rules[I, S]
	rate          float64 // ticks a second
	framesPerSync uint64
	horizon, hold uint64 // in ticks

	stream setwire.Stream
	frame  setwire.Frame // the server's newest
	fresh  bool          // and it has yet to be rewound to

	members, spare []*member[I, S]
	shown          []*Member[S]
	predicting     bool
	base           uint64 // the tick of the frame that was last rewound to
	tick           uint64 // that the members' states are at. The clock is within the tick before it.
	clock          clock
	effects        effects
	level          *collision.Level
	stage          setwire.Stage
	scratch        step.Tick[I, S]
}

// New returns a predictor for a room's rates. It panics if game.NewSet would, for the step's types.
func New[I, S any](run func(*step.Tick[I, S]), tickRate, framesPerSync int) *Predictor[I, S] {
	rules, err := setwire.NewRules(run)
	if err != nil {
		panic("umpire: a set's step: " + err.Error())
	}
	horizon := setwire.Horizon(tickRate, framesPerSync)
	return &Predictor[I, S]{
		rules: rules, rate: float64(tickRate), framesPerSync: uint64(framesPerSync), horizon: horizon, hold: setwire.Hold(tickRate),
		SolidOf: func(ecs.Entity) collision.ID { return 0 },
		stream:  rules.NewStream(), clock: newClock(tickRate, horizon), effects: newEffects(tickRate, horizon),
	}
}

// Receive takes the set's frame from the sync at a tick. It only decodes, and keeps nothing of data.
// Frames are ignored until a whole one has come.
func (p *Predictor[I, S]) Receive(tick uint64, data []byte) error {
	read, err := p.stream.Read(data, tick, &p.frame)
	p.fresh = p.fresh || read || err != nil // after an error the frame has no members
	if read {
		p.clock.hear(p.frame.Report)
		p.effects.hear(p.frame.Effects, tick)
	}
	return err
}

// Advance brings the set to a time on the client's own clock. Drawn is the server time at which the client draws
// other entities. For each new tick and each of the player's own members it calls choose, which sends the input
// for that tick and returns it as the server will decode it.
func (p *Predictor[I, S]) Advance(now, drawn time.Duration, level *collision.Level, choose func(m *Member[S], tick uint64) I) {
	p.level, p.effects.due = level, p.effects.due[:0]
	for _, m := range p.members {
		m.Correction, m.Reset = noCorrection, false
	}
	if p.fresh {
		p.fresh = false
		p.rewind(now)
	}
	if !p.predicting {
		p.effects.confirm(uint64(max(drawn.Seconds()*p.rate+0.5, 0)), p.base)
		return
	}
	elapsed := p.clock.advance(now, float64(p.base+p.horizon))
	for float64(p.tick) < p.clock.at {
		for _, m := range p.members {
			if m.Mine {
				m.press(p.tick+1, choose(&m.Member, p.tick+1), p.horizon)
			}
		}
		p.clock.sent(p.tick + 1)
		p.step()
		p.sound()
	}
	for _, m := range p.members {
		m.draw(p.fraction(), elapsed, p.metre())
	}
}

// rewind puts the members where the server had them, and replays them up to the tick that they were at.
func (p *Predictor[I, S]) rewind(now time.Duration) {
	// A difference is taken between two states of one tick, so a prediction that the server has overtaken first runs on.
	target := max(p.tick, p.frame.Tick+1)
	continues := p.predicting && target-p.tick <= p.hold
	for continues && p.tick < target {
		p.step()
	}
	p.adoptRoster(continues)
	began := !p.predicting
	p.predicting = slices.ContainsFunc(p.members, func(m *member[I, S]) bool { return m.Mine })
	p.base, p.tick = p.frame.Tick, p.frame.Tick
	if !p.predicting {
		p.tick = target // inputs up to it may have been sent
		return
	}
	if began {
		p.clock.start(now, float64(p.base+1), float64(target))
	}
	p.clock.noteLead(now, float64(p.base+1))
	p.clock.reach(float64(target - 1))

	p.effects.confirm(math.MaxUint64, p.base)
	for p.tick < target {
		p.step()
		p.sound()
	}
	for _, m := range p.members {
		m.correct(p.fraction(), p.rate)
	}
}

// adoptRoster makes the members those of the newest frame, in its state.
func (p *Predictor[I, S]) adoptRoster(continues bool) {
	next := p.spare[:0]
	p.shown = p.shown[:0]
	for i := range p.frame.Members {
		told := &p.frame.Members[i]
		m := p.find(i, told)
		m.adopt(p.rules, told, p.frame.Tick, continues)
		next, p.shown = append(next, m), append(p.shown, &m.Member)
	}
	clear(p.members)
	p.members, p.spare = next, p.members
}

// find returns the member that a frame has at a place, which is nearly always where it was.
func (p *Predictor[I, S]) find(place int, told *setwire.Member) *member[I, S] {
	for i := range p.members {
		if m := p.members[(place+i)%len(p.members)]; m.Entity == told.Entity {
			return m
		}
	}
	return newMember[I, S](told.Entity)
}

// step runs the next tick, and rounds the states if the server will.
func (p *Predictor[I, S]) step() {
	p.tick++
	t := &p.scratch
	t.Number, t.Delta, t.Members, t.Effects = p.tick, 1/p.rate, t.Members[:0], t.Effects[:0]
	for _, m := range p.members {
		m.undo, m.previous = m.State, m.pose()
		t.Members = append(t.Members, step.Member[I, S]{Entity: m.Entity, State: &m.State, Driven: m.role.Driven, Frozen: m.role.Frozen})
		p.guess(m, &t.Members[len(t.Members)-1].Input)
	}
	setwire.SetLevel(t, &p.stage, p.level, p.SolidOf)
	if !p.survives(t) {
		// A guess at another's input must not bring down a client, which may be one of the room's own bots.
		t.Effects = t.Effects[:0]
		for i, m := range p.members {
			m.State = m.undo
			if !m.Mine {
				t.Members[i].Input = *new(I)
			}
		}
		p.rules.Step(t)
	}

	for _, m := range p.members {
		if !p.rules.States.Finite(&m.State) {
			m.State = m.undo
		}
		if p.tick%p.framesPerSync == 0 {
			p.rules.States.Round(&m.State)
		}
	}
}

// survives runs the step, and reports whether it did not panic.
func (p *Predictor[I, S]) survives(t *step.Tick[I, S]) (survived bool) {
	defer func() { survived = recover() == nil }()
	p.rules.Step(t)
	return true
}

// Another's last input is trusted for trustFor. Its floats then shrink, until at forgetAt it is the zero input.
// A wrong guess that they did nothing is put right by a shorter way than a wrong guess that they went on.
const trustFor, forgetAt = 0.1, 0.7 // seconds

// guess sets what a member most likely presses in the present tick. The input starts as zero.
func (p *Predictor[I, S]) guess(m *member[I, S], input *I) {
	if m.Mine {
		m.recall(p.tick)
	}
	age := p.tick - m.inputAt
	seconds := float64(age) / p.rate
	switch {
	case m.role.Frozen || !m.role.Driven:
	case m.Mine:
		if age <= p.hold { // as the server does
			*input = m.input
		}
	case seconds < forgetAt:
		*input = m.input
		p.rules.Inputs.Scale(input, min((forgetAt-seconds)/(forgetAt-trustFor), 1))
	}
}

// fraction returns how far the clock is from the tick before the members' states to that of their states.
func (p *Predictor[I, S]) fraction() float64 { return min(max(p.clock.at-float64(p.tick-1), 0), 1) }

// Predicting reports whether the player drives a member. If not, the members have the server's last
// states, and are to be drawn as any other entity is.
func (p *Predictor[I, S]) Predicting() bool { return p.predicting }

// Turns reports whether the members' rotations are predicted.
func (p *Predictor[I, S]) Turns() bool { return p.rules.Turns }

// Members returns those that the player sees. The slice is valid until the next Advance.
func (p *Predictor[I, S]) Members() []*Member[S] { return p.shown }

// Effects returns those that the last Advance found new. The slice is valid until the next.
func (p *Predictor[I, S]) Effects() []step.Effect { return p.effects.due }

// DrawnTick returns the server's tick, with a fraction, that the predicted members are drawn at.
func (p *Predictor[I, S]) DrawnTick() float64 { return p.clock.at }

// metre returns the length of one in the level's units.
func (p *Predictor[I, S]) metre() float64 {
	if p.level == nil {
		return 1
	}
	return p.level.Flat.Metre()
}
