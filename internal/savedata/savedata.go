// Package savedata is a save's value as JSON: which Go types survive the trip, whether
// a value has changed, and how the fields that this build does not know are kept.
package savedata

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"unicode/utf8"
)

// The sizes of a save, as JSON. A player may be able to fill one, so the first two cost only its owner.
const (
	// FullBytes is the size past which an account's save ends its seat by growing. The tick is stored.
	FullBytes = 256 << 10
	// LoadBytes is the size past which an account's save is not loaded.
	LoadBytes = 2 * FullBytes
	// SharedBytes is the size past which a room's save or the game's fails the room by growing, as there is no seat to end.
	SharedBytes = 4 << 20
)

// Encode returns the JSON of what a pointer points to, or why that could not be stored and read back.
func Encode(pointer any) ([]byte, error) { return encode(pointer, true) }

func encode(pointer any, reread bool) ([]byte, error) {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false) // or a player's "<" would take six bytes
	if err := encoder.Encode(pointer); err != nil {
		return nil, err
	}
	data := bytes.TrimSuffix(buffer.Bytes(), []byte("\n"))
	if !utf8.Valid(data) {
		return nil, errors.New("a MarshalJSON method wrote something other than UTF-8")
	}
	if reread {
		if err := json.Unmarshal(data, reflect.New(reflect.TypeOf(pointer).Elem()).Interface()); err != nil {
			return nil, fmt.Errorf("its JSON could not be read back: %w", err)
		}
	}
	return data, nil
}

// Decode returns a new value. No map in it is nil, so one that was added since can be written to at once.
func Decode[T any](data []byte) (*T, error) {
	value := new(T)
	if err := json.Unmarshal(data, value); err != nil {
		return nil, err
	}
	makeMaps(reflect.ValueOf(value).Elem())
	return value, nil
}

func makeMaps(v reflect.Value) {
	t := v.Type()
	if plain(t) || marshalsItself(t) {
		return
	}
	switch v.Kind() {
	case reflect.Pointer:
		if !v.IsNil() {
			makeMaps(v.Elem())
		}
	case reflect.Struct:
		for i := range v.NumField() {
			if !skipped(t.Field(i)) {
				makeMaps(v.Field(i))
			}
		}
	case reflect.Slice, reflect.Array:
		for i := 0; i < v.Len() && !plain(t.Elem()); i++ {
			makeMaps(v.Index(i))
		}
	case reflect.Map:
		if v.IsNil() {
			v.Set(reflect.MakeMap(t))
		}
		elem := reflect.New(t.Elem()).Elem() // a map's own cannot be changed in place
		for entry := v.MapRange(); !plain(t.Elem()) && entry.Next(); {
			elem.SetIterValue(entry)
			makeMaps(elem)
			v.SetMapIndex(entry.Key(), elem)
		}
	default:
	}
}

// plain reports whether a type is a boolean, a number or a string.
func plain(t reflect.Type) bool { return t.Kind() <= reflect.Complex128 || t.Kind() == reflect.String }
