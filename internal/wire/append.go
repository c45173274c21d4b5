package wire

import (
	"encoding/binary"
	"math"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/ecs"
)

// One NaN for each width, so that a value encodes alike in every language.
const (
	nan32 = 0x7fc00000
	nan64 = 0x7ff8000000000000
)

// AppendUint appends an unsigned varint.
func AppendUint[T ~int | ~uint8 | ~uint32 | ~uint64](dst []byte, v T) []byte {
	return binary.AppendUvarint(dst, uint64(v))
}

// AppendBytes appends a length and the bytes.
func AppendBytes[T string | []byte](dst []byte, v T) []byte {
	return append(AppendUint(dst, len(v)), v...)
}

// AppendFloat32 appends v in single precision.
func AppendFloat32(dst []byte, v float64) []byte {
	if math.IsNaN(v) {
		return binary.LittleEndian.AppendUint32(dst, nan32)
	}
	return binary.LittleEndian.AppendUint32(dst, math.Float32bits(float32(v)))
}

// AppendFloat64 appends v in double precision.
func AppendFloat64(dst []byte, v float64) []byte {
	if math.IsNaN(v) {
		return binary.LittleEndian.AppendUint64(dst, nan64)
	}
	return binary.LittleEndian.AppendUint64(dst, math.Float64bits(v))
}

// AppendVec32 appends v in single precision.
func AppendVec32(dst []byte, v r3.Vec) []byte {
	return AppendFloat32(AppendFloat32(AppendFloat32(dst, v.X), v.Y), v.Z)
}

// AppendVec64 appends v in double precision.
func AppendVec64(dst []byte, v r3.Vec) []byte {
	return AppendFloat64(AppendFloat64(AppendFloat64(dst, v.X), v.Y), v.Z)
}

// AppendQuat32 appends q in single precision, as x, y, z, w.
func AppendQuat32(dst []byte, q quat.Number) []byte {
	return AppendFloat32(AppendVec32(dst, r3.Vec{X: q.Imag, Y: q.Jmag, Z: q.Kmag}), q.Real)
}

// AppendQuat64 appends q in double precision, as x, y, z, w.
func AppendQuat64(dst []byte, q quat.Number) []byte {
	return AppendFloat64(AppendVec64(dst, r3.Vec{X: q.Imag, Y: q.Jmag, Z: q.Kmag}), q.Real)
}

// AppendEntity appends e's index and generation.
func AppendEntity(dst []byte, e ecs.Entity) []byte {
	return AppendUint(AppendUint(dst, uint32(e.Bits())), e.Bits()>>32)
}

// Round32 returns v as it is after a trip through single precision.
func Round32(v r3.Vec) r3.Vec {
	return r3.Vec{X: float64(float32(v.X)), Y: float64(float32(v.Y)), Z: float64(float32(v.Z))}
}
