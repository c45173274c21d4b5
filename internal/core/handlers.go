package core

import (
	"errors"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/seat"
	"github.com/umpire/umpire/internal/wire"
	"github.com/umpire/umpire/validate"
)

// Handlers are what scripts have registered on one entity.
type Handlers struct {
	Moves      List[func(*validate.Move) validate.Result]
	ScaleOnly  int // how many of Moves never see the position
	Properties List[func(*validate.Property) validate.Result]
	AfterWrite List[func(keys []string)]
	RPCs       map[int]*RPCHandler // by index in the schema
}

// An RPCHandler answers one RPC on one entity.
type RPCHandler struct {
	Anyone     bool // not only the owner
	Spectators bool
	Window     time.Duration // for how long its rules remember a call
	Run        func(*Call)
	// Spare reports whether its meters would pass a player's call at a reading of their clock, with room to spare.
	Spare func(p *Player, clock time.Duration) bool
	// Forget drops what its rules remember of callers.
	Forget func()
}

// A Call is an RPC whose turn has come. It is valid during the tick.
type Call struct {
	*seat.Entry
	Player   *Player
	Position r3.Vec  // of the entity, at the call's place on the caller's timeline
	Crouch   float64 // of its root, likewise
}

// A Refusal is something that a client did and the room did not accept.
type Refusal struct {
	Player           *Player
	Entity           ecs.Entity
	Rule             string // one of a few fixed strings
	Claimed, Allowed float64
	Detail           string
	Excused          bool // lag or the server explains it
	Move             RefusedMove
}

// A RefusedMove is where an entity was, where its owner said that it went, and where it was let go. It is zero if no place was claimed.
type RefusedMove struct{ From, Claimed, Allowed r3.Vec }

// RefuseValue refuses a value that did not decode. One that passed a size limit ends the seat.
func (r *Room) RefuseValue(p *Player, e ecs.Entity, name string, err error) {
	detail := name + ": " + err.Error()
	r.Game.Refused(Refusal{Player: p, Entity: e, Rule: "bad-value", Detail: detail})
	if errors.Is(err, wire.ErrLimit) {
		p.Seat.End(wire.CloseLimit, detail)
	}
}

// Passes runs validators over a change. One rejection outweighs any number of passes.
func Passes[T any](validators *List[func(*T) validate.Result], change *T) bool {
	passed := true
	for validator := range validators.All() {
		result := validator(change)
		passed = passed && result == validate.Pass
		if result == validate.Abort {
			break
		}
	}
	return passed
}

// Handler returns an entity's handler of the RPC with an index, or nil.
func (r *Room) Handler(e ecs.Entity, rpc uint32) *RPCHandler {
	if handlers := r.Handlers.Get(e); handlers != nil {
		return handlers.RPCs[int(rpc)]
	}
	return nil
}
