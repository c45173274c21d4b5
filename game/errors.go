package game

import (
	"cmp"
	"errors"
	"time"

	"golang.org/x/time/rate"

	"github.com/umpire/umpire/internal/core"
)

// An Error is written for the player, who gets its code and message as they
// are, also when it is wrapped, marked as fit to show. The text of any other error may hold secrets, so
// it goes to the log, and the player gets the code "rejected" and a fixed message.
type Error struct {
	Code, Message string // an empty Code means "rejected"
}

func (e *Error) Error() string { return e.Message }

// callFailure returns what a caller is shown of an error from the game's code, and logs any more that it says.
func (r *Room) callFailure(p *Player, rpc string, err error) core.Failure {
	shown := core.Failure{Code: "rejected", Message: "the server could not do that"}
	meant, ok := errors.AsType[*Error](err)
	if ok && meant != nil {
		shown = core.Failure{Code: cmp.Or(meant.Code, shown.Code), Message: meant.Message, ForPlayer: meant.Message != ""}
	}
	if err == error(meant) { //nolint:errorlint // only the bare Error has nothing more to say
		return shown
	}
	if unlogged, ok := r.errorLog.take(r.Now(), &p.errorShare); ok {
		r.Log().Error("a call failed", "rpc", rpc, "error", err, "player", p.Entity().String(), "user", p.User, "unlogged", unlogged)
	}
	return shown
}

// Lines a second, after a burst. One player gets a part of the room's, so that their flood hides nobody else's lines.
const (
	roomLogRate, roomLogBurst     = 5, 20
	playerLogRate, playerLogBurst = 1, 10
)

// A logBudget bounds the lines of one kind that clients can make a room log, and counts the rest.
type logBudget struct {
	lines    *rate.Limiter
	unlogged int
}

// A logShare is one player's part of a logBudget.
type logShare struct{ lines *rate.Limiter }

// take reports whether a line may be logged, and how many were left out before it.
func (b *logBudget) take(now time.Duration, share *logShare) (unlogged int, ok bool) {
	if b.lines == nil {
		b.lines = rate.NewLimiter(roomLogRate, roomLogBurst)
	}
	if share.lines == nil {
		share.lines = rate.NewLimiter(playerLogRate, playerLogBurst)
	}
	at := time.Unix(0, 0).Add(now)
	if !share.lines.AllowN(at, 1) || !b.lines.AllowN(at, 1) {
		b.unlogged++
		return 0, false
	}
	unlogged, b.unlogged = b.unlogged, 0
	return unlogged, true
}
