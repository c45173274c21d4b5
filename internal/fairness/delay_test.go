package fairness

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
)

// behind returns how long ago a runner's own page showed them where the server has them.
func (m *match) behind() time.Duration {
	return time.Duration((m.mine().Drawn().Position.X - m.at().X) / runSpeed * float64(time.Second))
}

func TestALongFrameLeavesNoLastingDelay(t *testing.T) {
	for _, frame := range []time.Duration{100 * ms, 230 * ms, 450 * ms} {
		inBothKinds(t, game.Type{}, func(t *testing.T, r *runner) {
			r.Run(2 * time.Second)
			before := r.behind()
			r.client.Paused = true
			r.Run(frame)
			r.client.Paused = false
			r.Run(3 * time.Second)
			if after := r.behind(); after > before+2*tick {
				t.Errorf("3 s after a frame of %v it is %v behind, and was %v", frame, after, before)
			}
		})
	}
}

func TestAStallThatAPlayerStoodThroughDelaysNoLaterCall(t *testing.T) {
	m := open(t, components.MayMove, withBody())
	var landed time.Duration
	use.Handle(m.Game.On(m.entity), func(*game.Call, struct{}) error { landed = m.Game.Now(); return nil }, game.Cooldown(3*time.Second))
	m.arm(100 * ms)
	firing := false
	m.holdFire(&firing)
	bot.Call(m.mine(), use, struct{}{})
	m.Run(time.Second)
	m.client.Stall(900 * ms)
	m.Run(1300 * ms)
	firing = true
	m.Run(750 * ms)
	asked := m.Game.Now()
	bot.Call(m.mine(), use, struct{}{})
	m.Run(time.Second)
	if took := landed - asked; took < 0 || took > 100*ms {
		t.Errorf("the call took %v", took)
	}
}

func TestTwoCooldownsAtOnceBuildNoDelay(t *testing.T) {
	for _, rate := range []int{20, 30, 60} {
		for _, pace := range []float64{1, 1.05, 0} {
			for name, link := range map[string]gametest.Link{"broadband": gametest.Broadband(), "mobile": gametest.Mobile()} {
				t.Run(fmt.Sprint(rate, " Hz, pace ", pace, ", ", name), func(t *testing.T) {
					m := openOver(t, game.Type{TickRate: rate, CatchUp: pace}, link, components.MayMove, withBody(components.Mode{Name: "dash", Max: 30, Locked: true}))
					m.dashAndFire()
					delayed := func() (most time.Duration) {
						m.Run(25 * time.Second)
						m.watch(time.Second, func() { most = max(most, m.backlog()) })
						return most
					}
					delayed()
					steady := delayed()
					m.Hitch(3 * time.Second)
					afterHitch := delayed()
					if name == "broadband" && (steady > 200*ms || pace == 0 && afterHitch > 200*ms) {
						t.Errorf("it is %v behind, and %v after a hitch", steady, afterHitch)
					}
					if len(m.Refusals) > 0 {
						t.Errorf("%d refusals, from %+v", len(m.Refusals), m.Refusals[0])
					}
				})
			}
		}
	}
}

// dashAndFire has the player run along z, and dash and fire as often as they may.
func (m *match) dashAndFire() {
	use.Handle(m.Game.On(m.entity), func(*game.Call, struct{}) error {
		m.Game.Grant(m.entity, "dash", 200*ms)
		return nil
	}, game.Cooldown(time.Second))
	m.arm(100 * ms)
	m.holdFire(new(true))
	var since float64
	keys := character.Input{Z: 1}
	steer(m.client, func(k *bot.Control, dt float64) {
		if since >= 1 {
			since = 0
			bot.Call(m.mine(), use, struct{}{})
		}
		since += dt
		k.Mode = ""
		if since < 0.2 {
			k.Mode = "dash"
		}
		m.walk(k, keys, dt)
	})
}

// backlog returns how far in time the server's position trails its owner's.
func (m *match) backlog() time.Duration {
	return time.Duration(math.Abs(m.mine().Control().Position.Z-m.at().Z) / runSpeed * float64(time.Second))
}

func TestTheOracleFindsNothingInAHitchAtAnyTickRate(t *testing.T) {
	for _, kind := range []game.Type{{TickRate: 10}, {TickRate: 20}, {TickRate: 30, FramesPerSync: 1}, {TickRate: 128, FramesPerSync: 4}, {CatchUp: 1.05}, {Grace: 500 * ms}} {
		for _, hitch := range []time.Duration{600 * ms, 3 * time.Second} {
			kind.Name = watched
			t.Run(fmt.Sprint(kind.TickRate, kind.CatchUp, kind.Grace, hitch), func(t *testing.T) {
				inBothKinds(t, kind, func(t *testing.T, r *runner) {
					r.arm(100 * ms)
					r.holdFire(new(true))
					r.keys.Jump = true
					r.Run(2300 * ms)
					r.Hitch(hitch)
					r.Run(6 * time.Second)
					if len(r.Refusals) > 0 {
						t.Errorf("refused for %+v", r.Refusals[0])
					}
				})
			})
		}
	}
}

func TestARunnerIsNotLeftBehindByAHiddenTabOrAQueueThatDrains(t *testing.T) {
	for name, trouble := range map[string]func(*runner){
		"hidden": func(r *runner) {
			r.client.Hidden = true
			r.Run(450 * ms)
			r.client.Hidden = false
		},
		"a queue": func(r *runner) {
			type held struct {
				op  gametest.Op
				due time.Duration
			}
			var queue []held
			h, start := r.client.Hostile(), r.Game.Now()
			h.Rewrite = func(op gametest.Op) []gametest.Op {
				now := r.Game.Now()
				queue = append(queue, held{op, now + (now-start)/30})
				return nil
			}
			send := func(by time.Duration) {
				var ops []gametest.Op
				for ; len(queue) > 0 && queue[0].due <= by; queue = queue[1:] {
					ops = append(ops, queue[0].op)
				}
				if len(ops) > 0 {
					h.Send(ops...)
				}
			}
			r.watch(15*time.Second, func() { send(r.Game.Now()) })
			send(time.Hour)
			h.Rewrite = nil
		},
	} {
		t.Run(name, func(t *testing.T) {
			inBothKinds(t, game.Type{}, func(t *testing.T, r *runner) {
				r.Run(2 * time.Second)
				before := r.behind()
				trouble(r)
				r.Run(4 * time.Second)
				if after := r.behind(); after > before+150*ms || len(r.Refusals) > 0 { // its jitter buffer
					t.Errorf("it is %v behind, and was %v, with %d refusals", after, before, len(r.Refusals))
				}
			})
		})
	}
}

func TestHeldFireIsNeverRefusedAtACooldownOfAboutTwoTicks(t *testing.T) {
	for rate, cooldown := range map[int]time.Duration{20: 105 * ms, 30: 70 * ms, 60: 35 * ms} {
		m := openType(t, game.Type{TickRate: rate}, 0)
		hits := m.arm(cooldown)
		m.holdFire(new(true))
		m.Run(5 * time.Second)
		m.client.Stall(500 * ms)
		m.Run(5 * time.Second)
		if want := int(9800 * ms / cooldown); len(m.Refusals) > 0 || len(*hits) < want || most(*hits, ms) > 1 {
			t.Errorf("at %d Hz: %d refusals, %d hits of %d, and up to %d in a tick", rate, len(m.Refusals), len(*hits), want, most(*hits, ms))
		}
	}
}

func TestAStutteringPageLosesOneFrameAtMost(t *testing.T) {
	inBothKinds(t, game.Type{}, func(t *testing.T, r *runner) {
		for range 20 {
			r.client.Hidden = true
			r.Run(400 * ms)
			r.client.Hidden = false
			r.Run(100 * ms)
		}
		if got := r.mine().Drawn().Position.X; got < 9.4*runSpeed {
			t.Errorf("it ran %.0f m in 10 s", got)
		}
	})
}
