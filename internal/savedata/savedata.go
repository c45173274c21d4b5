// Package savedata is a save's value as JSON: which Go types survive the trip, whether
// a value has changed, and how the fields that this build does not know are kept.
package savedata

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"unicode/utf8"
)

// MaxBytes is the size of the largest save, as JSON.
const MaxBytes = 256 << 10

// Encode returns the JSON of what a pointer points to, or why no store could take it.
func Encode(pointer any) ([]byte, error) {
	data, err := json.Marshal(pointer)
	switch {
	case err != nil:
		return nil, err
	case !utf8.Valid(data):
		return nil, errors.New("a MarshalJSON method wrote something other than UTF-8")
	}
	return data, checkSize(data)
}

func checkSize(data []byte) error {
	if len(data) > MaxBytes {
		return fmt.Errorf("its JSON has at least %d bytes, and the limit is %d", len(data), MaxBytes)
	}
	return nil
}

// Decode returns a new value. Its map fields are never nil, so one that was added since can be written to at once.
func Decode[T any](data []byte) (*T, error) {
	value := new(T)
	if err := json.Unmarshal(data, value); err != nil {
		return nil, err
	}
	makeMaps(reflect.ValueOf(value).Elem())
	return value, nil
}

func makeMaps(v reflect.Value) {
	switch {
	case marshalsItself(v.Type()):
	case v.Kind() == reflect.Map && v.IsNil() && v.CanSet():
		v.Set(reflect.MakeMap(v.Type()))
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			if !skipped(v.Type().Field(i)) {
				makeMaps(v.Field(i))
			}
		}
	}
}
