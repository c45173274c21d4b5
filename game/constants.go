package game

import (
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"

	"github.com/umpire/umpire/internal/wire"
)

// Constants in a [Schema] are values that `umpire gen` exports to the page
// under these names. A name starts with a capital letter, and a value is of any
// type that a Schema allows but ecs.Entity. Nothing that is not listed is exported.
//
//	game.Constants{"WIDTH": width, "ROUND_TIME": roundTime.Seconds()}
//
// They count toward the schema's fingerprint, so a page that was built with
// other values is refused. Send what differs between servers or rooms in a [Prop].
type Constants map[string]any

// An Enum in a [Schema] lists all the values of a named type. `umpire gen`
// exports them as an object that has the type's name, and narrows the type to them.
//
//	game.Enum[Phase]{"WarmUp": WarmUp, "Round": Round}
//
// Names and the fingerprint are as for [Constants]. The server does not check
// values against the list, so a handler must still check what a client sends.
type Enum[T ~string | ~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64] map[string]T

// An exporter is an entry that is built into the page, and has no place on the wire.
type exporter interface {
	export(to *wire.Constants) error
}

func (Constants) declared() *declaration { return nil }
func (Enum[T]) declared() *declaration   { return nil }

func (c Constants) export(to *wire.Constants) error {
	values, err := constantsOf(c)
	if err != nil {
		return fmt.Errorf("the Schema's Constants: %w", err)
	}
	for _, value := range values {
		if slices.ContainsFunc(to.Values, func(other wire.Constant) bool { return other.Name == value.Name }) {
			return fmt.Errorf("the Schema lists the constant %q twice", value.Name)
		}
		to.Values = append(to.Values, value)
	}
	return nil
}

func (e Enum[T]) export(to *wire.Constants) error {
	goType := reflect.TypeFor[T]()
	members, err := constantsOf(e)
	switch {
	case err != nil:
		return fmt.Errorf("the Schema's Enum[%v]: %w", goType, err)
	case goType.PkgPath() == "":
		return fmt.Errorf("the Schema's Enum[%v] needs a type with a name of its own, as in `type Phase %[1]v`", goType)
	case len(members) == 0:
		return fmt.Errorf("the Schema's Enum[%v] lists no values", goType)
	case slices.ContainsFunc(to.Enums, func(other wire.Enum) bool { return other.Type.GoType() == goType }):
		return fmt.Errorf("the Schema lists Enum[%v] twice", goType)
	}
	to.Enums = append(to.Enums, wire.Enum{Type: members[0].Type, Members: members})
	return nil
}

// The capital keeps a name clear of JavaScript's reserved words.
var constantName = regexp.MustCompile(`^[A-Z]\w*$`)

// constantsOf describes values in order of name, so that a fingerprint is the same in each run.
func constantsOf[T any](values map[string]T) ([]wire.Constant, error) {
	var constants []wire.Constant
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if !constantName.MatchString(name) {
			return nil, fmt.Errorf("the name %q must be a capital letter and then ASCII letters, digits or '_'", name)
		}
		constant, err := wire.NewConstant(name, values[name])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		constants = append(constants, constant)
	}
	return constants, nil
}
