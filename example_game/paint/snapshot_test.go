package paint

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/umpire/umpire/gametest"
)

func TestAMatchGoesOnAfterARestart(t *testing.T) {
	kind := New(Settings{Fill: 6, WarmUp: time.Second, Round: 14 * time.Second})
	gametest.CheckSnapshots(t, kind, func(room *gametest.Room) {
		room.Join(gametest.Over(gametest.Link{Delay: 40 * time.Millisecond}), gametest.Before(func(c *gametest.Client) {
			Play(c.Client, rand.New(rand.NewPCG(1, 2)))
		}))
		room.Run(19 * time.Second)
		for _, r := range room.Refusals {
			if !r.Excused {
				t.Errorf("a player was blamed: %+v", r)
			}
		}
		if m := match.Get(room.Game); m.Phase != Results || m.Wins[0]+m.Wins[1] != 1 {
			t.Errorf("the match is at %+v", m)
		}
	})
}
