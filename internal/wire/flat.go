package wire

import (
	"slices"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
)

// A two-dimensional room's moves, resets and corrections leave out a vector's z, and a rotation's x and y.

func appendVec32(dst []byte, v r3.Vec, flat bool) []byte {
	if flat {
		return AppendFloat32(AppendFloat32(dst, v.X), v.Y)
	}
	return AppendVec32(dst, v)
}

func appendVec64(dst []byte, v r3.Vec, flat bool) []byte {
	if flat {
		return AppendFloat64(AppendFloat64(dst, v.X), v.Y)
	}
	return AppendVec64(dst, v)
}

func appendQuat32(dst []byte, q quat.Number, flat bool) []byte {
	if flat {
		return AppendFloat32(AppendFloat32(dst, q.Kmag), q.Real)
	}
	return AppendQuat32(dst, q)
}

func (r *Reader) vec32(flat bool) r3.Vec {
	if flat {
		return r3.Vec{X: r.Float32(), Y: r.Float32()}
	}
	return r.Vec32()
}

func (r *Reader) vec64(flat bool) r3.Vec {
	if flat {
		return r3.Vec{X: r.Float64(), Y: r.Float64()}
	}
	return r.Vec64()
}

func (r *Reader) quat32(flat bool) quat.Number {
	if flat {
		return quat.Number{Kmag: r.Float32(), Real: r.Float32()}
	}
	return r.Quat32()
}

// SolidType returns the type of the slot $solid. Only a world that is seen from the side has one-way floors, and pays for that byte.
func SolidType(flat collision.Flat) *Type {
	if flat.Side {
		return oneWaySolid
	}
	return builtInSlots[SlotSolid].Type
}

var oneWaySolid = func() *Type {
	t := *builtInSlots[SlotSolid].Type
	field, _ := t.goType.FieldByName("OneWay")
	t.Fields = append(slices.Clone(t.Fields), Field{Name: "oneWay", Type: MustTypeFor[collision.OneWay]("one-way"), index: field.Index})
	return &t
}()
