package gametest

import "github.com/umpire/umpire/internal/wire"

// An updateReader decodes one connection's updates. Nothing else in this package reads them.
type updateReader struct {
	ops []wire.Op
}

// read returns an update's ops in their long form, as far as they are well formed. They last until the next read.
func (u *updateReader) read(update []byte) []wire.Op {
	u.ops = u.ops[:0]
	for r := wire.NewReader(update); r.More(); {
		var op wire.Op
		op.Read(&r)
		if r.Err() != nil {
			break
		}
		u.ops = append(u.ops, op)
	}
	return u.ops
}
