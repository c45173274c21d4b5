package wire

import (
	"slices"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
)

// A two-dimensional room's moves, resets, corrections and built-in slots leave out a vector's z, and a rotation's x and y.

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

func appendQuat64(dst []byte, q quat.Number, flat bool) []byte {
	if flat {
		return AppendFloat64(AppendFloat64(dst, q.Kmag), q.Real)
	}
	return AppendQuat64(dst, q)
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

// Scale reads a transform's scale, whose z is 1 in a flat room.
func (r *Reader) Scale(flat bool) r3.Vec {
	v := r.vec64(flat)
	if flat {
		v.Z = 1
	}
	return v
}

// axes returns how many numbers a vector or a rotation is sent as.
func (t *Type) axes() int {
	switch {
	case t.Flat:
		return 2
	case t.Kind == Vector:
		return 3
	}
	return 4
}

// BuiltInSlots returns the slots that the schema of a kind of room starts with. They are shared, and must not be changed.
func BuiltInSlots(flat collision.Flat) []Slot {
	switch {
	case flat.Side:
		return sideSlots
	case flat.On():
		return overheadSlots
	}
	return builtInSlots
}

// Only a world that is seen from the side has one-way floors, and pays for that byte.
var overheadSlots, sideSlots = flatSlots(false), flatSlots(true)

func flatSlots(oneWay bool) []Slot {
	scale, solid := MustTypeFor[r3.Vec]("scale"), solidType()
	scale.Flat, scale.Z = true, 1
	for _, f := range solid.Fields { // the shape keeps its depth, which queries meet
		f.Type.Flat = f.Type.Kind == Vector || f.Type.Kind == Rotation
	}
	if oneWay {
		field, _ := solid.goType.FieldByName("OneWay")
		solid.Fields = append(solid.Fields, Field{Name: "oneWay", Type: MustTypeFor[collision.OneWay]("one-way"), index: field.Index})
	}
	slots := slices.Clone(builtInSlots)
	slots[SlotScale].Type, slots[SlotSolid].Type = scale, solid
	return slots
}
