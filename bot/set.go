package bot

import (
	"fmt"
	"slices"
	"time"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/geom"
	"github.com/umpire/umpire/internal/predictor"
	"github.com/umpire/umpire/internal/setwire"
	"github.com/umpire/umpire/internal/wire"
	"github.com/umpire/umpire/step"
)

// sets are the client's side of the room's sets.
type sets struct {
	players  []setPlayer           // in the order that the game asked for them
	unread   map[uint32][]setFrame // of sets that it has not asked for, since the last whole frame
	inputs   []wire.Sample         // that wait for the next step
	onEffect []func(step.Effect)
	coasting bool          // the link is down, and may yet be resumed
	now      time.Duration // of the last frame
}

type setFrame struct {
	tick uint64
	data []byte
}

// A setPlayer follows one set.
type setPlayer interface {
	index() uint32
	receive(setFrame) error
	advance(now time.Duration)
	// restart forgets a connection.
	restart()
}

// A membership is what an entity has of a set's prediction.
type membership struct {
	set       setPlayer
	state     any // a pointer
	predicted bool
	tick      float64
	position  r3.Vec
	rotation  quat.Number
	turns     bool   // the state has a rotation
	life      uint32 // of the entity's newest sample at the time
}

type typedSet[I, S any] struct {
	client          *Client
	kind            *game.Set[I, S]
	choose          func(*Entity, S) I
	predictor       *predictor.Predictor[I, S] // nil until a connection's first frame
	fired           predictor.Fired            // by the last connection's
	members, former []*Entity
	advancedAt      time.Duration
}

// PredictSet plays a set. In each of its ticks it asks choose for the input of each member that the client drives,
// given that member's predicted state. [Entity.Drawn] is then the prediction, for every member that the client sees.
// While the client drives none, members are drawn like other entities, and only their states and effects are followed.
func PredictSet[I, S any](c *Client, set *game.Set[I, S], choose func(e *Entity, state S) I) {
	for _, other := range c.sets.players {
		if s, ok := other.(*typedSet[I, S]); ok && s.kind == set {
			s.choose = choose
			return
		}
	}
	c.sets.players = append(c.sets.players, &typedSet[I, S]{client: c, kind: set, choose: choose})
}

// Member returns an entity's state in a set that the client plays, and false if it is no member.
// That is the predicted state, or the server's last if the client drives no member.
func Member[I, S any](e *Entity, set *game.Set[I, S]) (state S, ok bool) {
	if s, ok := e.member.set.(*typedSet[I, S]); ok && s.kind == set {
		return *e.member.state.(*S), true
	}
	return state, false
}

// OnEffect runs f once for each effect of the sets that the client plays: when it is first predicted as likely, or else when the server tells of it.
func (c *Client) OnEffect(f func(step.Effect)) { c.sets.onEffect = append(c.sets.onEffect, f) }

// DrawnTick returns the server's tick, with a fraction, that [Entity.Drawn] stands for. For a predicted member of a set it is
// ahead of the server. It means nothing for an entity that the client moves by itself.
func (e *Entity) DrawnTick() float64 {
	if e.member.predicted {
		return e.member.tick
	}
	return min(e.client.drawnTime().Seconds()*float64(e.client.welcome.TickRate), float64(e.client.Tick()))
}

func (s *typedSet[I, S]) described() described {
	return s.client.describe(s.kind, &s.client.welcome.Schema.Inputs)
}

func (s *typedSet[I, S]) index() uint32 { return uint32(s.described().index) }

func (s *typedSet[I, S]) receive(f setFrame) error {
	if s.predictor == nil {
		s.predictor = predictor.New(s.kind.Step, s.client.welcome.TickRate, s.client.welcome.FramesPerSync)
		s.predictor.SolidOf = s.client.solidOf
		if s.client.welcome.Resumed {
			s.predictor.Inherit(s.fired)
		}
	}
	return s.predictor.Receive(f.tick, f.data)
}

func (s *typedSet[I, S]) restart() {
	if s.predictor != nil {
		s.fired, s.predictor = s.predictor.Fired(), nil
	}
	for _, e := range s.members {
		if e.member.set == setPlayer(s) {
			e.member = membership{}
		}
	}
	s.members = s.members[:0]
}

func (s *typedSet[I, S]) advance(now time.Duration) {
	c, p := s.client, s.predictor
	elapsed := now - s.advancedAt
	c.sets.now, s.advancedAt = now, now
	if p == nil {
		return
	}
	p.Advance(now, c.drawnTime(), c.Level(), s.press)
	s.members, s.former = s.former[:0], s.members
	for _, m := range p.Members() {
		held := c.decoder.Copy(m.Entity)
		if held == nil {
			continue
		}
		e := c.wrap(held)
		e.setMembership(membership{
			set: s, state: &m.State, predicted: p.Predicting(), tick: p.DrawnTick(), position: m.Position, rotation: m.Rotation, turns: p.Turns(),
		}, m.Reset, elapsed)
		s.members = append(s.members, e)
	}
	for _, e := range s.former {
		if e.member.set == setPlayer(s) && !slices.Contains(s.members, e) {
			e.setMembership(membership{}, false, elapsed)
		}
	}
	for _, m := range p.Members() {
		if e := c.Entity(m.Entity); e != nil && (m.Reset || geom.Length(m.Correction) >= minCorrection) {
			each(c, c.on.correction, func(f func(*Entity, Correction)) { f(e, Correction{m.Correction, m.Reset}) })
		}
	}
	for _, effect := range p.Effects() {
		each(c, c.sets.onEffect, func(f func(step.Effect)) { f(effect) })
	}
}

// press asks for an input, queues it, and returns it as the server will decode it.
func (s *typedSet[I, S]) press(m *predictor.Member[S], tick uint64) (input I) {
	c, args := s.client, s.described().Args
	if e := c.Entity(m.Entity); e != nil && !c.left {
		input = s.choose(e, m.State)
	}
	encoded := wire.Encode(nil, args, &input)
	c.stamp(m.Entity, tick, args, encoded)
	var decoded I
	if args.Decode(encoded, &decoded, &c.welcome.Limits) != nil {
		return *new(I)
	}
	return decoded
}

// stamp rounds an encoded input in place, and queues it for a tick.
func (c *Client) stamp(e ecs.Entity, tick uint64, args *wire.Type, input []byte) {
	op := wire.Op{Kind: wire.OpInput, Entity: e, Number: tick, Data: input}
	c.sets.inputs = append(c.sets.inputs, wire.Sample{Op: op, Format: args.RoundInput(nil, input)})
}

// draw puts the prediction in a transform.
func (m *membership) draw(t components.Transform) components.Transform {
	if m.predicted {
		t.Position = m.position
		if m.turns {
			t.Rotation = m.rotation
		}
	}
	return t
}

// receiveSets hands a sync's frames to their sets, or keeps them for a game that has yet to ask.
func (c *Client) receiveSets() error {
	for i := range c.decoder.Private {
		record := &c.decoder.Private[i]
		if record.Tag != wire.TagSet || uint64(record.Index) >= uint64(len(c.welcome.Schema.Inputs)) {
			continue
		}
		if c.sets.unread == nil {
			c.sets.unread = map[uint32][]setFrame{}
		}
		frames := c.sets.unread[record.Index]
		if setwire.Whole(record.Data) {
			frames = frames[:0]
		}
		c.sets.unread[record.Index] = append(frames, setFrame{c.decoder.Tick, slices.Clone(record.Data)})
	}
	return c.readSets()
}

func (c *Client) readSets() error {
	for _, set := range c.sets.players {
		frames := c.sets.unread[set.index()]
		for _, frame := range frames {
			if err := set.receive(frame); err != nil {
				return fmt.Errorf("malformed sync: %w", err)
			}
		}
		if len(frames) > 0 {
			c.sets.unread[set.index()] = frames[:0]
		}
	}
	return nil
}

// disconnect lets the predictions run on while a resume may come, as a page's do.
func (s *sets) disconnect(playing, final bool) {
	s.inputs, s.coasting = nil, s.coasting || playing
	if final {
		s.restart()
	}
}

// coast draws a frame while the link is down. Its inputs are never sent.
func (s *sets) coast(now time.Duration) {
	if !s.coasting {
		return
	}
	for _, set := range s.players {
		set.advance(now)
	}
	s.inputs = s.inputs[:0]
}

// restart forgets a connection.
func (s *sets) restart() {
	s.unread, s.inputs, s.coasting = nil, nil, false
	for _, set := range s.players {
		set.restart()
	}
}

// sendStamped writes the inputs for sets that wait, with no step, so that a call follows those that were made before it.
func (c *Client) sendStamped() {
	for i := range c.sets.inputs {
		samples := c.sets.inputs[i : i+1]
		c.open(c.uplink.update.Size(samples))
		c.uplink.update.Add(samples)
	}
	c.sets.inputs = c.sets.inputs[:0]
}
