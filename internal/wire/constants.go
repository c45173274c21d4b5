package wire

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"
)

// Constants are the values that `umpire gen` builds into a page. They are never sent.
type Constants struct {
	Values []Constant
	Enums  []Enum
}

// A Constant is a named value.
type Constant struct {
	Name    string
	Type    *Type
	Literal string // in JavaScript
}

// An Enum is a type with its values.
type Enum struct {
	Type    *Type
	Members []Constant
}

// Fingerprint tells apart the pages that are built from a schema and these constants.
func (c Constants) Fingerprint(s *Schema) string {
	if c.Values == nil && c.Enums == nil {
		return s.Fingerprint()
	}
	text, _ := json.Marshal([]any{s, c}) // plain data, which cannot fail
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:8])
}

// NewConstant describes a value, which has in a page the form that it would have if it were sent.
func NewConstant(name string, value any) (Constant, error) {
	if value == nil {
		return Constant{}, errors.New("it is nil")
	}
	t, err := TypeOf(reflect.TypeOf(value))
	if err != nil {
		return Constant{}, err
	}
	literal, err := t.literal(reflect.ValueOf(value))
	return Constant{Name: name, Type: t, Literal: literal}, err
}

func (t *Type) literal(v reflect.Value) (string, error) {
	switch t.Kind {
	case Bool:
		return strconv.FormatBool(v.Bool()), nil
	case String:
		return stringLiteral(v.String()), nil
	case Float32, Float64:
		return floatLiteral(v.Float()), nil
	case Vector:
		p := v.Interface().(r3.Vec)
		return fmt.Sprintf("{ x: %s, y: %s, z: %s }", floatLiteral(p.X), floatLiteral(p.Y), floatLiteral(p.Z)), nil
	case Rotation:
		q := v.Interface().(quat.Number)
		return fmt.Sprintf("{ x: %s, y: %s, z: %s, w: %s }", floatLiteral(q.Imag), floatLiteral(q.Jmag), floatLiteral(q.Kmag), floatLiteral(q.Real)), nil
	case Entity:
		return "", errors.New("an entity belongs to one room: send it in a property")
	case Bytes, List:
		return t.listLiteral(v)
	case Map:
		return t.mapLiteral(v)
	case Struct:
		return t.structLiteral(v)
	default:
		return t.integerLiteral(v)
	}
}

func (t *Type) integerLiteral(v reflect.Value) (string, error) {
	var digits string
	var rounded float64
	if v.CanInt() {
		digits, rounded = strconv.FormatInt(v.Int(), 10), float64(v.Int())
	} else {
		digits, rounded = strconv.FormatUint(v.Uint(), 10), float64(v.Uint())
	}
	switch {
	case t.Kind == Int64 || t.Kind == Uint64:
		return digits + "n", nil
	case math.Abs(rounded) >= 1<<53:
		return "", fmt.Errorf("%s is too large for a number in JavaScript: make it an int64 or a uint64", digits)
	}
	return digits, nil
}

func (t *Type) listLiteral(v reflect.Value) (string, error) {
	elem, format := t.Elem, "[%s]"
	if t.Kind == Bytes {
		elem, format = &Type{Kind: Uint8}, "new Uint8Array([%s])"
	}
	var items []string
	for i := range v.Len() {
		item, err := elem.literal(v.Index(i))
		if err != nil {
			return "", fmt.Errorf("element %d: %w", i, err)
		}
		items = append(items, item)
	}
	return fmt.Sprintf(format, strings.Join(items, ", ")), nil
}

func (t *Type) structLiteral(v reflect.Value) (string, error) {
	var fields []string
	for _, f := range t.Fields {
		field, err := f.Type.literal(v.FieldByIndex(f.index))
		if err != nil {
			return "", fmt.Errorf("field %s: %w", f.Name, err)
		}
		fields = append(fields, stringLiteral(f.Name)+": "+field)
	}
	return "{ " + strings.Join(fields, ", ") + " }", nil
}

func stringLiteral(text string) string {
	quoted, _ := json.Marshal(text) // a string, which cannot fail
	return string(quoted)
}

// floatLiteral keeps every bit, so a float32 equals the same one from the wire.
func floatLiteral(f float64) string {
	return strings.NewReplacer("+Inf", "Infinity", "-Inf", "-Infinity").Replace(strconv.FormatFloat(f, 'g', -1, 64))
}
