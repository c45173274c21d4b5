package saves

import (
	"context"
	"strings"
	"time"

	"github.com/umpire/umpire/internal/exchange"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/runner"
	"github.com/umpire/umpire/internal/storage"
	"github.com/umpire/umpire/internal/wire"
)

const (
	// answerTime is how long a holder waits for its last write before it says that it is busy.
	answerTime = 250 * time.Millisecond
	// silenceTime is how long a holder has to answer, or to renew a lease that has run out.
	silenceTime = renewGap + 250*time.Millisecond
)

var errTaken = host.Plain(wire.CloseReplaced, "Your saved progress was taken over elsewhere, or deleted.")

// Passing reports whether a load that failed for a reason may succeed in a moment.
func Passing(why *host.CloseError) bool { return why == errDown || why == errBehind || why == errInUse }

// letGo asks a node to end a holder's seat and write its saves. Most often the seat
// has ended already, since an account has one, and only the write is awaited.
// A room that has yet to take the join ends nothing, so whoever wants the save keeps asking.
var letGo = exchange.Method[string, reply]("saves.letGo")

// A reply is what came of asking a holder to let go.
type reply string

const (
	free   reply = "free" // it will never write again
	busy   reply = "busy" // it has yet to write
	kept   reply = "kept" // its seat wins against a newer one
	silent reply = ""     // it may be dead
)

func (k *Keeper) askToLetGo(ctx context.Context, other storage.Held) reply {
	patience := silenceTime
	if !other.Expired {
		patience = min(patience, other.Left)
	}
	timed, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	node, _, _ := strings.Cut(other.Holder, "/")
	answer, err := letGo.Ask(timed, k.Exchange, node, other.Holder)
	if err != nil {
		<-timed.Done() // a lone server cannot ask, but the holder must still have its time to renew
		return silent
	}
	return answer
}

func (k *Keeper) letGo(ctx context.Context, holder string) (reply, error) {
	k.mu.Lock()
	h := k.holds[holder]
	k.mu.Unlock()
	if h == nil {
		return free, nil
	}
	l := h.ledger
	wins := h.seated() && l.room.Yield(h.key) // a room keeps its own saves until it closes
	select {
	case <-h.ended:
		return free, nil
	case <-ctx.Done():
		return busy, nil
	case <-time.After(answerTime):
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	if wins && l.holds[h.key] == h {
		return kept, nil
	}
	return busy, nil
}

// evict has the room end the hold's seat, or close if the hold is its own.
func (h *hold) evict(why *host.CloseError) {
	l := h.ledger
	l.keeper.mu.Lock()
	defer l.keeper.mu.Unlock()
	switch {
	case l.holds[h.key] != h || l.runner == nil || h.key == host.GameKey: // a loan is soon given back
	case h.key == roomKey:
		if l.runner.Stop(host.ErrRoomFailed) {
			go l.room.Log.Error("the room closes, because its lease has ended: another server has taken it over, or it was deleted")
		}
	case h.key == "":
		l.runner.Stop(host.ErrRoomFailed)
	default:
		l.runner.Submit(runner.Kick{Key: h.key, Why: why})
	}
}
