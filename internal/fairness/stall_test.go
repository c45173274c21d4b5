package fairness

import (
	"fmt"
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/scripts"
)

// An honest runner jumps, and their link stalls for 1.2 s in mid-air.
// They lose the 0.2 s beyond the grace period and at most 0.3 s more, and are not blamed.
func TestStallInMidJumpCostsOnlyTheExcess(t *testing.T) {
	run := func(jump bool, stall time.Duration) float64 {
		m, in := open(t, components.MayMove, withBody()), character.Input{X: 1}
		steer(m.client, func(k *bot.Control, dt float64) {
			m.walk(k, in, dt)
			in.Jump = false
		})
		m.Run(2 * time.Second)
		in.Jump = jump
		m.Run(300 * ms)
		m.client.Stall(stall)
		m.Run(10 * time.Second)
		m.innocent()
		return m.mine().Control().Position.X
	}
	lost, onGround := run(true, 0)-run(true, 1200*ms), run(false, 0)-run(false, 1200*ms)
	if want := (0.2 + 0.3) * runSpeed; lost > want {
		t.Errorf("lost %.1f m, want at most %.1f m (the same stall on the ground: %.1f m)", lost, want, onGround)
	}
}

// An honest input-driven player jumps on a rising lift, and their link stalls for 600 ms in mid-air.
// They end up on the lift, as they do with no stall.
func TestRiderStaysOnLiftThroughStall(t *testing.T) {
	below := func(stall time.Duration) float64 {
		m, jump := open(t, 0, scripts.Character{}), false
		lift := m.Game.On(m.box(r3.Vec{Y: 0.25}, r3.Vec{X: 6, Y: 0.5, Z: 6}))
		m.Game.Teleport(m.entity, r3.Vec{Y: 0.5})
		bot.Predict(m.client.Client, scripts.Walk, func(*bot.Entity, scripts.WalkState) (in scripts.WalkInput) {
			in.Jump, jump = jump, false
			return in
		})
		m.Run(time.Second)
		lift.OnUpdate(0, func() { lift.Transform().Position.Y += 4 * m.Game.Delta() })
		m.Run(2 * time.Second)
		jump = true
		m.Run(150 * ms)
		m.client.Stall(stall)
		m.Run(4 * time.Second)
		return lift.Transform().Position.Y + 0.25 - m.at().Y
	}
	if got, without := below(600*ms), below(0); got > 0.2 || without > 0.2 {
		t.Errorf("ended %.1f m below the lift's top, want at most 0.2 m (with no stall: %.1f m)", got, without)
	}
}

// The server runs no tick for a while, as in a long pause of its machine, and an honest player runs on.
// They are not pulled back for time that the server lost.
func TestServerHitchPullsNobodyBack(t *testing.T) {
	for _, hitch := range []time.Duration{0, 1500 * ms, 3 * time.Second} {
		t.Run(fmt.Sprint(hitch), func(t *testing.T) {
			m, pulled := open(t, components.MayMove, scripts.SpeedLimit{}), 0.0
			m.client.OnCorrection(func(_ *bot.Entity, by bot.Correction) { pulled += r3.Norm(by.Offset) })
			steer(m.client, func(k *bot.Control, dt float64) { k.Position.X += runSpeed * dt })
			m.Run(time.Second)
			m.Hitch(hitch)
			m.Run(4 * time.Second)
			if m.client.Err != nil || pulled > 1 {
				t.Errorf("pulled back %.1f m, want at most 1 m; the connection's error is %v", pulled, m.client.Err)
			}
		})
	}
}
