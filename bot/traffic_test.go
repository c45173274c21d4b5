package bot_test

import (
	"cmp"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/scripts"
)

// hands makes up what a person does with a mouse, a stick and a button.
type hands struct {
	random              *rand.Rand
	look, aim           r3.Vec // yaw and pitch in radians, as X and Y
	stick, thumb, drift r3.Vec
	pressed             bool
}

func (h *hands) noise(size float64) r3.Vec {
	return r3.Scale(size, r3.Vec{X: h.random.NormFloat64(), Y: h.random.NormFloat64(), Z: h.random.NormFloat64()})
}

// step flicks the mouse in whole counts, and moves a stick that trembles.
func (h *hands) step(dt float64) {
	const count = 0.0015 // radians
	sometimes := func(perSecond float64) bool { return h.random.Float64() < perSecond*dt }
	if sometimes(1.5) {
		h.aim = r3.Vec{X: h.aim.X + 0.7*h.random.NormFloat64(), Y: 0.3 * h.random.NormFloat64()}
	}
	turn := r3.Scale(8*dt*(1+0.2*h.random.NormFloat64())/count, r3.Sub(h.aim, h.look))
	h.look = r3.Add(h.look, r3.Scale(count, r3.Vec{X: math.Round(turn.X), Y: math.Round(turn.Y)}))
	if sometimes(1.5) {
		h.thumb = r3.Unit(h.noise(1))
	}
	h.drift = r3.Add(h.drift, r3.Scale(10*dt, r3.Sub(h.thumb, h.drift)))
	h.stick = r3.Add(h.drift, h.noise(0.01))
	h.pressed = h.pressed != sometimes(2)
}

// heading is the stick as the camera turns it.
func (h *hands) heading() r3.Vec {
	return r3.Rotate(r3.Vec{X: h.stick.X, Z: h.stick.Z}, h.look.X, r3.Vec{Y: 1})
}

// An owner moves a control by one step.
type owner func(h *hands, level *collision.Level, k *bot.Control, dt float64)

func strafe(h *hands, _ *collision.Level, k *bot.Control, dt float64) {
	k.Position, k.Rotation = r3.Add(k.Position, r3.Scale(7*dt, h.heading())), components.Yaw(h.look.X)
}

func lookAround(h *hands, level *collision.Level, k *bot.Control, dt float64) {
	strafe(h, level, k, dt)
	k.Rotation = quat.Mul(k.Rotation, quat.Number(r3.NewRotation(h.look.Y, r3.Vec{X: 1})))
}

func jump(h *hands, level *collision.Level, k *bot.Control, dt float64) {
	state, to := character.State{Position: k.Position, Velocity: k.Velocity}, h.heading()
	character.Config{}.Step(level, &state, character.Input{X: float32(to.X), Z: float32(to.Z), Jump: h.pressed}, dt)
	k.Position, k.Velocity, k.Rotation = state.Position, state.Velocity, components.Yaw(h.look.X)
}

// tumble flies on all three axes, and spins at up to a turn a second about an axis that wanders.
func tumble(h *hands, _ *collision.Level, k *bot.Control, dt float64) {
	k.Position = r3.Add(k.Position, r3.Scale(7*dt, h.stick))
	spin := r3.Scale(math.Pi*dt, h.drift)
	k.Rotation = quat.Mul(k.Rotation, quat.Exp(quat.Number{Imag: spin.X, Jmag: spin.Y, Kmag: spin.Z}))
}

func sprint(h *hands, level *collision.Level, k *bot.Control, dt float64) {
	strafe(h, level, k, dt)
	k.Mode = ""
	if h.pressed {
		k.Mode = "sprint"
	}
}

type flightInput struct {
	Throttle   int16
	Pitch, Yaw float32
	Boost      bool
	Weapon     string
}

type craft struct{ Position r3.Vec }

var flight = game.NewInput("flight", func(_ *collision.Level, s *craft, in flightInput, dt float64) {
	s.Position = r3.Add(s.Position, r3.Scale(dt, r3.Vec{X: float64(in.Yaw), Y: float64(in.Pitch), Z: float64(in.Throttle) / 1000}))
})

// A traffic is a way to play, and the bytes in 1/30 s that it may send.
type traffic struct {
	name      string
	most      float64
	move      owner
	limit     scripts.SpeedLimit
	entities  int
	start     r3.Vec
	tickRate  int
	precision components.Precision
	conveyor  bool // the server nudges the entity in every tick
	drive     func(s *game.Scope, c *bot.Client, h *hands)
}

func walkInputs(s *game.Scope, c *bot.Client, h *hands) {
	s.Room().Attach(s.Entity(), scripts.Character{})
	bot.Predict(c, scripts.Walk, func(*bot.Entity, scripts.WalkState) scripts.WalkInput {
		to := h.heading()
		sin, cos := math.Sincos(h.look.X)
		return scripts.WalkInput{X: float32(to.X), Z: float32(to.Z), Jump: h.pressed, FaceX: float32(sin), FaceZ: float32(cos)}
	})
}

func flightInputs(s *game.Scope, c *bot.Client, h *hands) {
	flight.Drive(s, craft{})
	bot.Predict(c, flight, func(*bot.Entity, craft) flightInput {
		return flightInput{Throttle: int16(1000 * h.stick.Z), Pitch: float32(h.look.Y), Yaw: float32(h.look.X), Boost: h.pressed, Weapon: "laser"}
	})
}

// play returns the bytes that a player sends in 1/30 s, over a minute on Wi-Fi.
func (c traffic) play(t *testing.T) float64 {
	room := gametest.Open(t, game.Type{Name: "traffic", TickRate: c.tickRate, Precision: c.precision, Schema: game.Schema{scripts.Walk, flight}})
	room.Game.Spawn(ecs.With(components.At(0, -0.7, 0)), ecs.With(components.Solid{Shape: collision.Box(r3.Vec{X: 2000, Y: 1.4, Z: 2000})}))
	client := room.Join(gametest.Over(gametest.WiFi()))
	all := map[ecs.Entity]*hands{}
	for i := range cmp.Or(c.entities, 1) {
		h, at := &hands{random: rand.New(rand.NewPCG(uint64(i), 1))}, ecs.With(components.At(c.start.X, 1, c.start.Z))
		if c.drive != nil {
			e := client.Player.Spawn(0, at)
			all[e] = h
			c.drive(room.Game.On(e), client.Client, h)
			continue
		}
		e := client.Player.Spawn(components.MayMove, at)
		all[e] = h
		room.Game.Attach(e, c.limit)
	}
	client.OnStep(func(dt float64) {
		for _, h := range all {
			h.step(dt)
		}
		for _, e := range client.Controlled() {
			e.Control().Ease = 100 * time.Millisecond
			c.move(all[e.ID()], client.Level(), e.Control(), dt)
		}
	})
	room.Run(time.Second)

	sent, corrections := 0, 0
	client.Tamper = func(update []byte) []byte { sent += len(update); return update }
	client.OnCorrection(func(*bot.Entity, bot.Correction) { corrections++ })
	for end := room.Game.Now() + time.Minute; room.Game.Now() < end; room.Step() {
		for e := range all {
			if c.conveyor {
				room.Game.On(e).Transform().Position.X += 2 * room.Game.Delta()
			}
		}
	}
	if len(room.Refusals) > 0 || c.conveyor != (corrections > 0) || client.Err != nil {
		t.Errorf("%d corrections, the refusals %+v and the error %v", corrections, room.Refusals, client.Err)
	}
	return float64(sent) / (60 * 30)
}

// With -v this prints the table in docs/protocol.md.
func TestTheUplinkIsSmall(t *testing.T) {
	for _, c := range []traffic{
		{name: "stick and mouse", most: 16, move: strafe},
		{name: "with pitch", most: 16, move: lookAround},
		{name: "a body that jumps", most: 16, move: jump, limit: scripts.SpeedLimit{Body: &character.Config{}}},
		{name: "tumbling flight", most: 16, move: tumble},
		{name: "1,000 km out", most: 16, move: strafe, start: r3.Vec{X: 1e6, Z: -1e6}},
		{name: "a new mode twice a second", most: 16, move: sprint, limit: scripts.SpeedLimit{Modes: []components.Mode{{Name: "sprint", Max: 12}}}},
		{name: "nudged in every tick", most: 16, move: strafe, conveyor: true},
		{name: "20 ticks a second", most: 16, move: strafe, tickRate: 20},
		{name: "120 ticks a second", most: 16, move: strafe, tickRate: 120},
		{name: "the finest precision", most: 16, move: strafe, precision: components.Precision{Position: 0.0001, Rotation: 0.00001}},
		{name: "four entities", most: 32, move: strafe, entities: 4},
		{name: "scripts.Walk", most: 16, drive: walkInputs},
		{name: "a game's own input", most: 16, drive: flightInputs},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := c.play(t)
			t.Logf("%.1f bytes in 1/30 s", got)
			if got > c.most {
				t.Errorf("want at most %v", c.most)
			}
		})
	}
}
