package wire

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"unicode"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/ecs"
)

// A Kind is the shape of a value on the wire.
type Kind uint8

// The kinds. Int and Uint are Go's int and uint: 64 bits wide, but numbers in
// JavaScript, so a client may send them only within ±(2⁵³-1).
const (
	Bool Kind = iota
	Int8
	Int16
	Int32
	Int64
	Int
	Uint8
	Uint16
	Uint32
	Uint64
	Uint
	Float32
	Float64
	String
	Bytes
	Vector
	Rotation
	Entity
	List
	Struct
	Map
)

var kindNames = []string{
	"bool", "int8", "int16", "int32", "int64", "int", "uint8", "uint16", "uint32", "uint64", "uint",
	"float32", "float64", "string", "bytes", "vector", "rotation", "entity", "list", "struct", "map",
}

func (k Kind) String() string { return kindNames[k] }

// MarshalText gives the kind's name in a schema.
func (k Kind) MarshalText() ([]byte, error) { return []byte(k.String()), nil }

// UnmarshalText reads a kind's name.
func (k *Kind) UnmarshalText(name []byte) error {
	i := slices.Index(kindNames, string(name))
	if i < 0 {
		return fmt.Errorf("unknown kind %q", name)
	}
	*k = Kind(i)
	return nil
}

// MaxDepth is how deeply lists and structs may nest. A map counts twice.
const MaxDepth = 16

// A Type describes a value.
type Type struct {
	Kind    Kind    `json:"kind"`
	Len     int     `json:"len,omitempty"` // of a list or bytes made from a Go array; 0 is any
	Elem    *Type   `json:"elem,omitempty"`
	Fields  []Field `json:"fields,omitempty"`
	Flat    bool    `json:"flat,omitempty"` // a vector is only its x and y, and a rotation only its z and w
	Z       int8    `json:"z,omitempty"`    // what a flat vector's z is
	goType  reflect.Type
	sorters *sync.Pool // for a map that was made from a Go type
}

// GoType returns the Go type that t describes, or nil for a map's entry and for one that came from a schema's text.
func (t *Type) GoType() reflect.Type { return t.goType }

// A Field is a member of a struct.
type Field struct {
	Name  string `json:"name"`
	Type  *Type  `json:"type"`
	index []int  // in the Go struct, through any that it embeds
}

// Equal reports whether values of the two types are alike on the wire.
func (t *Type) Equal(other *Type) bool {
	if t == nil || other == nil {
		return t == other
	}
	return t.Kind == other.Kind && t.Len == other.Len && t.Flat == other.Flat && t.Z == other.Z && t.Elem.Equal(other.Elem) &&
		slices.EqualFunc(t.Fields, other.Fields, func(a, b Field) bool { return a.Name == b.Name && a.Type.Equal(b.Type) })
}

func (t *Type) String() string {
	text, _ := json.Marshal(t) // plain data, which cannot fail
	return string(text)
}

var namedKinds = map[reflect.Type]Kind{
	reflect.TypeFor[r3.Vec]():      Vector,
	reflect.TypeFor[quat.Number](): Rotation,
	reflect.TypeFor[ecs.Entity]():  Entity,
}

var scalarKinds = map[reflect.Kind]Kind{
	reflect.Bool: Bool, reflect.String: String, reflect.Float32: Float32, reflect.Float64: Float64,
	reflect.Int8: Int8, reflect.Int16: Int16, reflect.Int32: Int32, reflect.Int64: Int64, reflect.Int: Int,
	reflect.Uint8: Uint8, reflect.Uint16: Uint16, reflect.Uint32: Uint32, reflect.Uint64: Uint64, reflect.Uint: Uint,
}

// TypeOf describes a Go type, or says why it cannot be sent.
func TypeOf(t reflect.Type) (*Type, error) { return describe(t, 0) }

// MustTypeFor is TypeOf for a declaration: it panics, naming what was declared.
func MustTypeFor[T any](what string) *Type {
	t, err := TypeOf(reflect.TypeFor[T]())
	if err != nil {
		panic(fmt.Sprintf("umpire: %s: %v", what, err))
	}
	return t
}

func describe(t reflect.Type, depth int) (*Type, error) {
	described, err := describeShape(t, depth)
	if err == nil {
		described.goType = t
	}
	return described, err
}

func describeShape(t reflect.Type, depth int) (*Type, error) {
	if depth > MaxDepth {
		return nil, fmt.Errorf("%v nests more than %d deep, or contains itself: flatten it", t, MaxDepth)
	}
	if kind, ok := namedKinds[t]; ok {
		return &Type{Kind: kind}, nil
	}
	if kind, ok := scalarKinds[t.Kind()]; ok {
		return &Type{Kind: kind}, nil
	}
	switch t.Kind() {
	case reflect.Slice, reflect.Array:
		return describeList(t, depth)
	case reflect.Map:
		return describeMap(t, depth)
	case reflect.Struct:
		return describeStruct(t, depth)
	default:
		return nil, fmt.Errorf("%v cannot be sent: use bools, numbers, strings, r3.Vec, quat.Number, ecs.Entity, "+
			"and slices, arrays, maps and structs of those, or tag the field `umpire:\"-\"`", t)
	}
}

func describeList(t reflect.Type, depth int) (*Type, error) {
	list := &Type{Kind: Bytes}
	if t.Kind() == reflect.Array {
		if list.Len = t.Len(); list.Len == 0 {
			return nil, fmt.Errorf("%v holds nothing: remove it", t)
		}
	}
	if t.Elem() == reflect.TypeFor[byte]() {
		return list, nil
	}
	elem, err := describe(t.Elem(), depth+1)
	if err != nil {
		return nil, err
	}
	if elem.empty() {
		return nil, fmt.Errorf("the elements of %v send nothing: export their fields", t)
	}
	list.Kind, list.Elem = List, elem
	return list, nil
}

func describeStruct(t reflect.Type, depth int) (*Type, error) {
	described := &Type{Kind: Struct}
	if err := described.addFields(t, nil, depth); err != nil {
		return nil, err
	}
	if t.NumField() > 0 && !exportsFields(t, 0) {
		return nil, fmt.Errorf("%v has no exported field, so nothing of it would be sent: export what clients need", t)
	}
	return described, nil
}

// addFields adds the fields of t, which is the described struct or is embedded in it at a path.
func (described *Type) addFields(t reflect.Type, path []int, depth int) error {
	for f := range t.Fields() {
		name, index := f.Tag.Get("umpire"), slices.Concat(path, f.Index)
		switch {
		case name == "-" || !f.IsExported() && !promotes(f, 0):
			continue
		case !f.IsExported() && f.Type.Kind() == reflect.Pointer:
			return fmt.Errorf("field %s: an embedded pointer cannot be sent: embed the struct itself, or tag it `umpire:\"-\"`", f.Name)
		case !f.IsExported(): // its name is private, so its fields count as the outer struct's own, as they do in Go
			if err := described.addFields(f.Type, index, depth); err != nil {
				return fmt.Errorf("embedded %s: %w", f.Name, err)
			}
			continue
		case name == "":
			name = lowerCamel(f.Name)
		}
		if slices.ContainsFunc(described.Fields, func(other Field) bool { return other.Name == name }) {
			return fmt.Errorf("two fields of %v are both sent as %q: rename one with a tag, `umpire:\"name\"`", t, name)
		}
		ft, err := describe(f.Type, depth+1)
		if err != nil {
			return fmt.Errorf("field %s: %w", f.Name, err)
		}
		described.Fields = append(described.Fields, Field{Name: name, Type: ft, index: index})
	}
	return nil
}

// promotes reports whether a field is an embedded struct, or a pointer to one, that has exported fields.
func promotes(f reflect.StructField, depth int) bool {
	t := f.Type
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return f.Anonymous && t.Kind() == reflect.Struct && depth < MaxDepth && exportsFields(t, depth+1)
}

func exportsFields(t reflect.Type, depth int) bool {
	for f := range t.Fields() {
		if f.IsExported() || promotes(f, depth) {
			return true
		}
	}
	return false
}

// empty reports whether values take no bytes.
func (t *Type) empty() bool {
	return t.Kind == Struct && !slices.ContainsFunc(t.Fields, func(f Field) bool { return !f.Type.empty() })
}

// lowerCamel turns Level into level, HP into hp and URLPath into urlPath.
func lowerCamel(name string) string {
	letters := []rune(name)
	capitals := 0
	for capitals < len(letters) && unicode.IsUpper(letters[capitals]) {
		capitals++
	}
	if capitals > 1 && capitals < len(letters) && unicode.IsLower(letters[capitals]) {
		capitals--
	}
	return strings.ToLower(string(letters[:capitals])) + string(letters[capitals:])
}

// check refuses a description from the network that Skip could not follow.
func (t *Type) check(depth int) error {
	switch {
	case t == nil:
		return fmt.Errorf("a type is missing")
	case depth > MaxDepth:
		return fmt.Errorf("a type nests more than %d deep", MaxDepth)
	case t.Kind == Map && !t.Elem.isEntry():
		return fmt.Errorf("a map's elements are not keys with their items")
	case t.Kind == List || t.Kind == Map:
		return t.Elem.check(depth + 1)
	}
	for _, f := range t.Fields {
		if err := f.Type.check(depth + 1); err != nil {
			return err
		}
	}
	return nil
}
