// Package validate is what a validator sees and returns.
//
// An entity has any number of validators, which run in the order they were
// added. A change is committed only if all of them pass it. A validator may
// amend the proposed value, which later ones then see; or it may write a
// substitute as the server and reject, and the last such write stands. Either
// way the owner ends up with what the server has.
//
// Validators never see NaN, infinities, negative deltas, wrong types,
// undeclared keys or writes by a non-owner: those are refused first.
package validate

import (
	"time"

	"github.com/umpire/umpire/components"
)

// A Result is a validator's verdict. The zero Result rejects.
type Result uint8

// The verdicts.
const (
	Fail  Result = iota // reject; later validators still run
	Pass                // accept, unless another rejects
	Abort               // reject, and run no more validators
)

// Fields says which parts of a transform an owner changed.
type Fields uint8

// The parts of a transform.
const (
	Position Fields = 1 << iota
	Rotation
	Scale
)

// A Move is one step of an owner's movement: a straight line that has already
// passed the speed limit, walls and gravity. It is valid until the validator returns.
type Move struct {
	From    components.Transform // the end of the last accepted move
	To      components.Transform // amend it to change what is committed
	Changed Fields
	Delta   time.Duration // the client time that it covers; may be 0
	Mode    string        // the movement mode that the owner claimed, if it is allowed; otherwise ""
	// Rule names a rejection in logs and in the inspector. It should be one of a few fixed strings.
	Rule string
}

// A Property is an owner's write to one property. It is valid until the validator returns.
type Property struct {
	Key string
	// Value points to the proposed value, of the key's declared type: amend it
	// through the pointer. game.Prop's Validate does the typing for one key.
	Value any
	// Delta is the client time since the owner last wrote this key on this
	// entity, or 0 the first time.
	Delta time.Duration
	// Rule names a rejection in logs and in the inspector. It should be one of a few fixed strings.
	Rule string
}
