package gametest

import (
	"bytes"
	"slices"

	"github.com/umpire/umpire/internal/wire"
)

// An updateReader decodes one connection's updates. Nothing else in this package reads them.
//
// A packed update is predicted from those before it, so the server can read it only if it got
// them all, once each and in order. From the moment that a test changes what the server gets,
// the rest of the connection's updates go as long ops, which depend on nothing.
type updateReader struct {
	reader  wire.OpReader
	ops     []wire.Op // of the last update
	changed bool

	// The last update that a Tamper saw packed, and its long form.
	packed, long []byte
}

// read takes each of the bot's updates in turn, and returns its ops. They last until the next read.
func (u *updateReader) read(update []byte) []wire.Op {
	u.ops = u.ops[:0]
	for r := wire.NewReader(update); r.More(); {
		var op wire.Op
		u.reader.Read(&r, &op)
		if r.Err() != nil {
			panic("umpire: the bot wrote a malformed update: " + r.Err().Error())
		}
		op.Data = slices.Clone(op.Data)
		u.ops = append(u.ops, op)
	}
	return u.ops
}

// appendLong appends the last update as long ops.
func (u *updateReader) appendLong(dst []byte) []byte {
	for i := range u.ops {
		dst = u.ops[i].Append(dst)
	}
	return dst
}

// outgoing returns what to send for the update that was just read, or nil. Tamper may be nil.
func (u *updateReader) outgoing(update []byte, tamper func([]byte) []byte) []byte {
	if u.changed {
		update = u.appendLong(nil)
	} else if tamper != nil {
		u.packed, u.long = append(u.packed[:0], update...), u.appendLong(u.long[:0])
	}
	if tamper == nil {
		return update
	}
	result := tamper(slices.Clone(update))
	if !u.changed && bytes.Equal(result, update) {
		return update
	}
	return u.forged(result)
}

// forged returns what to send for a test's own bytes. If they start with the last packed update,
// which the test may have held back or be repeating, that is given in its long form.
func (u *updateReader) forged(msg []byte) []byte {
	u.changed = true
	if len(u.packed) > 0 && bytes.HasPrefix(msg, u.packed) {
		return slices.Concat(u.long, u.forged(msg[len(u.packed):]))
	}
	return msg
}
