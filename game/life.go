package game

import (
	"errors"

	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/wire"
)

// Type returns the name of the room's type.
func (r *Room) Type() string { return r.kind.Name }

// Name returns the name that server code made the room under, or "". No other room of its type has it.
func (r *Room) Name() string { return r.host.Name }

// SetKeepOpen keeps the room open and ticking while it is empty, or lets it end as
// others do. A server that drains closes it all the same.
func (r *Room) SetKeepOpen(keep bool) {
	if r.status.KeepOpen != keep {
		r.status.KeepOpen = keep
		r.status.Version++
	}
}

// Fail makes Setup fail, which should then return. The room closes before anyone joins,
// and server code that asked for it gets the error. A client is shown an [Error]'s code
// and message, and of any other only that the room failed. After Setup, use [Room.Close].
func (r *Room) Fail(err error) {
	if r.ready || err == nil {
		panic("umpire: Room.Fail takes an error, and is for Setup: later, use Room.Close")
	}
	why := &host.CloseError{Code: wire.CloseRoomFailed, Reason: "the room could not be set up", Cause: err}
	if shown, ok := errors.AsType[*Error](err); ok && shown != nil {
		why.Code, why.Reason, why.GameCode = wire.CloseRefused, shown.Message, shown.Code
	} else {
		r.Log().Error("the room's Setup failed", "error", err)
	}
	r.failed, r.failure = true, why
}

// awaited reports whether players are on their way into the room or out of it.
func (r *Room) awaited() bool { return r.moving > 0 || len(r.expected) > 0 }
