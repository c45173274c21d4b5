package level

import (
	"fmt"
	"math"
)

// Properties are what a level's maker has written on a marker or a map. A loaded value is a string, a bool, a float64,
// a []any or a map[string]any. Rooms share them, so do not change them.
//
// Each method returns the fallback if there is no such property. It panics if there is one of another type, since
// that is a mistake in the level which a fallback would hide.
type Properties map[string]any

// Text returns a property that is a string.
func (p Properties) Text(name, fallback string) string { return property(p, name, "text", fallback) }

// Bool returns a property that is true or false.
func (p Properties) Bool(name string, fallback bool) bool {
	return property(p, name, "true or false", fallback)
}

// Float returns a property that is a number.
func (p Properties) Float(name string, fallback float64) float64 {
	if whole, ok := p[name].(int); ok {
		return float64(whole)
	}
	return property(p, name, "a number", fallback)
}

// Int returns a property that is a whole number.
func (p Properties) Int(name string, fallback int) int {
	if p[name] == nil {
		return fallback
	}
	number := p.Float(name, 0)
	if number != math.Trunc(number) || math.Abs(number) > 1<<53 {
		panic(fmt.Sprintf("level: the property %q is %v, which is not a whole number", name, number))
	}
	return int(number)
}

// Group returns a property that has properties of its own, or nil.
func (p Properties) Group(name string) Properties {
	if group, ok := p[name].(Properties); ok {
		return group
	}
	return property[map[string]any](p, name, "a group of properties", nil)
}

func property[T any](p Properties, name, kind string, fallback T) T {
	if p[name] == nil {
		return fallback
	}
	value, ok := p[name].(T)
	if !ok {
		panic(fmt.Sprintf("level: the property %q is %#v, which is not %s", name, p[name], kind))
	}
	return value
}
