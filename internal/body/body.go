// Package body finds the fields that the framework understands in the state of an input-driven entity.
package body

import (
	"fmt"
	"reflect"
	"slices"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/internal/geom"
	"github.com/umpire/umpire/internal/wire"
)

// limit keeps a state's numbers far from where arithmetic on them overflows.
const limit = 1e12

// A Body points into a state. A field that the state lacks points to a spare value.
type Body struct {
	Position *r3.Vec
	Rotation *quat.Number
	Velocity *r3.Vec
	Airborne *bool
	Turns    bool              // the state has a rotation
	Config   *character.Config // nil unless the state has such a field of that name, as the bundled controllers' do
	Crouched *bool             // likewise
	Pitch    *float32          // likewise
}

// Check says what keeps a type, sent as described, from being a state.
func Check(t reflect.Type, sent *wire.Type) error {
	if sent.Kind != wire.Struct {
		return fmt.Errorf("%v must be a struct with the field Position r3.Vec", t)
	}
	for _, want := range []struct {
		name, sentAs string
		kind         reflect.Type
	}{
		{"Position", "position", reflect.TypeFor[r3.Vec]()},
		{"Rotation", "rotation", reflect.TypeFor[quat.Number]()},
		{"Velocity", "velocity", reflect.TypeFor[r3.Vec]()},
		{"Airborne", "airborne", reflect.TypeFor[bool]()},
	} {
		field, has := t.FieldByName(want.name)
		isSent := slices.ContainsFunc(sent.Fields, func(f wire.Field) bool { return f.Name == want.sentAs })
		if (has || isSent || want.name == "Position") && (!has || !isSent || field.Type != want.kind) {
			return fmt.Errorf("%v must declare the field %s %v itself, with no tag", t, want.name, want.kind)
		}
	}
	return nil
}

// Of returns the body of a state, given as a pointer to a type that passed Check.
func Of(state any) Body {
	v := reflect.ValueOf(state).Elem()
	return Body{
		Position: field[r3.Vec](v, "Position"), Rotation: field[quat.Number](v, "Rotation"),
		Velocity: field[r3.Vec](v, "Velocity"), Airborne: field[bool](v, "Airborne"),
		Turns:  v.FieldByName("Rotation").IsValid(),
		Config: optional[character.Config](v, "Config"), Crouched: optional[bool](v, "Crouched"), Pitch: optional[float32](v, "Pitch"),
	}
}

// optional returns nil unless the state itself has the field, of that type.
func optional[T any](state reflect.Value, name string) (field *T) {
	if f, has := state.Type().FieldByName(name); has && len(f.Index) == 1 {
		field, _ = state.Field(f.Index[0]).Addr().Interface().(*T)
	}
	return field
}

func field[T any](state reflect.Value, name string) *T {
	if f := state.FieldByName(name); f.IsValid() {
		return f.Addr().Interface().(*T)
	}
	return new(T)
}

// Finite reports whether the body's numbers are fit for arithmetic.
func (b Body) Finite() bool {
	return geom.Within(*b.Position, limit) && geom.Within(*b.Velocity, limit) && geom.Dot(*b.Rotation, *b.Rotation) <= limit
}
