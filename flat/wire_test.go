package flat_test

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/flat"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/internal/motion"
	"github.com/umpire/umpire/internal/wire"
	"github.com/umpire/umpire/scripts"
)

// traffic returns the bytes that a player sends, and that another gets, for 10 s of walking, stopping and teleports.
// Noise is added to every number that a flat room has no use for.
func traffic(t *testing.T, f game.Flat, noise float64) (up, down int) {
	s, h := open(t, game.Type{Flat: f, Parenting: true}, gametest.Broadband(), nil), &hands{Rand: rand.New(rand.NewPCG(1, 1))}
	shake := rand.New(rand.NewPCG(2, 2))
	s.own(at(0, 0), scripts.SpeedLimit{}, func(c *bot.Control, dt float64) {
		in := h.next()
		c.Position = r3.Add(at(c.Position.X, c.Position.Y), r3.Vec{X: 4 * dt * float64(in.X), Y: 4 * dt * float64(in.Y), Z: noise * shake.Float64()})
		c.Rotation, _ = flat.Facing(float64(in.X), float64(in.Y))
		c.Scale = r3.Vec{X: 1, Y: 1, Z: 1 + noise*shake.Float64()}
	})
	drone := s.Game.On(s.Game.Spawn(ecs.With(components.At(0, 0, 0))))
	held := s.Game.Spawn(ecs.With(components.At(0, 0, 0)))
	ecs.Set(s.Game.World(), drone.Entity(), components.Solid{Shape: flat.Rect(1, 1)})
	drone.OnUpdate(0, func() {
		drone.Transform().Scale = r3.Vec{X: 1, Y: 1, Z: 1 + noise*shake.Float64()}
		if err := s.Game.SetParent(held, s.entity, r3.Vec{X: 1, Z: noise * shake.Float64()}, quat.Number{Real: 1, Jmag: noise * shake.Float64()}); err != nil {
			t.Fatal(err)
		}
		drone.Transform().Position.Z, drone.Transform().Rotation = noise*shake.Float64(), quat.Number{Real: 1, Imag: noise * shake.Float64()}
	})
	s.Game.Every(2*time.Second, func() { s.Game.Teleport(s.entity, at(5, 5)) })
	s.player.Tamper = func(update []byte) []byte {
		up += len(update)
		return update
	}
	s.watcher.OnReceive = func(msg []byte) { down += len(msg) }
	s.Run(10 * time.Second)
	s.blameless()
	return up, down
}

func TestTheUnusedAxesCostNothing(t *testing.T) {
	up, down := traffic(t, game.Flat{Unit: 1}, 0)
	if noisyUp, noisyDown := traffic(t, game.Flat{Unit: 1}, 0.5); noisyUp != up || noisyDown != down {
		t.Errorf("with noise on the unused axes it takes %d up and %d down, and without %d and %d", noisyUp, noisyDown, up, down)
	}
	solidUp, solidDown := traffic(t, game.Flat{}, 0)
	t.Logf("flat: %d up, %d down; in three dimensions: %d up, %d down", up, down, solidUp, solidDown)
	if up >= solidUp || down >= solidDown {
		t.Errorf("a flat room takes %d up and %d down, and the same motion in three dimensions %d and %d", up, down, solidUp, solidDown)
	}

	var track motion.Track
	track.Reset(motion.Precision{Position: 0.1, Rotation: 0.001, Flat: true}, r3.Vec{Z: 9}, quat.Number{Real: 1})
	for what, sizes := range map[string][2]int{
		"a keyframe":     {len(track.AppendState(nil)), 10},
		"a long move":    {len((&wire.Op{Kind: wire.OpMove, Has: wire.HasPosition | wire.HasRotation | wire.Flat}).Append(nil)), 5 + 4*4},
		"a move's scale": {len((&wire.Op{Kind: wire.OpMove, Has: wire.HasScale | wire.Flat}).Append(nil)), 5 + 2*8},
		"a scale":        {len(wire.Encode(nil, wire.BuiltInSlots(above)[wire.SlotScale].Type, &r3.Vec{})), 2 * 8},
		"a solid":        {len(wire.Encode(nil, wire.BuiltInSlots(above)[wire.SlotSolid].Type, &collision.Collider{})), 4*8 + 4*8 + 1},
		"a reset":        {len((&wire.Private{Tag: wire.TagReset, Flat: true}).Append(nil)), 4 + 4*8 + 4*4},
		"a correction":   {len((&wire.Private{Tag: wire.TagCorrection, Flat: true, Has: wire.HasPosition | wire.HasRotation | wire.HasImpulse}).Append(nil)), 4 + 6*4},
	} {
		if sizes[0] != sizes[1] {
			t.Errorf("%s takes %d bytes, want %d", what, sizes[0], sizes[1])
		}
	}
}

// A session is what client/test/flat.test.ts holds the SDK's half of the wire to.
type session struct {
	Messages   [][]byte     `json:"messages"`
	Transforms [][5]float64 `json:"transforms"` // at the end: an entity's index, x, y, and the rotation's z and w
	Control    [6]float64   `json:"control"`    // of the entity that it moves: x, y, the rotation's z and w, and the velocity
	Driven     r3.Vec       `json:"driven"`
	Moves      [][4]float64 `json:"moves"` // steps of a control, as for Control
	Update     []byte       `json:"update"`
}

func TestTheSDKsSession(t *testing.T) {
	var got session
	room := gametest.Open(t, game.Type{Name: "flat", Flat: side, Schema: game.Schema{scripts.Run}})
	r := room.Game
	r.Spawn(ecs.With(components.Transform{Position: at(100, 42), Scale: at(-2, 3)}), ecs.With(components.Solid{Shape: flat.Rect(64, 4), OneWay: collision.NoDrop}))
	client := room.Join(gametest.Before(func(c *gametest.Client) {
		c.OnReceive = func(msg []byte) { got.Messages = append(got.Messages, slices.Clone(msg)) }
	}))
	spinner := r.On(r.Spawn(ecs.With(components.At(1, 2, 0))))
	spinner.OnUpdate(0, func() {
		if wave := float64(r.Tick()%64) - 32; r.Tick()%100 > 10 && r.Tick() < 150 {
			spinner.Transform().Position.Y += wave / 8
			spinner.Transform().Rotation, _ = flat.Facing(16-math.Abs(wave), wave)
		}
	})
	owned, driven := client.Player.Spawn(components.MayMove, ecs.With(components.At(-50, 20, 0))), client.Player.Spawn(0, ecs.With(components.At(100, 0, 0)))
	r.Attach(owned, scripts.SpeedLimit{})
	r.Attach(driven, scripts.Platformer{Config: character.Config{Radius: 5}})
	room.Run(time.Second)
	r.Teleport(spinner.Entity(), at(-3000, 77))
	r.Teleport(owned, at(9, -8))
	room.Run(time.Second)
	*r.On(owned).Transform() = components.Transform{Position: at(12, -4), Scale: at(-1, 1), Rotation: quat.Number{Real: 0.6, Kmag: 0.8}}
	room.Run(2 * time.Second)

	for _, e := range client.Entities() {
		if now := e.Latest(); e.HasTransform() && !e.Mine() {
			got.Transforms = append(got.Transforms, [5]float64{float64(e.ID().Index()), now.Position.X, now.Position.Y, now.Rotation.Kmag, now.Rotation.Real})
		}
	}
	c := client.Controlled()[0].Control()
	got.Control, got.Driven = [6]float64{c.Position.X, c.Position.Y, c.Rotation.Kmag, c.Rotation.Real, c.Velocity.X, c.Velocity.Y}, r.On(driven).Transform().Position
	near(t, "where the driven entity has landed", got.Driven.Y, 40, 0.02)

	packer, position := wire.NewPacker(60), at(1000, 0)
	for step := range 20 {
		position = r3.Add(position, at(float64(step)/3, float64(step%5)/7))
		rotation, _ := flat.Facing(5, float64(step+1))
		got.Moves = append(got.Moves, [4]float64{position.X, position.Y, rotation.Kmag, rotation.Real})
		op := wire.Op{Kind: wire.OpMove, Epoch: 1, Has: wire.HasPosition | wire.HasRotation | wire.Flat | wire.Width(position), Position: position, Rotation: rotation}
		packer.Step([]wire.Sample{{Op: op, Format: []byte{15, 16}}})
	}
	got.Update = packer.Take()
	text, _ := json.Marshal(got)
	golden(t, "flat-session.json", append(text, '\n'))
}
