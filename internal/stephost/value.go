package stephost

import (
	"encoding/binary"
	"math"
	"reflect"
	"slices"
	"strings"

	"gonum.org/v1/gonum/num/quat"

	"github.com/umpire/umpire/ecs"
)

// This file encodes values as package wire does, and a test holds the two together. That package would add a
// quarter to the module, and checks what needs no check here: the server has accepted the types, and the SDK the values.

var (
	rotationType = reflect.TypeFor[quat.Number]()
	entityType   = reflect.TypeFor[ecs.Entity]()
	byteType     = reflect.TypeFor[byte]()

	// sentFields caches what fieldsOf finds. A module has one thread.
	sentFields = map[reflect.Type][]int{rotationType: {1, 2, 3, 0}} // the real part goes last
)

// fieldsOf returns the indexes of the fields of a struct that are sent, in order.
func fieldsOf(t reflect.Type) []int {
	fields, known := sentFields[t]
	if known {
		return fields
	}
	for i := range t.NumField() {
		f := t.Field(i)
		if f.Tag.Get("umpire") != "-" && (f.IsExported() || f.Anonymous && f.Type.Kind() == reflect.Struct) {
			fields = append(fields, i)
		}
	}
	sentFields[t] = fields
	return fields
}

type reader struct{ rest []byte }

func (r *reader) take(n int) []byte {
	taken := r.rest[:n]
	r.rest = r.rest[n:]
	return taken
}

func (r *reader) uint() uint64 {
	v, n := binary.Uvarint(r.rest)
	r.take(n)
	return v
}

func (r *reader) float64() float64 {
	return math.Float64frombits(binary.LittleEndian.Uint64(r.take(8)))
}

func (r *reader) entity() ecs.Entity {
	index, generation := r.uint(), r.uint()
	return ecs.FromBits(generation<<32 | index)
}

func read[T any](r *reader, into *T) { r.value(reflect.ValueOf(into).Elem()) }

func (r *reader) value(v reflect.Value) {
	switch kind := v.Kind(); {
	case v.Type() == entityType:
		entity, _ := reflect.TypeAssert[*ecs.Entity](v.Addr())
		*entity = r.entity()
	case kind == reflect.Float64:
		v.SetFloat(r.float64())
	case kind == reflect.Float32:
		v.SetFloat(float64(math.Float32frombits(binary.LittleEndian.Uint32(r.take(4)))))
	case kind == reflect.Struct:
		for _, i := range fieldsOf(v.Type()) {
			r.value(v.Field(i))
		}
	case kind == reflect.Bool:
		v.SetBool(r.take(1)[0] != 0)
	case kind == reflect.Uint8:
		v.SetUint(uint64(r.take(1)[0]))
	case v.CanUint():
		v.SetUint(r.uint())
	case v.CanInt():
		zigzag := r.uint()
		v.SetInt(int64(zigzag>>1) ^ -int64(zigzag&1))
	case kind == reflect.String:
		v.SetString(string(r.take(int(r.uint()))))
	default:
		r.list(v)
	}
}

func (r *reader) list(v reflect.Value) {
	n := int(r.uint())
	if v.Kind() == reflect.Slice {
		v.Grow(n)
		v.SetLen(n)
	}
	if v.Type().Elem() == byteType {
		copy(v.Bytes(), r.take(n))
		return
	}
	for i := range n {
		r.value(v.Index(i))
	}
}

func write[T any](dst []byte, from *T) []byte { return appendValue(dst, reflect.ValueOf(from).Elem()) }

func appendValue(dst []byte, v reflect.Value) []byte {
	switch kind := v.Kind(); {
	case v.Type() == entityType:
		entity, _ := reflect.TypeAssert[*ecs.Entity](v.Addr())
		return appendEntity(dst, *entity)
	case kind == reflect.Float64:
		return appendFloats(dst, v.Float())
	case kind == reflect.Float32:
		return binary.LittleEndian.AppendUint32(dst, math.Float32bits(float32(v.Float())))
	case kind == reflect.Struct:
		for _, i := range fieldsOf(v.Type()) {
			dst = appendValue(dst, v.Field(i))
		}
		return dst
	case kind == reflect.Bool:
		return appendBool(dst, v.Bool())
	case kind == reflect.Uint8:
		return append(dst, byte(v.Uint()))
	case v.CanUint():
		return binary.AppendUvarint(dst, v.Uint())
	case v.CanInt():
		return binary.AppendVarint(dst, v.Int())
	case kind == reflect.String:
		return appendText(dst, v.String())
	}
	dst = binary.AppendUvarint(dst, uint64(v.Len()))
	for i := range v.Len() {
		dst = appendValue(dst, v.Index(i))
	}
	return dst
}

func appendBool(dst []byte, b bool) []byte {
	if b {
		return append(dst, 1)
	}
	return append(dst, 0)
}

func appendFloats(dst []byte, values ...float64) []byte {
	dst = slices.Grow(dst, 8*len(values))
	for _, v := range values {
		dst = binary.LittleEndian.AppendUint64(dst, math.Float64bits(v))
	}
	return dst
}

func appendEntity(dst []byte, e ecs.Entity) []byte {
	return binary.AppendUvarint(binary.AppendUvarint(dst, e.Bits()&math.MaxUint32), e.Bits()>>32)
}

func appendText(dst []byte, text string) []byte {
	text = strings.ToValidUTF8(text, "\uFFFD")
	return append(binary.AppendUvarint(dst, uint64(len(text))), text...)
}
