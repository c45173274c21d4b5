package gametest

import (
	"bytes"
	"slices"

	"github.com/umpire/umpire/internal/wire"
)

// An updateReader decodes one connection's updates. Nothing else in this package reads them.
type updateReader struct {
	reader    wire.OpReader
	malformed bool // an update was, which ends the connection
}

// read takes each update in turn, and returns its ops as far as they are well formed.
func (u *updateReader) read(update []byte) (ops []wire.Op) {
	for r := wire.NewReader(update); r.More() && !u.malformed; {
		var op wire.Op
		u.reader.Read(&r, &op)
		u.malformed = r.Err() != nil
		if !u.malformed {
			op.Data = slices.Clone(op.Data)
			ops = append(ops, op)
		}
	}
	return ops
}

// A tampering lets a test change one connection's updates.
//
// A packed update is predicted from those before it, so the server can read it only if it got
// them all, once each and in order. From the moment that a test changes what the server gets,
// the rest of the connection's updates go as long ops, which depend on nothing.
type tampering struct {
	changed      bool
	packed, long []byte // the last update that a Tamper saw packed, in both forms
}

// outgoing returns what to send for one of the bot's updates, or nil. Tamper may be nil.
func (t *tampering) outgoing(update []byte, ops []wire.Op, tamper func([]byte) []byte) []byte {
	if t.changed {
		update = longForm(ops)
	} else if tamper != nil {
		t.packed, t.long = slices.Clone(update), longForm(ops)
	}
	if tamper == nil {
		return update
	}
	result := tamper(slices.Clone(update))
	if !t.changed && bytes.Equal(result, update) {
		return update
	}
	return t.forged(result)
}

// forged returns what to send for a test's own bytes. If they start with the last packed update,
// which the test may have held back or be repeating, that is given in its long form.
func (t *tampering) forged(msg []byte) []byte {
	t.changed = true
	if len(t.packed) > 0 && bytes.HasPrefix(msg, t.packed) {
		return slices.Concat(t.long, t.forged(msg[len(t.packed):]))
	}
	return msg
}

func longForm(ops []wire.Op) (update []byte) {
	for i := range ops {
		update = ops[i].Append(update)
	}
	return update
}
