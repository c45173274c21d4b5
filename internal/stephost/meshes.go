package stephost

import (
	"encoding/binary"
	"math"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/collision"
)

// The queries that a page asks of a level with meshes, with their arguments and what they answer. They run many times
// a frame, so they are read and written without reflection.
const (
	queryRay         = iota // layers, from, to; a hit, or nothing
	querySweep              // layers, collider, to; a hit, or nothing
	queryOverlap            // layers, collider; ids
	queryPenetration        // layers, collider; the way out, or nothing
	queryWalk               // settings, position, velocity, x, z, dt, jump; position, velocity, airborne
)

// Meshes returns the function that answers a page's queries and runs its controller.
func Meshes() Function { return Function{query: query} }

func query(out []byte, l *level, r *reader) []byte {
	switch r.uint() {
	case queryRay:
		if hit, ok := l.For(r.layers()).Ray(r.vec(), r.vec()); ok {
			return l.appendHit(out, hit)
		}
	case querySweep:
		if hit, ok := l.For(r.layers()).Sweep(r.collider(), r.vec()); ok {
			return l.appendHit(out, hit)
		}
	case queryOverlap:
		l.For(r.layers()).Overlap(r.collider(), func(id collision.ID) bool {
			out = binary.AppendUvarint(out, l.keyOf(id))
			return true
		})
	case queryPenetration:
		if way, ok := l.For(r.layers()).Penetration(r.collider()); ok {
			return appendVec(out, way)
		}
	case queryWalk:
		config := r.config()
		state := character.State{Position: r.vec(), Velocity: r.vec()}
		input, dt := character.Input{X: float32(r.float64()), Z: float32(r.float64())}, r.float64()
		input.Jump = r.uint() != 0
		config.Step(&l.Level, &state, input, dt)
		return appendBool(appendVec(appendVec(out, state.Position), state.Velocity), state.Airborne)
	}
	return out
}

// keyOf returns the page's id for a collider.
func (l *level) keyOf(id collision.ID) uint64 {
	if id.InBase() {
		return uint64(id)
	}
	return l.keys[id]
}

func (l *level) appendHit(out []byte, hit collision.Hit) []byte {
	out = appendFloats(binary.AppendUvarint(out, l.keyOf(hit.ID)), hit.Fraction)
	return binary.AppendUvarint(appendVec(appendVec(out, hit.Point), hit.Normal), uint64(hit.Triangle))
}

func appendVec(out []byte, v r3.Vec) []byte { return appendFloats(out, v.X, v.Y, v.Z) }

func (r *reader) layers() collision.Layers { return collision.Layers(r.uint()) }

func (r *reader) vec() r3.Vec { return r3.Vec{X: r.float64(), Y: r.float64(), Z: r.float64()} }

func (r *reader) collider() collision.Collider {
	return collision.Collider{
		Shape: collision.Shape{Half: r.vec(), Radius: r.float64()}, Position: r.vec(),
		Rotation: quat.Number{Imag: r.float64(), Jmag: r.float64(), Kmag: r.float64(), Real: r.float64()},
	}
}

// config reads a controller's settings in the order of their fields. One that is NaN keeps its default.
func (r *reader) config() character.Config {
	c := character.Config{}.WithDefaults()
	for _, setting := range [...]*float64{
		&c.Radius, &c.Height, &c.Speed, &c.JumpSpeed, &c.Gravity, &c.MaxFallSpeed, &c.Acceleration, &c.MaxSlope, &c.StepHeight,
	} {
		if value := r.float64(); !math.IsNaN(value) {
			*setting = value
		}
	}
	return c
}
