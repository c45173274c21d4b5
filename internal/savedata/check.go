package savedata

import (
	"bytes"
	"cmp"
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"
)

// Check returns an error that names each part of a type that JSON would lose or change.
func Check(t reflect.Type) error {
	c := checker{seen: map[place]bool{}}
	c.check(t, cmp.Or(t.Name(), "T"), true)
	return errors.Join(c.problems...)
}

// A place is a type, and whether JSON can take its address there. It cannot for what lies directly in a map.
type place struct {
	reflect.Type
	addressable bool
}

type checker struct {
	seen     map[place]bool
	problems []error
}

func (c *checker) refuse(path, format string, args ...any) {
	c.problems = append(c.problems, fmt.Errorf("%s %s", path, fmt.Sprintf(format, args...)))
}

func (c *checker) check(t reflect.Type, path string, addressable bool) {
	if c.seen[place{t, addressable}] {
		return
	}
	c.seen[place{t, addressable}] = true
	if marshalsItself(t) {
		if !addressable && needsAddress(t) {
			c.refuse(path, "is in a map, where JSON cannot call the Marshal method of *%v: use a pointer", t)
		}
		c.checkMarshaler(t, path)
		return
	}
	switch t.Kind() {
	case reflect.Pointer:
		c.check(t.Elem(), path, true)
	case reflect.Slice, reflect.Array:
		c.check(t.Elem(), path+"[]", addressable || t.Kind() == reflect.Slice)
	case reflect.Map:
		if !validKey(t.Key()) {
			c.refuse(path, "has keys of type %v: use strings or integers", t.Key())
		}
		c.check(t.Elem(), path+"[]", false)
	case reflect.Struct:
		c.checkFields(t, path, addressable, map[string]string{})
	case reflect.Interface:
		c.refuse(path, "is an interface, and would come back as another type: use a concrete one")
	case reflect.Chan, reflect.Func, reflect.Complex64, reflect.Complex128, reflect.UnsafePointer:
		c.refuse(path, "is a %v, which JSON cannot hold: tag it `json:\"-\"` to leave it out", t.Kind())
	default:
	}
}

// checkFields adds to names, which gives the path of each JSON name in the object so far.
func (c *checker) checkFields(t reflect.Type, path string, addressable bool, names map[string]string) {
	for f := range t.Fields() {
		at := path + "." + f.Name
		name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		switch {
		case skipped(f):
		case inlined(f):
			c.checkFields(f.Type, at, addressable, names)
		case !f.IsExported():
			c.refuse(at, "is not exported, so it would be lost: export it, or tag it `json:\"-\"` to leave it out")
		case f.Anonymous && name == "" && f.Type.Kind() == reflect.Pointer:
			c.refuse(at, "is an embedded pointer: embed the struct itself, or give the field a name")
		default:
			name = cmp.Or(name, f.Name)
			if other, taken := names[name]; taken {
				c.refuse(at, "has the JSON name %q, as %s does, so one would be lost", name, other)
			}
			names[name] = at
			c.check(f.Type, at, addressable)
		}
	}
}

func (c *checker) checkMarshaler(t reflect.Type, path string) {
	if !has[json.Unmarshaler](t) && (has[json.Marshaler](t) || !has[encoding.TextUnmarshaler](t)) {
		c.refuse(path, "can be marshalled but not read back: give %v the matching Unmarshal method", t)
	}
	if t.Kind() != reflect.Struct || t.NumField() < 2 {
		return
	}
	for f := range t.Fields() {
		if f.Anonymous && marshalsItself(f.Type) && bytes.Equal(zeroJSON(t), zeroJSON(f.Type)) {
			c.refuse(path, "embeds %v, whose JSON would replace all the other fields: give that field a name", f.Type)
		}
	}
}

func zeroJSON(t reflect.Type) []byte {
	data, _ := json.Marshal(reflect.New(t).Interface()) // a failure gives nil, which serves for comparing
	return data
}

func validKey(t reflect.Type) bool {
	zero := reflect.Zero(t)
	return t.Kind() == reflect.String || zero.CanInt() || zero.CanUint() ||
		t.Implements(reflect.TypeFor[encoding.TextMarshaler]()) && has[encoding.TextUnmarshaler](t)
}

// has reports whether a variable of a type has an interface's methods.
func has[I any](t reflect.Type) bool { return reflect.PointerTo(t).Implements(reflect.TypeFor[I]()) }

func marshalsItself(t reflect.Type) bool {
	return has[json.Marshaler](t) || has[encoding.TextMarshaler](t)
}

func unmarshalsItself(t reflect.Type) bool {
	return has[json.Unmarshaler](t) || has[encoding.TextUnmarshaler](t)
}

// needsAddress reports whether the method that marshals a type has a pointer for its receiver.
func needsAddress(t reflect.Type) bool {
	if has[json.Marshaler](t) {
		return !t.Implements(reflect.TypeFor[json.Marshaler]())
	}
	return !t.Implements(reflect.TypeFor[encoding.TextMarshaler]())
}

// mayRefuse reports whether decoding a type runs a method, which need not accept what was encoded.
func mayRefuse(t reflect.Type, seen map[reflect.Type]bool) bool {
	if seen[t] || t == reflect.TypeFor[time.Time]() { // a time that it would refuse cannot be encoded
		return false
	}
	seen[t] = true
	switch kind := t.Kind(); {
	case unmarshalsItself(t):
		return true
	case kind == reflect.Map:
		return mayRefuse(t.Key(), seen) || mayRefuse(t.Elem(), seen)
	case kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Array:
		return mayRefuse(t.Elem(), seen)
	case kind == reflect.Struct:
		return slices.ContainsFunc(slices.Collect(t.Fields()), func(f reflect.StructField) bool { return !skipped(f) && mayRefuse(f.Type, seen) })
	}
	return false
}

func jsonName(f reflect.StructField) string {
	name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
	return cmp.Or(name, f.Name)
}

func skipped(f reflect.StructField) bool { return f.Tag.Get("json") == "-" || f.Name == "_" }

// inlined reports whether JSON has an embedded struct's fields as the outer one's.
func inlined(f reflect.StructField) bool {
	name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
	return f.Anonymous && name == "" && f.Type.Kind() == reflect.Struct
}
