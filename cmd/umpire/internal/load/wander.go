package load

import (
	"encoding/binary"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/flat"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/wire"
)

// wander has a client run loops with what it moves, and hold random inputs for what it drives.
// It changes its mind about once a second. Its speed is in metres a second, which a flat room turns into its own units.
func wander(c *bot.Client, speed float64) {
	heading, turn := rand.Float64()*2*math.Pi, 2.0
	held := map[*wire.Type][]byte{}
	c.OnStep(func(dt float64) {
		if rand.Float64() < dt {
			turn = math.Copysign(1+2*rand.Float64(), turn)
			clear(held)
		}
		if speed == 0 {
			return
		}
		heading += turn * dt
		sin, cos := math.Sincos(heading)
		plane := c.Level().Flat
		for _, e := range c.Controlled() {
			control := e.Control()
			way, facing := r3.Vec{X: sin, Z: cos}, components.Yaw(heading)
			if plane.Side {
				way, facing = r3.Vec{X: sin}, control.Rotation
			} else if plane.On() {
				way, facing = r3.Vec{X: cos, Y: sin}, flat.Turn(heading)
			}
			control.Position, control.Rotation = r3.Add(control.Position, r3.Scale(speed*plane.Metre()*dt, way)), facing
		}
	})
	if speed == 0 {
		return
	}
	bot.Internals(host.Door{}, c).SendInputs(func(input *wire.Type) []byte {
		if held[input] == nil {
			held[input] = appendRandom(nil, input)
		}
		return held[input]
	})
}

// maxInput stops a schema of huge arrays from exhausting memory. No server takes so long a message by default.
const maxInput = 64 << 10

// appendRandom encodes what a stick and buttons might give: numbers within ±1, and seldom a true.
func appendRandom(dst []byte, t *wire.Type) []byte {
	axis := func() float64 { return 2*rand.Float64() - 1 }
	switch t.Kind {
	case wire.Bool, wire.Uint8, wire.Uint16, wire.Uint32, wire.Uint64, wire.Uint:
		return append(dst, byte(rand.N(5)/4))
	case wire.Int8, wire.Int16, wire.Int32, wire.Int64, wire.Int:
		return binary.AppendVarint(dst, rand.Int64N(3)-1)
	case wire.Float32:
		return wire.AppendFloat32(dst, axis())
	case wire.Float64:
		return wire.AppendFloat64(dst, axis())
	case wire.String, wire.Bytes:
		return wire.AppendBytes(dst, make([]byte, min(max(t.Len, 0), maxInput)))
	case wire.Vector:
		return wire.AppendVec64(dst, r3.Vec{X: axis(), Z: axis()})
	case wire.Rotation:
		return wire.AppendQuat64(dst, quat.Number{Real: 1})
	case wire.Entity:
		return wire.AppendEntity(dst, ecs.Entity{})
	case wire.List:
		dst = wire.AppendUint(dst, t.Len)
		for i := 0; i < min(t.Len, maxInput) && len(dst) < maxInput; i++ {
			before := len(dst)
			if dst = appendRandom(dst, t.Elem); len(dst) == before {
				break
			}
		}
	case wire.Struct:
		for _, f := range t.Fields {
			dst = appendRandom(dst, f.Type)
		}
	}
	return dst
}
