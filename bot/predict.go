package bot

import (
	"bytes"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/body"
	"github.com/umpire/umpire/internal/geom"
	"github.com/umpire/umpire/internal/wire"
)

const (
	// historySeconds bounds the inputs kept for replay.
	historySeconds = 5
	// fadeTime is how long a misprediction takes to shrink by a factor of e on screen.
	fadeTime = 100 * time.Millisecond
	// minCorrection is the smallest misprediction, in metres, that is reported.
	minCorrection = 0.05
)

// A prediction is an entity that the client's inputs drive.
type prediction struct {
	input     *wire.Message
	epoch     uint32
	confirmed []byte   // the server's last state
	number    uint64   // of the last input sent
	history   [][]byte // the inputs up to number that the server has yet to decide
	format    []byte   // of the last input
	offset    r3.Vec   // from the predicted position to the drawn one

	model model // nil until the game predicts this input
	body  body.Body
}

// A model is a predicted state with its step function.
type model interface {
	state() any
	read(*Entity) []byte
	step(input []byte)
	encode() []byte
	decode([]byte) error
}

type typedModel[I, S any] struct {
	client  *Client
	kind    *game.Input[I, S]
	message wire.Message
	choose  func(*Entity, S) I
	value   S
}

func (m *typedModel[I, S]) state() any { return &m.value }

func (m *typedModel[I, S]) encode() []byte { return wire.Encode(nil, m.message.Reply, &m.value) }

func (m *typedModel[I, S]) decode(state []byte) error {
	return m.message.Reply.Decode(state, &m.value, nil)
}

func (m *typedModel[I, S]) read(e *Entity) []byte {
	input := m.choose(e, m.value)
	return wire.Encode(nil, m.message.Args, &input)
}

// step uses the input as the server will decode it.
func (m *typedModel[I, S]) step(encoded []byte) {
	var input I
	if m.message.Args.Decode(encoded, &input, &m.client.welcome.Limits) != nil {
		input = *new(I)
	}
	m.kind.Step(m.client.Level(), &m.value, input, 1/float64(m.client.welcome.TickRate))
}

// Predict plays every entity of the client's that an input drives, now or
// later. In each step it asks choose for the input, given the predicted state,
// steps that state, and sends the input unless it changed nothing.
func Predict[I, S any](c *Client, input *game.Input[I, S], choose func(e *Entity, state S) I) {
	message := games.Describe(input)
	if c.models == nil {
		c.models = map[string]func() model{}
	}
	c.models[message.Name] = func() model {
		c.describe(input, &c.welcome.Schema.Inputs)
		return &typedModel[I, S]{client: c, kind: input, message: message, choose: choose}
	}
	for _, e := range c.driven {
		if e.prediction.input.Name == message.Name {
			e.prediction.model = nil
			c.replay(e.prediction)
		}
	}
}

// Predicted returns an entity's predicted state, and false if the client does not predict it with this input.
func Predicted[I, S any](e *Entity, input *game.Input[I, S]) (state S, ok bool) {
	if e.prediction != nil {
		if m, ok := e.prediction.model.(*typedModel[I, S]); ok && m.kind == input {
			return m.value, true
		}
	}
	return state, false
}

// Driven returns the entities that take the client's inputs. The slice is valid until the next sync.
func (c *Client) Driven() []*Entity { return c.driven }

// reconcile takes the server's state of a driven entity.
func (c *Client) reconcile(e *Entity, record *wire.Private) {
	inputs := c.welcome.Schema.Inputs
	if len(record.Data) == 0 || uint64(record.Index) >= uint64(len(inputs)) || inputs[record.Index].Reply == nil {
		c.endPredictions(func(other *Entity) bool { return other == e })
		return
	}
	p, old := e.prediction, e.prediction
	if old == nil {
		c.driven = append(c.driven, e)
	}
	if old == nil || old.epoch != record.Epoch {
		p = &prediction{input: &inputs[record.Index], epoch: record.Epoch, number: record.Number}
		e.prediction = p
	}
	p.confirmed, _ = body.Apply(p.input.Reply, p.confirmed, record.Data, c.welcome.Flat.On()) // what is malformed fails to decode in replay
	undecided := p.number - record.Number
	if undecided > uint64(len(p.history)) {
		return // too old to replay from
	}
	p.history = p.history[uint64(len(p.history))-undecided:]
	if old == nil || old.model == nil {
		c.replay(p)
		return
	}
	before := *old.body.Position
	if c.replay(p); p.model == nil {
		return
	}
	correction := Correction{Offset: r3.Sub(*p.body.Position, before), Reset: p != old}
	if !correction.Reset {
		p.offset = r3.Sub(p.offset, correction.Offset)
	}
	if correction.Reset || !e.frozen() && geom.Length(correction.Offset) >= minCorrection*c.welcome.Flat.Metre() {
		c.corrected(e, correction)
	}
}

// replay steps the server's state with the inputs that it has yet to decide.
func (c *Client) replay(p *prediction) {
	if p.model == nil {
		newModel := c.models[p.input.Name]
		if newModel == nil {
			return
		}
		p.model = newModel()
		p.body = body.Of(p.model.state())
	}
	if p.model.decode(p.confirmed) == nil {
		for _, input := range p.history {
			p.model.step(input)
		}
	}
}

func (c *Client) endPredictions(ended func(*Entity) bool) {
	c.driven = slices.DeleteFunc(c.driven, func(e *Entity) bool {
		if ended(e) {
			e.prediction = nil
		}
		return e.prediction == nil
	})
}

// appendInputs predicts one step of each driven entity, and appends the inputs that the server needs.
func (c *Client) appendInputs(ops []wire.Sample, dt float64) []wire.Sample {
	for _, e := range c.driven {
		p := e.prediction
		if p.model == nil || c.left {
			continue
		}
		p.offset = r3.Scale(math.Exp(-dt/fadeTime.Seconds()), p.offset)
		if e.Frozen() {
			continue
		}
		before, input := p.model.encode(), p.model.read(e)
		p.format = p.input.Args.RoundInput(p.format[:0], input)
		p.model.step(input)
		if !*p.body.Airborne && bytes.Equal(before, p.model.encode()) {
			continue
		}
		p.number++
		p.history = append(p.history[max(len(p.history)+1-historySeconds*c.welcome.TickRate, 0):], input)
		op := wire.Op{Kind: wire.OpInput, Entity: e.ID(), Epoch: p.epoch, Number: p.number, Data: input}
		ops = append(ops, wire.Sample{Op: op, Format: p.format})
	}
	return ops
}

// draw puts the prediction in a transform.
func (p *prediction) draw(t components.Transform) components.Transform {
	if p == nil || p.model == nil {
		return t
	}
	t.Position = r3.Add(*p.body.Position, p.offset)
	if p.body.Turns {
		t.Rotation = *p.body.Rotation
	}
	return t.Filled()
}
