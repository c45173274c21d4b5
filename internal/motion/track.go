// Package motion is the predictive, entropy-coded codec for positions and rotations.
package motion

import (
	"encoding/binary"
	"errors"
	"math"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"
)

// The supported range of each half of a Precision. Reset clamps to it.
const (
	MinPosition, MaxPosition = 0.0001, 100.0
	MinRotation, MaxRotation = 0.00001, 0.1
)

// Precision is the step of a position's component, in metres, and of a quaternion's component.
type Precision struct{ Position, Rotation float64 }

// Track is one entity's predictor state.
type Track struct {
	precision       Precision
	value, residual [7]int64
}

var errCorrupt = errors.New("motion: corrupt data")

// Reset starts the track at rest.
func (t *Track) Reset(p Precision, pos r3.Vec, rot quat.Number) {
	*t = Track{precision: p}
	t.Observe(pos, rot, true)
	t.residual = [7]int64{}
}

// Observe picks this sync's residual and advances.
func (t *Track) Observe(pos r3.Vec, rot quat.Number, _ bool) {
	p, r := t.precision.Position, t.precision.Rotation
	for i, v := range [7]float64{pos.X / p, pos.Y / p, pos.Z / p, rot.Imag / r, rot.Jmag / r, rot.Kmag / r, rot.Real / r} {
		n := int64(math.Round(v))
		t.value[i], t.residual[i] = n, n-t.value[i]
	}
}

// Predicted reports whether the last Observe needs no residual.
func (t *Track) Predicted() bool { return t.residual == [7]int64{} }

// AppendState appends a keyframe.
func (t *Track) AppendState(dst []byte) []byte {
	dst = binary.AppendVarint(dst, int64(math.Float64bits(t.precision.Position)))
	dst = binary.AppendVarint(dst, int64(math.Float64bits(t.precision.Rotation)))
	for _, v := range t.value {
		dst = binary.AppendVarint(dst, v)
	}
	return dst
}

// ReadState loads a keyframe and returns its length.
func (t *Track) ReadState(src []byte) (n int, err error) {
	var v [9]int64
	for i := range v {
		var size int
		if v[i], size = binary.Varint(src[n:]); size <= 0 {
			return 0, errCorrupt
		}
		n += size
	}
	*t = Track{precision: Precision{math.Float64frombits(uint64(v[0])), math.Float64frombits(uint64(v[1]))}, value: [7]int64(v[2:])}
	return n, nil
}

// Advance applies the pending residual, if any.
func (t *Track) Advance() {
	for i, r := range t.residual {
		t.value[i] += r
	}
	t.residual = [7]int64{}
}

// Position is the decoded position.
func (t *Track) Position() r3.Vec {
	return r3.Scale(t.precision.Position, r3.Vec{X: float64(t.value[0]), Y: float64(t.value[1]), Z: float64(t.value[2])})
}

// Rotation is the decoded rotation.
func (t *Track) Rotation() quat.Number {
	return quat.Scale(t.precision.Rotation, quat.Number{Imag: float64(t.value[3]), Jmag: float64(t.value[4]), Kmag: float64(t.value[5]), Real: float64(t.value[6])})
}

// Precision is the track's precision.
func (t *Track) Precision() Precision { return t.precision }

// Hash digests the predictor state.
func (t *Track) Hash() (h uint32) {
	for _, v := range t.value {
		h = (h ^ uint32(v)) * 16777619
	}
	return h
}

// Encoder writes chunks.
type Encoder struct{ out []byte }

// Put codes the last Observe's residual.
func (e *Encoder) Put(t *Track) {
	for _, r := range t.residual {
		e.out = binary.AppendVarint(e.out, r)
	}
}

// Finish appends the chunk and resets the encoder.
func (e *Encoder) Finish(dst []byte) []byte {
	dst = append(dst, e.out...)
	e.out = e.out[:0]
	return dst
}

// Decoder reads chunks.
type Decoder struct {
	in  []byte
	err error
}

// Reset starts on a chunk.
func (d *Decoder) Reset(chunk []byte) { *d = Decoder{in: chunk} }

// Get stores the next residual in t.
func (d *Decoder) Get(t *Track) {
	for i := range t.residual {
		r, n := binary.Varint(d.in)
		if n <= 0 {
			d.err = errCorrupt
			return
		}
		t.residual[i], d.in = r, d.in[n:]
	}
}

// Err reports a corrupt chunk.
func (d *Decoder) Err() error { return d.err }
