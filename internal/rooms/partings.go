package rooms

import (
	"errors"
	"time"

	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/net"
)

// maxPartings bounds, in bytes, the last syncs that a server keeps. Past it, a resume learns only why its seat ended.
const maxPartings = 32 << 20

// partings keeps ended seats' last syncs for as long as their players might resume. Table.mu guards it.
type partings struct {
	byEnding map[*host.CloseError]*host.Parting
	bytes    int
}

func (t *Table) keepParting(why *host.CloseError, last *host.Parting, grace time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	kept := &t.partings
	if kept.bytes+last.Bytes > maxPartings {
		return
	}
	if kept.byEnding == nil {
		kept.byEnding = map[*host.CloseError]*host.Parting{}
	}
	kept.byEnding[why] = last
	kept.bytes += last.Bytes
	time.AfterFunc(grace, func() { t.dropParting(why) })
}

func (t *Table) dropParting(why *host.CloseError) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if last := t.partings.byEnding[why]; last != nil {
		t.partings.bytes -= last.Bytes
		delete(t.partings.byEnding, why)
	}
}

// dropPartingOnReply lets go of a last sync if the socket that carries it closes cleanly. The client then knows that its seat has ended.
func (t *Table) dropPartingOnReply(why *host.CloseError, socket *net.Socket) {
	socket.AfterEnd(func() {
		if socket.Answered(why.Code) {
			t.dropParting(why)
		}
	})
}

// replayParting sends a resuming client the last sync of the seat that ended with an error, if that is kept.
func (t *Table) replayParting(err error, c Return) {
	why, _ := errors.AsType[*host.CloseError](err)
	t.mu.Lock()
	last := t.partings.byEnding[why]
	t.mu.Unlock()
	switch {
	case last == nil:
	case last.Send(c.Socket, c.Progress):
		t.dropParting(why)
	default:
		t.dropPartingOnReply(why, c.Socket)
	}
}
