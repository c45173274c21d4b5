package rooms

import (
	"errors"
	"time"

	"github.com/umpire/umpire/internal/host"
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
	time.AfterFunc(grace, func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		kept.bytes -= last.Bytes
		delete(kept.byEnding, why)
	})
}

// partingFor returns the last sync of the seat that ended with an error, or nil.
func (t *Table) partingFor(err error) *host.Parting {
	why, _ := errors.AsType[*host.CloseError](err)
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.partings.byEnding[why]
}
