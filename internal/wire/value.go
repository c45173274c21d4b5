package wire

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strings"
	"unicode/utf8"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/ecs"
)

// maxSafeInteger is the largest integer that a JavaScript number holds exactly.
const maxSafeInteger = 1<<53 - 1

// ErrLimit marks a value that is well formed but passes a size limit.
var ErrLimit = errors.New("over the limit")

// ValueLimits bound a value that a client sends.
type ValueLimits struct {
	String int `json:"string"` // bytes of UTF-8
	Bytes  int `json:"bytes"`
	List   int `json:"list"` // elements, or a map's entries
}

// DefaultValueLimits apply unless the operator sets others.
var DefaultValueLimits = ValueLimits{String: 4 << 10, Bytes: 32 << 10, List: 4096}

// at returns the address of v, which must be addressable, without allocating.
func at[T any](v reflect.Value) *T {
	p, _ := reflect.TypeAssert[*T](v.Addr())
	return p
}

// Append encodes v, an addressable value of the Go type that t was made from.
func (t *Type) Append(dst []byte, v reflect.Value) []byte {
	switch t.Kind {
	case Bool:
		if v.Bool() {
			return append(dst, 1)
		}
		return append(dst, 0)
	case Uint8:
		return append(dst, byte(v.Uint()))
	case Int8, Int16, Int32, Int64, Int:
		return binary.AppendVarint(dst, v.Int())
	case Uint16, Uint32, Uint64, Uint:
		return AppendUint(dst, v.Uint())
	case Float32:
		return AppendFloat32(dst, v.Float())
	case Float64:
		return AppendFloat64(dst, v.Float())
	case String:
		return AppendText(dst, v.String())
	case Bytes:
		return AppendBytes(dst, v.Bytes())
	case Vector:
		return appendVec64(dst, *at[r3.Vec](v), t.Flat)
	case Rotation:
		return appendQuat64(dst, *at[quat.Number](v), t.Flat)
	case Entity:
		return AppendEntity(dst, *at[ecs.Entity](v))
	case List:
		dst = AppendUint(dst, v.Len())
		for i := range v.Len() {
			dst = t.Elem.Append(dst, v.Index(i))
		}
	case Map:
		return t.appendMap(dst, v)
	case Struct:
		for i := range t.Fields {
			f := &t.Fields[i]
			dst = f.Type.Append(dst, v.FieldByIndex(f.index))
		}
	}
	return dst
}

// AppendText appends s as valid UTF-8, which is all that a decoder accepts.
func AppendText(dst []byte, s string) []byte {
	return AppendBytes(dst, validText(s))
}

func validText(s string) string { return strings.ToValidUTF8(s, "\uFFFD") }

// Encode appends *v, whose Go type t was made from.
func Encode[T any](dst []byte, t *Type, v *T) []byte { return t.Append(dst, reflect.ValueOf(v).Elem()) }

// Decode fills *into from src, which must hold exactly one value. With limits
// the value is a client's: sizes are bounded and floats must be finite.
func (t *Type) Decode(src []byte, into any, limits *ValueLimits) error {
	d := decoder{Reader: NewReader(src), limits: limits}
	d.value(t, reflect.ValueOf(into).Elem())
	if d.More() {
		d.Failf("%d bytes follow the %v", len(d.rest), t.Kind)
	}
	return d.err
}

type decoder struct {
	Reader
	limits *ValueLimits
}

func (d *decoder) value(t *Type, v reflect.Value) {
	switch t.Kind {
	case Bool:
		b := d.Byte()
		if b > 1 {
			d.Failf("%d is not a bool", b)
		}
		v.SetBool(b == 1)
	case Uint8:
		v.SetUint(uint64(d.Byte()))
	case Int8, Int16, Int32, Int64, Int:
		n := d.Int()
		if v.OverflowInt(n) || t.Kind == Int && d.limits != nil && (n > maxSafeInteger || n < -maxSafeInteger) {
			d.Failf("%d does not fit %v", n, t.Kind)
		}
		v.SetInt(n)
	case Uint16, Uint32, Uint64, Uint:
		n := d.Uint()
		if v.OverflowUint(n) || t.Kind == Uint && d.limits != nil && n > maxSafeInteger {
			d.Failf("%d does not fit %v", n, t.Kind)
		}
		v.SetUint(n)
	case Float32:
		v.SetFloat(d.finite(d.Float32()))
	case Float64:
		v.SetFloat(d.float64())
	case Vector:
		*at[r3.Vec](v) = r3.Vec{X: d.float64(), Y: d.float64(), Z: d.thirdAxis(t)}
	case Rotation:
		*at[quat.Number](v) = quat.Number{Imag: d.thirdAxis(t), Jmag: d.thirdAxis(t), Kmag: d.float64(), Real: d.float64()}
	case Entity:
		*at[ecs.Entity](v) = d.Entity()
	case String:
		text := d.Take(d.length(t))
		if !utf8.Valid(text) {
			d.Failf("a string is not UTF-8")
		}
		v.SetString(string(text))
	case Bytes:
		if b := d.Take(d.resize(t, v)); d.err == nil {
			copy(v.Bytes(), b)
		}
	case List:
		for i := range d.resize(t, v) {
			if d.value(t.Elem, v.Index(i)); d.err != nil {
				return
			}
		}
	case Map:
		d.fillMap(t, v)
	case Struct:
		for _, f := range t.Fields {
			if d.value(f.Type, v.FieldByIndex(f.index)); d.err != nil {
				d.err = fmt.Errorf("%s: %w", f.Name, d.err)
				return
			}
		}
	}
}

func (d *decoder) float64() float64 { return d.finite(d.Float64()) }

// thirdAxis reads a number that a flat type leaves out.
func (d *decoder) thirdAxis(t *Type) float64 {
	if t.Flat {
		return float64(t.Z)
	}
	return d.float64()
}

func (d *decoder) finite(f float64) float64 {
	if d.limits != nil && (math.IsNaN(f) || math.IsInf(f, 0)) {
		d.Failf("%v is not a finite number", f)
	}
	return f
}

// length reads the size of a string, bytes, list or map.
func (d *decoder) length(t *Type) int {
	n := d.Count()
	limit := n
	switch {
	case t.Len > 0 && n != t.Len:
		d.Failf("a length of %d where the type has %d", n, t.Len)
		return 0
	case d.limits == nil || t.Len > 0:
	case t.Kind == String:
		limit = d.limits.String
	case t.Kind == Bytes:
		limit = d.limits.Bytes
	default:
		limit = d.limits.List
	}
	if n > limit {
		d.Failf("a %v of length %d is %w of %d", t.Kind, n, ErrLimit, limit)
		return 0
	}
	return n
}

// resize reads a length and makes v, unless it is an array, that long.
func (d *decoder) resize(t *Type, v reflect.Value) int {
	n := d.length(t)
	if t.Len == 0 {
		v.SetZero()
		v.Grow(n)
		v.SetLen(n)
	}
	return n
}

// Skip passes over one value and returns its bytes.
func (t *Type) Skip(r *Reader) []byte {
	start := r.rest
	switch t.Kind {
	case Bool, Uint8:
		r.Take(1)
	case Float32:
		r.Take(4)
	case Float64:
		r.Take(8)
	case Vector, Rotation:
		r.Take(8 * t.axes())
	case String, Bytes:
		r.Bytes()
	case Entity:
		r.Entity()
	case List, Map:
		for n := r.Count(); n > 0 && r.err == nil; n-- {
			t.Elem.Skip(r)
		}
	case Struct:
		for _, f := range t.Fields {
			f.Type.Skip(r)
		}
	default:
		r.Uint()
	}
	return start[:len(start)-len(r.rest)]
}
