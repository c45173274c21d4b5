package playback

import (
	"encoding/binary"
	"math"
	"reflect"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/track"
	"github.com/umpire/umpire/internal/wire"
)

// A conversion takes a recorded slot or event to the one that has its name today.
type conversion struct {
	index int // in today's schema, or -1 if that has nothing of this name that fits
	from  *track.Type
	to    *wire.Type
}

func newConversion(index int, from *track.Type, to func() *wire.Type) conversion {
	if index < 0 || !fits(from, to()) {
		return conversion{index: -1}
	}
	return conversion{index, from, to()}
}

// apply returns a recorded value as the wire has it today. Fields go by name, and one that is new or no longer fits is zero.
func (c conversion) apply(data []byte) ([]byte, error) {
	value, err := c.from.Decode(data)
	if err != nil {
		return nil, err
	}
	return appendValue(make([]byte, 0, len(data)), c.to, c.from, value), nil
}

// fits reports whether values of a recorded type mean something as today's.
func fits(from *track.Type, to *wire.Type) bool {
	now := track.TypeOf(to)
	switch {
	case from.Kind == "map" && now.Kind == "map":
		// Other keys might fall together, or out of order.
		return reflect.DeepEqual(from.Elem.Fields[0].Type, now.Elem.Fields[0].Type) && fits(from.Elem.Fields[1].Type, to.Item())
	case from.Kind == "list" && now.Kind == "list":
		return fits(from.Elem, to.Elem)
	}
	return from.Kind == now.Kind || numeric(from) && numeric(now)
}

func numeric(t *track.Type) bool {
	return t.Kind == "byte" || t.Kind == "int" || t.Kind == "uint" || t.Kind == "float32" || t.Kind == "float64"
}

// appendValue takes what track.Type.Decode returned. What is not of the kind that it needs, such as nil, is zero.
func appendValue(dst []byte, to *wire.Type, from *track.Type, value any) []byte {
	switch to.Kind {
	case wire.Bool:
		if value == true {
			return append(dst, 1)
		}
		return append(dst, 0)
	case wire.Float32:
		return wire.AppendFloat32(dst, floatOf(value))
	case wire.Float64:
		return wire.AppendFloat64(dst, floatOf(value))
	case wire.String:
		text, _ := value.(string)
		return wire.AppendText(dst, text)
	case wire.Bytes:
		data, _ := value.([]byte)
		return wire.AppendBytes(dst, resized(data, to.Len))
	case wire.Vector:
		v, _ := value.(r3.Vec)
		return wire.Encode(dst, to, &v)
	case wire.Rotation:
		q, _ := value.(quat.Number)
		return wire.Encode(dst, to, &q)
	case wire.Entity:
		e, _ := value.(ecs.Entity)
		return wire.AppendEntity(dst, e)
	case wire.List, wire.Map:
		return appendElements(dst, to, from, value)
	case wire.Struct:
		return appendFields(dst, to, from, value)
	}
	return appendInteger(dst, to.Kind, value)
}

func appendElements(dst []byte, to *wire.Type, from *track.Type, value any) []byte {
	var elements []any
	var elem *track.Type
	if from != nil && from.Elem != nil && (from.Kind == "map") == (to.Kind == wire.Map) {
		elements, _ = value.([]any)
		elem = from.Elem
	}
	if to.Kind == wire.Map && len(elements) > 0 && !fits(from, to) {
		elements = nil
	}
	elements = resized(elements, to.Len)
	dst = wire.AppendUint(dst, len(elements))
	for _, element := range elements {
		dst = appendValue(dst, to.Elem, elem, element)
	}
	return dst
}

func appendFields(dst []byte, to *wire.Type, from *track.Type, value any) []byte {
	fields, _ := value.([]any)
	for _, f := range to.Fields {
		i := -1
		if fields != nil && from.Kind == "struct" {
			i = from.FieldNamed(f.Name)
		}
		if i >= 0 {
			dst = appendValue(dst, f.Type, from.Fields[i].Type, fields[i])
		} else {
			dst = appendValue(dst, f.Type, nil, nil)
		}
	}
	return dst
}

// resized returns a list cut or padded to a length, unless that is 0.
func resized[T any](list []T, length int) []T {
	if length == 0 || length == len(list) {
		return list
	}
	fixed := make([]T, length)
	copy(fixed, list)
	return fixed
}

func floatOf(value any) float64 {
	switch v := value.(type) {
	case float64:
		return v
	case int64:
		return float64(v)
	case uint64:
		return float64(v)
	}
	return 0
}

// appendInteger appends the nearest number that a kind holds.
func appendInteger(dst []byte, kind wire.Kind, value any) []byte {
	var signed int64
	var unsigned uint64
	switch v := value.(type) {
	case int64:
		signed, unsigned = v, uint64(max(v, 0))
	case uint64:
		signed, unsigned = int64(min(v, math.MaxInt64)), v
	case float64:
		if !math.IsNaN(v) {
			signed = int64(math.Round(max(min(v, 1<<62), -1<<62)))
			unsigned = uint64(max(signed, 0))
		}
	}
	switch kind {
	case wire.Uint8:
		return append(dst, byte(min(unsigned, math.MaxUint8)))
	case wire.Uint16:
		return wire.AppendUint(dst, min(unsigned, math.MaxUint16))
	case wire.Uint32:
		return wire.AppendUint(dst, min(unsigned, math.MaxUint32))
	case wire.Uint64, wire.Uint:
		return wire.AppendUint(dst, unsigned)
	case wire.Int8:
		signed = max(min(signed, math.MaxInt8), math.MinInt8)
	case wire.Int16:
		signed = max(min(signed, math.MaxInt16), math.MinInt16)
	case wire.Int32:
		signed = max(min(signed, math.MaxInt32), math.MinInt32)
	}
	return binary.AppendVarint(dst, signed)
}
