package track

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/internal/wire"
)

const maxDepth = 16

// A Type describes the bytes of a value.
type Type struct {
	Kind   string  `json:"kind"`
	Elem   *Type   `json:"elem,omitempty"` // of a list; a map's is a struct of a key and an item
	Fields []Field `json:"fields,omitempty"`
	Len    int     `json:"len,omitempty"`  // that a list or bytes always has, or 0
	Flat   bool    `json:"flat,omitempty"` // a vector is only x and y, and a rotation only z and w
	Z      float64 `json:"z,omitempty"`    // of a flat vector
}

// A Field is a member of a struct.
type Field struct {
	Name string `json:"name"`
	Type *Type  `json:"type"`
}

// kinds names each of the wire's kinds as the format does. The writer copies the encoder's bytes,
// which it may while the two encode values alike: TestValuesOfFormat1 fails once they do not.
var kinds = [...]string{
	wire.Bool: "bool", wire.Uint8: "byte", wire.Float32: "float32", wire.Float64: "float64",
	wire.Int8: "int", wire.Int16: "int", wire.Int32: "int", wire.Int64: "int", wire.Int: "int",
	wire.Uint16: "uint", wire.Uint32: "uint", wire.Uint64: "uint", wire.Uint: "uint",
	wire.String: "string", wire.Bytes: "bytes", wire.Vector: "vector", wire.Rotation: "rotation", wire.Entity: "entity",
	wire.List: "list", wire.Struct: "struct", wire.Map: "map",
}

// TypeOf describes one of the wire's types.
func TypeOf(from *wire.Type) *Type {
	t := &Type{Kind: kinds[from.Kind], Len: from.Len, Flat: from.Flat, Z: float64(from.Z)}
	if from.Elem != nil {
		t.Elem = TypeOf(from.Elem)
	}
	for _, f := range from.Fields {
		t.Fields = append(t.Fields, Field{f.Name, TypeOf(f.Type)})
	}
	return t
}

func (t *Type) check(depth int) error {
	switch {
	case t == nil || !slices.Contains(kinds[:], t.Kind):
		return errors.New("a type is missing, or of an unknown kind")
	case depth > maxDepth:
		return fmt.Errorf("a type nests more than %d deep", maxDepth)
	case t.Kind == "list" || t.Kind == "map":
		if err := t.Elem.check(depth + 1); err != nil {
			return err
		}
		if t.Elem.empty() || t.Kind == "map" && (t.Elem.Kind != "struct" || len(t.Elem.Fields) != 2) {
			return fmt.Errorf("a %s has elements that none can have", t.Kind)
		}
	}
	for _, f := range t.Fields {
		if err := f.Type.check(depth + 1); err != nil {
			return err
		}
	}
	return nil
}

// empty reports whether values take no bytes.
func (t *Type) empty() bool {
	return t.Kind == "struct" && !slices.ContainsFunc(t.Fields, func(f Field) bool { return !f.Type.empty() })
}

// FieldNamed returns the index of a struct's field, or -1.
func (t *Type) FieldNamed(name string) int {
	return slices.IndexFunc(t.Fields, func(f Field) bool { return f.Name == name })
}

// Decode returns a value as a bool, int64, uint64, float64, string, []byte, r3.Vec, quat.Number or ecs.Entity,
// or as a []any of a list's elements, a map's entries or a struct's fields. Bytes are a part of data.
func (t *Type) Decode(data []byte) (any, error) {
	r := reader{rest: data}
	value := t.read(&r)
	if r.failed || len(r.rest) > 0 {
		return nil, damaged("a value is not a %s", t.Kind)
	}
	return value, nil
}

func (t *Type) read(r *reader) any {
	switch t.Kind {
	case "bool":
		return r.byte() != 0
	case "byte":
		return uint64(r.byte())
	case "int":
		return r.int()
	case "uint":
		return r.uint()
	case "float32":
		return r.float32()
	case "float64":
		return r.float64()
	case "string":
		return string(r.bytes())
	case "bytes":
		return r.bytes()
	case "entity":
		return r.entity()
	case "vector":
		if t.Flat {
			return r3.Vec{X: r.float64(), Y: r.float64(), Z: t.Z}
		}
		return r3.Vec{X: r.float64(), Y: r.float64(), Z: r.float64()}
	case "rotation":
		if t.Flat {
			return quat.Number{Kmag: r.float64(), Real: r.float64()}
		}
		return quat.Number{Imag: r.float64(), Jmag: r.float64(), Kmag: r.float64(), Real: r.float64()}
	case "struct":
		fields := make([]any, len(t.Fields))
		for i, f := range t.Fields {
			fields[i] = f.Type.read(r)
		}
		return fields
	}
	var elements []any
	for n := r.count(); n > 0 && !r.failed; n-- {
		elements = append(elements, t.Elem.read(r))
	}
	return elements
}

// Text returns a decoded value for a person to read.
func (t *Type) Text(value any) string {
	switch v := value.(type) {
	case string:
		return fmt.Sprintf("%q", v)
	case r3.Vec:
		return fmt.Sprintf("(%v, %v, %v)", tidy(v.X), tidy(v.Y), tidy(v.Z))
	case quat.Number:
		return fmt.Sprintf("(%v, %v, %v, %v)", tidy(v.Imag), tidy(v.Jmag), tidy(v.Kmag), tidy(v.Real))
	case []any:
		parts := make([]string, len(v))
		for i, part := range v {
			if t.Kind == "struct" {
				parts[i] = t.Fields[i].Name + ": " + t.Fields[i].Type.Text(part)
			} else {
				parts[i] = t.Elem.Text(part)
			}
		}
		if t.Kind == "struct" {
			return "{" + strings.Join(parts, ", ") + "}"
		}
		return "[" + strings.Join(parts, ", ") + "]"
	}
	return fmt.Sprint(value)
}

// tidy drops the last digits of a count times a step, such as 0.30000000000000004.
func tidy(f float64) float64 {
	if rounded := math.Round(f*1e9) / 1e9; math.Abs(rounded-f) <= math.Abs(f)*1e-15 {
		return rounded
	}
	return f
}
