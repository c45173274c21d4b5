package game

import (
	"encoding/json"
	"fmt"

	"github.com/umpire/umpire/internal/host"
)

// maxValues bounds a room's parameters, and one seat's data, in bytes of JSON.
const maxValues = 64 << 10

// A Param names a value of type T that server code gives to a room that it makes, or
// to a seat that it holds. The value goes from server to server as JSON, so only
// exported fields arrive. No client sees it or can supply it.
type Param[T any] struct{ name string }

// NewParam declares a parameter. Its name must differ from those of the others that go with it.
func NewParam[T any](name string) *Param[T] {
	if !validName(name) {
		panic(fmt.Sprintf("umpire: the parameter's name %q must be %s", name, nameRule))
	}
	return &Param[T]{name: name}
}

// A Value is a [Param] with its value.
type Value struct {
	name string
	data json.RawMessage
	err  error // of its encoding, for the call that it is passed to
}

// With copies a value, for a [Destination], a [Reservation] or a [Traveller].
func (p *Param[T]) With(value T) Value {
	data, err := json.Marshal(value)
	return Value{name: p.name, data: data, err: err}
}

// A Carrier is what a [Param] is read from: a *Room, an *Applicant or a *Player.
type Carrier interface{ carried() host.Values }

func (r *Room) carried() host.Values      { return r.host.Params }
func (a *Applicant) carried() host.Values { return a.data }

// Of decodes the value that a room was made with, or that a player came with. It reports
// false if there is none, as when a client made the room, or if it is not a T.
func (p *Param[T]) Of(c Carrier) (value T, ok bool) {
	if json.Unmarshal(c.carried()[p.name], &value) != nil {
		return *new(T), false
	}
	return value, true
}

func encodeValues(values []Value) (host.Values, error) {
	encoded, size := host.Values{}, 0
	for _, v := range values {
		if v.err != nil {
			return nil, fmt.Errorf("the parameter %q: %w", v.name, v.err)
		}
		encoded[v.name] = v.data
		size += len(v.data)
	}
	if size > maxValues {
		return nil, fmt.Errorf("the parameters have %d bytes as JSON, and may have %d", size, maxValues)
	}
	return encoded, nil
}

func (internals) Values(values []Value) (host.Values, error) { return encodeValues(values) }
