// Package setwire is what a set's server and its predictors must do alike: the rounding of states,
// the frames that carry them, and the limits on time. It is compiled for the page, so it stays light.
package setwire

import (
	"fmt"
	"math"
	"reflect"
	"unsafe"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/ecs"
)

const (
	// StateUnits is how many parts of 1 a state's floats are rounded to.
	StateUnits = 4096
	// InputUnits is the same for the inputs that others are shown, which they only guess from.
	InputUnits = 64
	// limit keeps a rounded float exact, and far from where arithmetic on it overflows.
	limit = 1e12
	// noise is the part of a unit that arithmetic may lose of a number that it means to keep.
	noise = 1.0 / (1 << 20)
	// maxNumbers bounds a state or an input.
	maxNumbers = 1024
)

// A Layout treats a value of a fixed size as a list of whole numbers, in the order of its fields on the wire.
// It reaches them by their offsets, since a replay visits thousands and reflection is slow in WebAssembly.
type Layout[T any] struct {
	numbers []number
	floats  []number
	buttons []number // all the others
	units   float64
}

type number struct {
	offset  uintptr
	kind    reflect.Kind
	size    uintptr // of a button, in bytes
	inwards bool    // a float that is rounded towards zero
}

// NewLayout describes T, whose floats are counted in some parts of 1, or says why it cannot be in a set.
func NewLayout[T any](units float64) (*Layout[T], error) {
	l := &Layout[T]{units: units}
	return l, l.add(reflect.TypeFor[T](), 0)
}

func (l *Layout[T]) add(t reflect.Type, offset uintptr) error {
	kind := t.Kind()
	switch {
	case len(l.numbers) >= maxNumbers:
		return fmt.Errorf("it has over %d numbers: keep the rest in a component", maxNumbers)
	case t == reflect.TypeFor[ecs.Entity]():
		l.addButton(number{offset: offset, kind: reflect.Struct, size: t.Size()})
	case t == reflect.TypeFor[quat.Number]():
		var q quat.Number
		for _, part := range []uintptr{unsafe.Offsetof(q.Imag), unsafe.Offsetof(q.Jmag), unsafe.Offsetof(q.Kmag), unsafe.Offsetof(q.Real)} {
			l.addFloat(number{offset: offset + part, kind: reflect.Float64})
		}
	case kind == reflect.Float32 || kind == reflect.Float64:
		l.addFloat(number{offset: offset, kind: kind})
	case kind >= reflect.Bool && kind <= reflect.Uint64:
		l.addButton(number{offset: offset, kind: kind, size: t.Size()})
	case kind == reflect.Array:
		for i := range t.Len() {
			if err := l.add(t.Elem(), offset+uintptr(i)*t.Elem().Size()); err != nil {
				return err
			}
		}
	case kind == reflect.Struct:
		return l.addFields(t, offset)
	default:
		return fmt.Errorf("%v has no fixed size: use bools, numbers, r3.Vec, quat.Number, ecs.Entity, and arrays and structs of those", t)
	}
	return nil
}

func (l *Layout[T]) addFloat(n number) {
	l.numbers, l.floats = append(l.numbers, n), append(l.floats, n)
}

func (l *Layout[T]) addButton(n number) {
	l.numbers, l.buttons = append(l.numbers, n), append(l.buttons, n)
}

// roundInwards has Round take a vector in v towards zero. To the nearest, it would give a slow body back what drag took, for ever.
func (l *Layout[T]) roundInwards(v *T, vector *r3.Vec) {
	for i, n := range l.floats {
		f := unsafe.Add(unsafe.Pointer(v), n.offset)
		l.floats[i].inwards = f == unsafe.Pointer(&vector.X) || f == unsafe.Pointer(&vector.Y) || f == unsafe.Pointer(&vector.Z)
	}
}

func (l *Layout[T]) addFields(t reflect.Type, offset uintptr) error {
	for i := range t.NumField() {
		f := t.Field(i)
		if f.Tag.Get("umpire") == "-" {
			continue
		}
		if embedded := f.Anonymous && f.Type.Kind() == reflect.Struct; !f.IsExported() && !embedded {
			return fmt.Errorf("field %s is not exported, so clients would predict without it: export it, or tag it `umpire:\"-\"`", f.Name)
		}
		if err := l.add(f.Type, offset+f.Offset); err != nil {
			return fmt.Errorf("field %s: %w", f.Name, err)
		}
	}
	return nil
}

// Len returns how many numbers a value has.
func (l *Layout[T]) Len() int { return len(l.numbers) }

func at[F, T any](v *T, offset uintptr) *F { return (*F)(unsafe.Add(unsafe.Pointer(v), offset)) }

func (l *Layout[T]) float(v *T, n number) float64 {
	if n.kind == reflect.Float32 {
		return float64(*at[float32](v, n.offset))
	}
	return *at[float64](v, n.offset)
}

func (l *Layout[T]) setFloat(v *T, n number, f float64) {
	if n.kind == reflect.Float32 {
		*at[float32](v, n.offset) = float32(f)
	} else {
		*at[float64](v, n.offset) = f
	}
}

// count returns the nearest whole number of units. Units are a power of two, so the product is exact on any machine.
func count(f, units float64) int64 {
	if math.IsNaN(f) {
		return 0
	}
	return int64(math.Floor(min(max(f, -limit), limit)*units + 0.5))
}

// Round makes a value what its numbers say.
func (l *Layout[T]) Round(v *T) {
	for _, n := range l.floats {
		f := l.float(v, n)
		whole := float64(count(f, l.units))
		if n.inwards && math.Abs(whole)-math.Abs(f*l.units) > noise {
			whole -= math.Copysign(1, whole)
		}
		l.setFloat(v, n, whole/l.units)
	}
}

// Scale multiplies a value's floats.
func (l *Layout[T]) Scale(v *T, by float64) {
	for _, n := range l.floats {
		l.setFloat(v, n, l.float(v, n)*by)
	}
}

// Finite reports whether a value's floats are fit for arithmetic.
func (l *Layout[T]) Finite(v *T) bool {
	for _, n := range l.floats {
		if f := l.float(v, n); !(f >= -limit && f <= limit) {
			return false
		}
	}
	return true
}

// Append appends a value's numbers.
func (l *Layout[T]) Append(numbers []int64, v *T) []int64 {
	for _, n := range l.numbers {
		var whole int64
		switch n.kind {
		case reflect.Float32, reflect.Float64:
			whole = count(l.float(v, n), l.units)
		case reflect.Bool, reflect.Uint8:
			whole = int64(*at[uint8](v, n.offset))
		case reflect.Int8:
			whole = int64(*at[int8](v, n.offset))
		case reflect.Int16:
			whole = int64(*at[int16](v, n.offset))
		case reflect.Uint16:
			whole = int64(*at[uint16](v, n.offset))
		case reflect.Int32:
			whole = int64(*at[int32](v, n.offset))
		case reflect.Uint32:
			whole = int64(*at[uint32](v, n.offset))
		case reflect.Int:
			whole = int64(*at[int](v, n.offset))
		case reflect.Uint:
			whole = int64(*at[uint](v, n.offset))
		case reflect.Struct:
			whole = int64(at[ecs.Entity](v, n.offset).Bits())
		default:
			whole = *at[int64](v, n.offset)
		}
		numbers = append(numbers, whole)
	}
	return numbers
}

// Value is the reverse of Append. It reads the first Len numbers.
func (l *Layout[T]) Value(v *T, numbers []int64) {
	*v = *new(T)
	for i, n := range l.numbers {
		switch whole := numbers[i]; n.kind {
		case reflect.Float32, reflect.Float64:
			l.setFloat(v, n, float64(whole)/l.units)
		case reflect.Bool:
			*at[bool](v, n.offset) = whole != 0
		case reflect.Int8, reflect.Uint8:
			*at[uint8](v, n.offset) = uint8(whole)
		case reflect.Int16, reflect.Uint16:
			*at[uint16](v, n.offset) = uint16(whole)
		case reflect.Int32, reflect.Uint32:
			*at[uint32](v, n.offset) = uint32(whole)
		case reflect.Int, reflect.Uint:
			*at[uint](v, n.offset) = uint(whole)
		case reflect.Struct:
			*at[ecs.Entity](v, n.offset) = ecs.FromBits(uint64(whole))
		default:
			*at[int64](v, n.offset) = whole
		}
	}
}

// A Body points at the fields of a state that the framework knows. Rotation and Velocity are nil if it lacks them.
type Body struct {
	Position, Velocity *r3.Vec
	Rotation           *quat.Number
}

// BodyOf returns a state's body, or says what keeps its type from having one.
func BodyOf[S any](state *S) (b Body, err error) {
	v := reflect.ValueOf(state).Elem()
	if v.Kind() == reflect.Struct {
		b.Position, b.Velocity, b.Rotation = field[r3.Vec](v, "Position", &err), field[r3.Vec](v, "Velocity", &err), field[quat.Number](v, "Rotation", &err)
	}
	if err == nil && b.Position == nil {
		err = fmt.Errorf("%v must be a struct with the field Position r3.Vec, of its own or embedded", v.Type())
	}
	return b, err
}

func field[F any](state reflect.Value, name string, err *error) *F {
	f, has := state.Type().FieldByName(name)
	if !has {
		return nil
	}
	value, nilEmbedded := state.FieldByIndexErr(f.Index)
	if nilEmbedded != nil || f.Type != reflect.TypeFor[F]() || f.Tag.Get("umpire") != "" {
		*err = fmt.Errorf("the field %s of %v must be of type %v, with no tag", name, state.Type(), reflect.TypeFor[F]())
		return nil
	}
	return (*F)(value.Addr().UnsafePointer())
}
