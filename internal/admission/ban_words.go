package admission

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/umpire/umpire/internal/directory"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/wire"
)

// banned tells a player of a ban in force. The code says that they are banned, so the words
// add only for how long, and why. The reason comes last, since a long one is cut.
func banned(ban directory.Ban, now time.Time) *host.CloseError {
	words := "The ban "
	if strings.HasPrefix(ban.Subject, addressPrefix) {
		words += "is on all guests at your address, and "
	}
	if ban.Until.IsZero() {
		words += "has no end."
	} else {
		words += "ends in " + roughly(ban.Until.Sub(now)) + "."
	}
	if ban.Reason != "" {
		words += " Reason: " + ban.Reason
	}
	return &host.CloseError{Code: wire.CloseBanned, Reason: words}
}

// roughly rounds a wait up, so that a player who comes back after it is let in.
func roughly(wait time.Duration) string {
	unit, name := time.Minute, "minute"
	switch {
	case wait > 48*time.Hour:
		unit, name = 24*time.Hour, "day"
	case wait > 2*time.Hour:
		unit, name = time.Hour, "hour"
	}
	count := max(1, math.Ceil(float64(wait)/float64(unit)))
	if count > 1 {
		name += "s"
	}
	return fmt.Sprintf("%.0f %s", count, name)
}
