package gametest

import (
	"reflect"
	"time"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/extrapolate"
	"github.com/umpire/umpire/internal/wire"
)

// An Op is one thing that a client tells the server: an [Ack], [Step], [Move],
// [Input], [Write], [Call], [Guess], [Destroy], [Ping] or [Resync].
type Op interface {
	toWire(*Client) wire.Op
}

// An Ack says which sync the client has, and how far behind that it draws. Shots are rewound by the last one.
type Ack struct {
	Tick  uint64
	Delay time.Duration
}

// A Step advances the client's clock, in whole microseconds. The moves and inputs
// that follow it in the same update take its time. With none it is idle.
type Step struct{ Time time.Duration }

// A Move is an owner's claim for an entity. What is nil is left as it was.
type Move struct {
	Entity   ecs.Entity
	Epoch    uint32 // of the last reset
	Position *r3.Vec
	Rotation *quat.Number
	Scale    *r3.Vec
	Progress *uint64 // corrections applied in this epoch, in 256ths
	Mode     *string // claimed from this move on
}

// An Input is one step's input for a driven entity. For a member of a set its Epoch is 0, its Number
// is the server's tick that it is for, and it needs no Step.
type Input struct {
	Entity ecs.Entity
	Epoch  uint32
	Number uint64 // one more than the last
	Value  any    // such as a scripts.WalkInput
}

// A Write sets the property with a name.
type Write struct {
	Entity ecs.Entity
	Name   string
	Value  any
}

// A Call calls the RPC, request or trigger with a name.
type Call struct {
	Entity ecs.Entity
	Name   string
	ID     uint64 // 0 asks for no reply
	Args   any    // such as a game.Aim; nil for none
}

// A Guess says that the update's next call is aimed at extrapolated entities.
type Guess struct {
	Lead  time.Duration // of the drawn time over the first term's tick
	Terms []GuessTerm   // oldest first, and at least one
}

// A GuessTerm is how much of the guess from one sync is drawn.
type GuessTerm struct {
	Tick   uint64
	Weight float64 // from 0 to 1
}

// A Destroy despawns an entity.
type Destroy struct{ Entity ecs.Entity }

// A Ping asks for a pong.
type Ping struct{ Token uint64 }

// A Resync asks for the full state.
type Resync struct{}

func (a Ack) toWire(*Client) wire.Op     { return wire.Op{Kind: wire.OpAck, Number: a.Tick, Time: a.Delay} }
func (s Step) toWire(*Client) wire.Op    { return wire.Op{Kind: wire.OpStep, Time: s.Time} }
func (d Destroy) toWire(*Client) wire.Op { return wire.Op{Kind: wire.OpDestroy, Entity: d.Entity} }
func (p Ping) toWire(*Client) wire.Op    { return wire.Op{Kind: wire.OpPing, Number: p.Token} }
func (Resync) toWire(*Client) wire.Op    { return wire.Op{Kind: wire.OpResync} }

func (g Guess) toWire(*Client) wire.Op {
	if len(g.Terms) == 0 {
		return wire.Op{Kind: wire.OpGuess, Time: g.Lead}
	}
	blend := extrapolate.Blend{Time: g.Lead}
	for _, t := range g.Terms {
		blend.Terms = append(blend.Terms, extrapolate.Term{Tick: t.Tick, Weight: t.Weight})
	}
	return blend.Op()
}

func (m Move) toWire(*Client) wire.Op {
	op := wire.Op{Kind: wire.OpMove, Entity: m.Entity, Epoch: m.Epoch}
	if m.Position != nil {
		op.Has, op.Position = wire.HasPosition|wire.Width(*m.Position), *m.Position
	}
	if m.Rotation != nil {
		op.Has, op.Rotation = op.Has|wire.HasRotation, *m.Rotation
	}
	if m.Scale != nil {
		op.Has, op.Scale = op.Has|wire.HasScale, *m.Scale
	}
	if m.Progress != nil {
		op.Has, op.Number = op.Has|wire.HasProgress, *m.Progress
	}
	if m.Mode != nil {
		op.Has, op.Data = op.Has|wire.HasMode, []byte(*m.Mode)
	}
	return op
}

func (i Input) toWire(c *Client) wire.Op {
	return wire.Op{Kind: wire.OpInput, Entity: i.Entity, Epoch: i.Epoch, Number: i.Number, Data: c.encode(i.Value)}
}

func (w Write) toWire(c *Client) wire.Op {
	slot := c.kind.Schema.SlotNamed(w.Name)
	if slot < 0 {
		c.stage.t.Fatalf("the Schema has no property %q to write", w.Name)
	}
	return wire.Op{Kind: wire.OpWrite, Entity: w.Entity, Index: uint32(slot), Data: c.encode(w.Value)}
}

func (call Call) toWire(c *Client) wire.Op {
	rpc := wire.Named(c.kind.Schema.RPCs, call.Name)
	if rpc < 0 {
		c.stage.t.Fatalf("the Schema has no RPC %q to call", call.Name)
	}
	return wire.Op{Kind: wire.OpCall, Entity: call.Entity, Index: uint32(rpc), Number: call.ID, Data: c.encode(call.Args)}
}

// encode encodes a value as its own type, which need not be the one that the server expects.
func (c *Client) encode(value any) []byte {
	if value == nil {
		return nil
	}
	t, err := wire.TypeOf(reflect.TypeOf(value))
	if err != nil {
		c.stage.t.Fatalf("no client could send %#v: %v", value, err)
	}
	copied := reflect.New(t.GoType()).Elem()
	copied.Set(reflect.ValueOf(value))
	return t.Append(nil, copied)
}

// decode decodes one of the bot's own values.
func (c *Client) decode(t *wire.Type, encoded []byte) any {
	value := reflect.New(t.GoType())
	if err := t.Decode(encoded, value.Interface(), nil); err != nil {
		c.stage.t.Fatalf("the client wrote a %v that it cannot read: %v", t.GoType(), err)
	}
	return value.Elem().Interface()
}

// typed returns one of the bot's own ops as a test sees it.
func (c *Client) typed(op wire.Op) Op {
	schema := c.kind.Schema
	switch op.Kind {
	case wire.OpAck:
		return Ack{op.Number, op.Time}
	case wire.OpStep:
		return Step{op.Time}
	case wire.OpMove:
		return Move{
			Entity: op.Entity, Epoch: op.Epoch,
			Position: part(op, wire.HasPosition, op.Position), Rotation: part(op, wire.HasRotation, op.Rotation), Scale: part(op, wire.HasScale, op.Scale),
			Progress: part(op, wire.HasProgress, op.Number), Mode: part(op, wire.HasMode, string(op.Data)),
		}
	case wire.OpInput:
		input := Input{Entity: op.Entity, Epoch: op.Epoch, Number: op.Number}
		if i := c.controls.InputOf(op.Entity); i >= 0 { // otherwise it has just lost the entity
			input.Value = c.decode(schema.Inputs[i].Args, op.Data)
		}
		return input
	case wire.OpWrite:
		slot := schema.Slots[op.Index]
		return Write{op.Entity, slot.Name, c.decode(slot.Type, op.Data)}
	case wire.OpCall:
		rpc := schema.RPCs[op.Index]
		return Call{op.Entity, rpc.Name, op.Number, c.decode(rpc.Args, op.Data)}
	case wire.OpGuess:
		blend, _ := extrapolate.Read(&op, func(uint64) time.Duration { return 0 })
		guess := Guess{Lead: op.Time}
		for _, t := range blend.Terms {
			guess.Terms = append(guess.Terms, GuessTerm{t.Tick, t.Weight})
		}
		return guess
	case wire.OpDestroy:
		return Destroy{op.Entity}
	case wire.OpPing:
		return Ping{op.Number}
	default:
		return Resync{}
	}
}

// part returns a part of a move, or nil if the move does not have it.
func part[T any](move wire.Op, flag uint8, value T) *T {
	if move.Has&flag == 0 {
		return nil
	}
	return new(value)
}
