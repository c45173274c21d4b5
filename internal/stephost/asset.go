package stephost

import (
	"errors"
	"runtime"
	"slices"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/internal/levelcode"
)

// Levels returns the function that reads a room's level, which only a game that has one links.
func Levels() Function {
	return Function{decode: func(data []byte) (*collision.Level, error) {
		colliders, err := levelcode.Decode(data)
		return levelcode.Index(colliders), err
	}}
}

// standOn gives l the base that holder keeps for all of the page's rooms. With data, holder first gets it from that.
func (h *Host) standOn(l, holder *level, data []byte) error {
	if len(data) > 0 {
		i := slices.IndexFunc(h.Functions, func(f Function) bool { return f.decode != nil })
		if i < 0 {
			return errors.New("the game's steps were built before its type had a Level: run `umpire gen`, and build again")
		}
		base, err := h.Functions[i].decode(data)
		if err != nil {
			return err
		}
		holder.SetBase(base)
		// Building it may have begun a collection. Queries allocate nothing, and a module has no idle time, so
		// nothing else would finish that, and each query would pay for its write barrier.
		runtime.GC()
	}
	l.SetBase(holder.Base())
	return nil
}
