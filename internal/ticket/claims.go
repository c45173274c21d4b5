package ticket

import (
	"bytes"
	"encoding/gob"
	"encoding/json"
	"fmt"
	"reflect"
	"unicode/utf8"
)

// Claims are a player's claims on their way to another server. Each arrives with its
// value and its Go type, or else encoding them fails with an error that names it.
type Claims map[string]any

// packed has each claim in an encoding that keeps it. JSON has nulls, which gob lacks, and gob has Go's types.
type packed struct {
	JSON map[string]any
	Gob  map[string][]byte `json:",omitempty"`
}

func init() { // what JSON nests in claims; gob knows the basic types and their slices
	gob.Register(map[string]any{})
	gob.Register([]any{})
}

// MarshalJSON implements json.Marshaler.
func (c Claims) MarshalJSON() ([]byte, error) {
	if c == nil {
		return []byte("null"), nil
	}
	p := packed{map[string]any{}, map[string][]byte{}}
	for name, value := range c {
		if !utf8.ValidString(name) {
			return nil, fmt.Errorf("the claim %q cannot go to another server: its name is not UTF-8", name)
		}
		if keptByJSON(value) {
			p.JSON[name] = value
			continue
		}
		data, kept := asGob(value)
		if !kept {
			return nil, fmt.Errorf("the claim %q cannot go to another server as it is, a %T: use a basic type, or gob.Register one whose fields are exported", name, value)
		}
		p.Gob[name] = data
	}
	return json.Marshal(p)
}

// UnmarshalJSON implements json.Unmarshaler.
func (c *Claims) UnmarshalJSON(data []byte) error {
	var p packed
	if err := json.Unmarshal(data, &p); err != nil || p.JSON == nil {
		return err
	}
	for name, data := range p.Gob {
		value, err := fromGob(data)
		if err != nil {
			return fmt.Errorf("the claim %q cannot be read on this server: %w", name, err)
		}
		p.JSON[name] = value
	}
	*c = p.JSON
	return nil
}

func keptByJSON(value any) bool {
	var back any
	data, err := json.Marshal(value)
	return err == nil && json.Unmarshal(data, &back) == nil && reflect.DeepEqual(back, value)
}

// asGob reports whether the value would come back as it is. An empty slice may come back as a nil one.
func asGob(value any) (data []byte, kept bool) {
	var encoded bytes.Buffer
	if v := reflect.ValueOf(value); v.Kind() == reflect.Pointer && v.IsNil() || gob.NewEncoder(&encoded).Encode(&value) != nil {
		return nil, false
	}
	back, err := fromGob(encoded.Bytes())
	if v := reflect.ValueOf(value); v.Kind() == reflect.Slice && v.Len() == 0 {
		return encoded.Bytes(), err == nil
	}
	return encoded.Bytes(), err == nil && reflect.DeepEqual(back, value)
}

func fromGob(data []byte) (value any, err error) {
	err = gob.NewDecoder(bytes.NewReader(data)).Decode(&value)
	return value, err
}
