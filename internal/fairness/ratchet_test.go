package fairness

import (
	"math"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/num/quat"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/character"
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

func TestABodyLeansNoFurtherAsItTurns(t *testing.T) {
	const lean = 0.0087
	m := open(t, components.MayMove, withBody())
	h, upright := m.client.Hostile(), math.Sqrt(1-lean*lean)
	h.Rewrite = gametest.OnlyAcks
	for _, q := range []quat.Number{{Real: upright, Imag: lean}, {Jmag: upright, Imag: lean}} {
		h.Send(gametest.Step{Time: 250 * ms}, gametest.Move{Entity: m.entity, Epoch: m.epoch(), Rotation: &q})
	}
	m.watch(time.Second, func() {
		if q := m.Game.On(m.entity).Transform().Rotation; math.Hypot(q.Imag, q.Kmag) > lean+1e-6 {
			t.Fatalf("it leans as %v", q)
		}
	})
}

func TestAFloodOfInputsIsRefusedOnce(t *testing.T) {
	m := open(t, 0, scripts.Character{})
	h, flood := m.client.Hostile(), gametest.Input{}
	bot.Predict(m.client.Client, scripts.Walk, func(*bot.Entity, scripts.WalkState) scripts.WalkInput { return scripts.WalkInput{X: 1} })
	h.Rewrite = func(op gametest.Op) []gametest.Op {
		if input, ok := op.(gametest.Input); ok && flood.Number == 0 {
			flood = input
		}
		return gametest.OnlyAcks(op)
	}
	m.Run(time.Second)
	m.watch(time.Second, func() { h.Send(slices.Repeat([]gametest.Op{flood}, 100)...) })
	if rules := m.blamed(); rules["move-rate"] != 1 || len(m.Refusals) > 1300 {
		t.Errorf("6,000 inputs in a second were refused for %v", rules)
	}
}

func TestAnEarlyCallNeverSharesATickWithTheLast(t *testing.T) {
	const cooldown, step = 100 * ms, 50 * ms
	m := openType(t, game.Type{TickRate: 20}, 0)
	var times []time.Duration
	use.Handle(m.Game.On(m.entity), func(*game.Call, struct{}) error { times = append(times, m.Game.Now()); return nil }, game.Cooldown(cooldown))
	h, call := m.client.Hostile(), gametest.Call{Entity: m.entity, Name: "use"}
	for gap := step - ms; gap <= cooldown; gap += 3 * ms {
		m.client.Stall(400 * ms)
		h.Send(gametest.Step{Time: 500 * ms}, call, gametest.Step{Time: gap}, call)
		m.Run(time.Second)
	}
	if most(times, step) != 1 || len(times) < 25 {
		t.Errorf("%d calls took effect, and up to %d in a tick", len(times), most(times, step))
	}
}

func TestAFastClockThatSendsSeldomIsStillBlamed(t *testing.T) {
	m := open(t, components.MayMove, withBody())
	steer(m.client, func(k *bot.Control, dt float64) { m.walk(k, character.Input{X: 1}, dt) })
	h := m.client.Hostile()
	var held []gametest.Op
	var ack gametest.Op
	h.Rewrite = func(op gametest.Op) []gametest.Op {
		if _, ok := op.(gametest.Ack); ok {
			ack = op
		} else {
			held = append(held, op)
		}
		return nil
	}
	m.client.ClockRate = 3
	for range 30 {
		m.Run(317 * ms)
		h.Send(append([]gametest.Op{ack}, held...)...)
		held = nil
	}
	if rules := m.blamed(); rules["clock"] == 0 {
		t.Errorf("it was blamed for %v", rules)
	}
}
