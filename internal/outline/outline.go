// Package outline shows any Go value as a small tree of text, for the inspector.
//
// Looking must never harm a room. So it calls none of a value's methods, which
// could panic, and follows no pointer, which could lead to what another goroutine owns.
package outline

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/grapheme"
	"github.com/umpire/umpire/internal/host"
)

const (
	maxText   = 200 // bytes
	maxParts  = 32  // of one list or map
	maxValues = 256 // in one tree
)

// Clip returns a short, valid copy of a text.
func Clip(text string) string {
	if len(text) > maxText {
		return strings.ToValidUTF8(grapheme.Cut(text, maxText), "") + "…"
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}

// Of returns the outline of a value, unexported fields included.
func Of(name string, v reflect.Value) host.Value {
	left := budget(maxValues)
	return left.outline(name, v)
}

// A budget is how many more values a tree may have. It also ends a slice that contains itself.
type budget int

func (b *budget) outline(name string, v reflect.Value) host.Value {
	*b--
	if v.Kind() == reflect.Interface {
		v = v.Elem()
	}
	out := host.Value{Name: name}
	if text, ok := brief(v); ok {
		out.Text = text
		return out
	}
	var size int
	switch v.Kind() {
	case reflect.Struct:
		size = v.NumField()
		for i := 0; i < size && *b > 0; i++ {
			out.Parts = append(out.Parts, b.outline(v.Type().Field(i).Name, v.Field(i)))
		}
	case reflect.Map:
		size = v.Len()
		for entry := v.MapRange(); len(out.Parts) < maxParts && *b > 0 && entry.Next(); {
			out.Parts = append(out.Parts, b.outline(cmp.Or(b.outline("", entry.Key()).Text, "{…}"), entry.Value()))
		}
		slices.SortFunc(out.Parts, func(a, b host.Value) int { return cmp.Compare(a.Name, b.Name) })
	default:
		size = v.Len()
		for i := 0; i < min(size, maxParts) && *b > 0; i++ {
			out.Parts = append(out.Parts, b.outline(strconv.Itoa(i), v.Index(i)))
		}
	}
	if size == 0 {
		out.Text = "empty"
	} else if len(out.Parts) < size {
		out.Text = fmt.Sprintf("%d of %d", len(out.Parts), size)
	}
	return out
}

// brief returns a value's text, unless it has parts to show.
func brief(v reflect.Value) (text string, ok bool) {
	if !v.IsValid() {
		return "nil", true
	}
	switch v.Type() {
	case reflect.TypeFor[ecs.Entity]():
		return ecs.FromBits(v.FieldByName("generation").Uint()<<32 | v.FieldByName("index").Uint()).String(), true
	case reflect.TypeFor[time.Duration]():
		return time.Duration(v.Int()).String(), true
	case reflect.TypeFor[r3.Vec](), reflect.TypeFor[quat.Number]():
		numbers := make([]string, v.NumField())
		for i := range numbers {
			numbers[i] = strconv.FormatFloat(v.Field(i).Float(), 'f', 3, 64)
		}
		return Clip(strings.Join(numbers, ", ")), true
	}
	switch kind := v.Kind(); {
	case v.CanInt():
		return strconv.FormatInt(v.Int(), 10), true
	case v.CanUint():
		return strconv.FormatUint(v.Uint(), 10), true
	case v.CanFloat():
		return strconv.FormatFloat(v.Float(), 'g', 7, 64), true
	case v.CanComplex():
		return fmt.Sprint(v.Complex()), true
	case kind == reflect.Bool:
		return strconv.FormatBool(v.Bool()), true
	case kind == reflect.String:
		return strconv.Quote(Clip(v.String())), true
	case kind == reflect.Struct || kind == reflect.Map || kind == reflect.Slice || kind == reflect.Array:
		return "", false
	case v.IsNil():
		return "nil", true
	}
	return v.Type().String(), true
}
