package admission

import (
	"testing"
	"time"

	"github.com/umpire/umpire/internal/directory"
)

func TestABanSaysHowLongItLasts(t *testing.T) {
	now := time.Now()
	for want, ban := range map[string]directory.Ban{
		"The ban has no end.":                      {},
		"The ban ends in 1 minute.":                {Until: now.Add(time.Second)},
		"The ban ends in 61 minutes.":              {Until: now.Add(time.Hour + time.Second)},
		"The ban ends in 24 hours.":                {Until: now.Add(24*time.Hour - time.Second)},
		"The ban ends in 7 days. Reason: spamming": {Until: now.Add(7 * 24 * time.Hour), Reason: "spamming"},
	} {
		if got := banned(ban, now).Reason; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
