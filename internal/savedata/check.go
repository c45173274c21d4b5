package savedata

import (
	"bytes"
	"cmp"
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
)

// Check returns an error that names each part of a type that JSON would lose or change.
func Check(t reflect.Type) error {
	c := checker{seen: map[reflect.Type]bool{}}
	c.check(t, cmp.Or(t.Name(), "T"))
	return errors.Join(c.problems...)
}

type checker struct {
	seen     map[reflect.Type]bool
	problems []error
}

func (c *checker) refuse(path, format string, args ...any) {
	c.problems = append(c.problems, fmt.Errorf("%s %s", path, fmt.Sprintf(format, args...)))
}

func (c *checker) check(t reflect.Type, path string) {
	if c.seen[t] {
		return
	}
	c.seen[t] = true
	if marshalsItself(t) {
		c.checkMarshaler(t, path)
		return
	}
	switch t.Kind() {
	case reflect.Pointer:
		c.check(t.Elem(), path)
	case reflect.Slice, reflect.Array:
		c.check(t.Elem(), path+"[]")
	case reflect.Map:
		if !validKey(t.Key()) {
			c.refuse(path, "has keys of type %v: use strings or integers", t.Key())
		}
		c.check(t.Elem(), path+"[]")
	case reflect.Struct:
		c.checkFields(t, path, map[string]string{})
	case reflect.Interface:
		c.refuse(path, "is an interface, and would come back as another type: use a concrete one")
	case reflect.Chan, reflect.Func, reflect.Complex64, reflect.Complex128, reflect.UnsafePointer:
		c.refuse(path, "is a %v, which JSON cannot hold: tag it `json:\"-\"` to leave it out", t.Kind())
	default:
	}
}

// checkFields adds to names, which gives the path of each JSON name in the object so far.
func (c *checker) checkFields(t reflect.Type, path string, names map[string]string) {
	for f := range t.Fields() {
		at := path + "." + f.Name
		name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		switch {
		case skipped(f):
		case inlined(f):
			c.checkFields(f.Type, at, names)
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
			c.check(f.Type, at)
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

func skipped(f reflect.StructField) bool { return f.Tag.Get("json") == "-" || f.Name == "_" }

// inlined reports whether JSON has an embedded struct's fields as the outer one's.
func inlined(f reflect.StructField) bool {
	name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
	return f.Anonymous && name == "" && f.Type.Kind() == reflect.Struct
}
