package fairness

import (
	"fmt"
	"math"
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/internal/seat"
	"github.com/umpire/umpire/scripts"
)

func TestAStallIsCaughtUpAtTheGamesPace(t *testing.T) {
	for _, pace := range []float64{1, 1.1, 1.21} {
		t.Run(fmt.Sprint(pace), func(t *testing.T) {
			inBothKinds(t, game.Type{CatchUp: pace}, func(t *testing.T, r *runner) {
				r.Run(2 * time.Second)
				r.client.Stall(900 * ms)
				r.Run(time.Second)
				if got := r.travel(3*time.Second) / 3 / runSpeed; math.Abs(got-max(pace, seat.Drift)) > 0.002 {
					t.Errorf("it catches up at %.3f", got)
				}
				r.Run(20 * time.Second)
				r.keys.X = 0
				r.Run(2 * time.Second)
				r.expectAgreement()
				if len(r.Refusals) > 0 {
					t.Errorf("refused for %+v", r.Refusals[0])
				}
			})
		})
	}
}

// An outage costs its excess over the grace period and a little more, in one correction, whatever the player is doing.
func TestAnOutageCostsItsExcess(t *testing.T) {
	for _, stall := range []time.Duration{1300 * ms, 2 * time.Second, 6 * time.Second} {
		inBothKinds(t, game.Type{}, func(t *testing.T, r *runner) {
			corrections := 0
			r.client.OnCorrection(func(*bot.Entity, bot.Correction) { corrections++ })
			r.Run(time.Second)
			r.client.Stall(stall)
			lost := 20 - r.travel(20*time.Second)/runSpeed
			if excess := (stall - time.Second).Seconds(); lost > excess+0.25 || corrections > 3 {
				t.Errorf("a stall of %v cost %.2f s, in %d corrections", stall, lost, corrections)
			}
			r.innocent()
		})
	}
}

// A player with a fast clock builds a backlog on a live link, and so makes each shot wait a second before it is judged.
func TestABacklogOfOnesOwnMakingBuysNoHindsight(t *testing.T) {
	m := open(t, components.MayMove, scripts.SpeedLimit{})
	var oldest time.Duration
	use.Handle(m.Game.On(m.entity), func(c *game.Call, _ struct{}) error {
		oldest = max(oldest, m.Game.Now()-c.Rewind().Time)
		return nil
	})
	steer(m.client, func(k *bot.Control, dt float64) { k.Position.X += dt })
	m.skipAhead(450 * ms)
	m.skipAhead(450 * ms)
	bot.Send(m.mine(), use, struct{}{})
	m.Run(2 * time.Second)
	if oldest < 500*ms || oldest > 560*ms {
		t.Errorf("a call was rewound by %v, want MaxRewind and the link's jitter", oldest)
	}
}

func TestAVerticalPushCannotBeIgnored(t *testing.T) {
	for name, keepsMoving := range map[string]bool{"walking on": true, "sending nothing": false} {
		t.Run(name, func(t *testing.T) {
			m := open(t, components.MayMove, withBody())
			steer(m.client, func(k *bot.Control, dt float64) {
				if keepsMoving {
					k.Position.X += dt
				}
			})
			m.Game.Push(m.entity, r3.Vec{Y: 15})
			if early, height := m.highest(500*ms), m.highest(time.Second); early < 1 || height < 4.3 {
				t.Errorf("it rose %.1f m in 500 ms and then to %.1f m, want 1 and 4.5", early, height)
			}
		})
	}
}

// Two friends take turns at faking a stall while the other has the entity, and then at catching it up.
func TestTakingTurnsAtSilenceGainsAnEntityOneStall(t *testing.T) {
	m := open(t, components.MayMove, scripts.SpeedLimit{})
	pair := []*gametest.Client{m.client, m.Join(gametest.Over(gametest.Broadband()))}
	for _, c := range pair {
		c.ClockRate = 1.25
		steer(c, func(k *bot.Control, dt float64) { k.Position.X += runSpeed * dt })
	}
	for turn := range 12 {
		m.Game.Give(m.entity, pair[turn%2].Player, components.MayMove)
		m.Run(4 * time.Second)
		pair[1-turn%2].Stall(time.Second)
		m.Run(time.Second)
	}
	if got := m.at().X / runSpeed; got > 60*1.005+1.05 {
		t.Errorf("it moved for %.1f s in 60", got)
	}
}
