package fairness

import (
	"math"
	"testing"
	"time"

	"gonum.org/v1/gonum/num/quat"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/scripts"
)

func (m *match) epoch() uint32 {
	return ecs.Get[components.CorrectionState](m.Game.World(), m.entity).Epoch
}

func TestSmallLeansDoNotAddUp(t *testing.T) {
	for name, between := range map[string]func(*match, *gametest.Hostile){
		"a somersault": func(m *match, h *gametest.Hostile) {
			h.Send(gametest.Move{Entity: m.entity, Epoch: m.epoch(), Rotation: &quat.Number{Kmag: 1}})
		},
		"the game's turn": func(m *match, _ *gametest.Hostile) {
			t := m.Game.On(m.entity).Transform()
			t.Rotation = quat.Mul(quat.Number{Real: 0.8, Jmag: 0.6}, t.Rotation)
		},
		"a freeze": func(m *match, _ *gametest.Hostile) {
			release := m.Game.Freeze(m.entity)
			m.Sync()
			release()
		},
	} {
		m := open(t, components.MayMove, withBody())
		h := m.client.Hostile()
		h.Rewrite = gametest.OnlyAcks
		for lean := 0.008; lean < 0.05; lean += 0.0009 {
			h.Send(gametest.Step{Time: tick}, gametest.Move{Entity: m.entity, Epoch: m.epoch(), Rotation: &quat.Number{Real: math.Sqrt(1 - lean*lean), Imag: lean}})
			m.Run(100 * ms)
			between(m, h)
			m.Run(100 * ms)
			q := m.Game.On(m.entity).Transform().Rotation
			if degrees := 2 * math.Asin(math.Hypot(q.Imag, q.Kmag)) * 180 / math.Pi; degrees > 1.01 {
				t.Fatalf("with %s between leans, the body tilts by %.2f degrees", name, degrees)
			}
		}
	}
}

func TestAReplacedGrantEndsThoughNeitherWasUsed(t *testing.T) {
	for _, second := range []time.Duration{0, 200 * ms} {
		m := open(t, components.MayMove, scripts.SpeedLimit{Modes: []components.Mode{{Name: "dash", Max: 30, Locked: true}}})
		m.Game.Grant(m.entity, "dash", 30*time.Second)
		m.Run(time.Second)
		m.Game.Grant(m.entity, "dash", second)
		m.Run(5 * time.Second)
		steer(m.client, func(k *bot.Control, dt float64) { k.Mode, k.Position.X = "dash", k.Position.X+30*dt })
		if got := m.travel(5 * time.Second); got > 5*runSpeed+buffered {
			t.Errorf("it went %.0f m in 5 s, long after a grant of %v", got, second)
		}
	}
}

func TestAnEntityMovesAThousandTimesASecondAtMost(t *testing.T) {
	for each, want := range map[int]int{16: 0, 40: 1} {
		m := openType(t, game.Type{}, components.MayMove, withBody())
		h, epoch := m.client.Hostile(), m.epoch()
		h.Rewrite = gametest.OnlyAcks
		m.watch(3*time.Second, func() {
			var ops []gametest.Op
			for range each {
				ops = append(ops, gametest.Step{Time: time.Microsecond}, gametest.Move{Entity: m.entity, Epoch: epoch, Position: new(m.at())})
			}
			h.Send(ops...)
		})
		if got := m.blamed()["move-rate"]; got != want {
			t.Errorf("%d moves a tick were refused %d times, want %d", each, got, want)
		}
	}
}
