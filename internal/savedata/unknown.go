package savedata

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// Unknown keeps the fields of a stored save that its Go type does not have. In a rolling deploy or
// after a rollback, they are those that a newer build added. The zero Unknown has none.
type Unknown struct {
	members map[string]json.RawMessage
	within  map[string]Unknown // by the name of a field that is a struct
}

// A StrayError names an unknown field within a list, a map or a pointer. Such an element may be moved, copied
// or traded, and nothing tells which of a later encoding's it has become, so the field could be neither kept nor dropped.
type StrayError struct{ Path string }

func (e *StrayError) Error() string {
	return fmt.Sprintf("it has %s, which this build's type does not: a newer build added that, or else add an Upgrade to drop it", e.Path)
}

// FindUnknown takes JSON that decodes as the type. A field whose value is zero needs no keeping.
func FindUnknown(t reflect.Type, stored []byte) (Unknown, error) {
	strict := json.NewDecoder(bytes.NewReader(stored))
	strict.DisallowUnknownFields()
	if strict.Decode(reflect.New(t).Interface()) == nil {
		return Unknown{}, nil
	}
	return findUnknown(t, stored, "", false)
}

func findUnknown(t reflect.Type, data []byte, path string, inElement bool) (Unknown, error) {
	var elements []json.RawMessage
	switch kind := t.Kind(); {
	case unmarshalsItself(t): // what it leaves out or renames is its own affair
	case kind == reflect.Struct:
		return findInStruct(t, data, path, inElement)
	case kind == reflect.Pointer:
		return findUnknown(t.Elem(), data, path, true)
	case kind == reflect.Map:
		elements = slices.Collect(maps.Values(membersOf(data)))
	case kind == reflect.Slice || kind == reflect.Array:
		_ = json.Unmarshal(data, &elements) // bytes are a string, and have none
	}
	for _, element := range elements {
		if _, err := findUnknown(t.Elem(), element, path+"[]", true); err != nil {
			return Unknown{}, err
		}
	}
	return Unknown{}, nil
}

func findInStruct(t reflect.Type, data []byte, path string, inElement bool) (Unknown, error) {
	u := Unknown{members: map[string]json.RawMessage{}, within: map[string]Unknown{}}
	for name, value := range membersOf(data) {
		f, known := fieldNamed(t, name)
		switch {
		case known:
			inner, err := findUnknown(f.Type, value, path+"."+name, inElement)
			if err != nil {
				return u, err
			}
			if !inner.empty() {
				u.within[jsonName(f)] = inner
			}
		case isZero(value):
		case inElement:
			return u, &StrayError{strings.TrimPrefix(path+"."+name, ".")}
		default:
			u.members[name] = value
		}
	}
	return u, nil
}

// fieldNamed finds the field that a member is decoded into. An exact name comes before one in another case.
func fieldNamed(t reflect.Type, name string) (found reflect.StructField, ok bool) {
	for f := range t.Fields() {
		matches := !skipped(f)
		if matches && inlined(f) {
			f, matches = fieldNamed(f.Type, name)
		}
		if matches && (jsonName(f) == name || !ok && strings.EqualFold(jsonName(f), name)) {
			found, ok = f, true
		}
	}
	return found, ok
}

// membersOf returns an empty map for anything but an object.
func membersOf(data []byte) map[string]json.RawMessage {
	var members map[string]json.RawMessage
	if json.Unmarshal(data, &members) != nil || members == nil {
		return map[string]json.RawMessage{}
	}
	return members
}

// isZero leaves out objects and lists that have members, since a map's keys and a list's length are data too.
func isZero(value []byte) bool {
	return slices.Contains([]string{`null`, `0`, `""`, `false`, `[]`, `{}`}, string(value))
}

func (u Unknown) empty() bool { return len(u.members)+len(u.within) == 0 }

// Restore puts the unknown fields into a later encoding of the save.
func (u Unknown) Restore(now []byte) []byte {
	if u.empty() {
		return now
	}
	members := membersOf(now)
	maps.Copy(members, u.members)
	for name, inner := range u.within {
		members[name] = inner.Restore(members[name])
	}
	data, _ := encode(&members, false) // each member is valid JSON, so it cannot fail
	return data
}
