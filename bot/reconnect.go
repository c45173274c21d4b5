package bot

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/umpire/umpire/internal/host"
)

// The pause before a try at resuming doubles from the first to the last, and is shortened by up to half, as in the SDK.
const firstResume, lastResume = 250 * time.Millisecond, 4 * time.Second

// Reconnect takes the seat back as a page does. Given the error that Run or Until returned, it tries
// [Conn.Resume] for as long as the server may keep the seat, which outlasts a restart if the room does.
// It returns nil once the bot can play on, and at once returns an error that a resume cannot mend.
func (c *Conn) Reconnect(ctx context.Context, cause error) error {
	giveUp := time.Now().Add(time.Duration(c.welcome.ResumeMs) * time.Millisecond)
	if why, told := errors.AsType[*Error](cause); told && passing(cause) && why.Message == host.ErrRestarting.Reason {
		cause = c.Resume(ctx) // at once, since the server holds it until the room is back
	}
	for pause := firstResume; cause != nil && passing(cause) && time.Now().Before(giveUp); pause = min(2*pause, lastResume) {
		select {
		case <-time.After(pause/2 + rand.N(pause/2)):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		cause = c.Resume(ctx)
	}
	return cause
}
