package game

import (
	"fmt"
	"reflect"
	"time"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/core"
	"github.com/umpire/umpire/internal/props"
	"github.com/umpire/umpire/internal/wire"
	"github.com/umpire/umpire/validate"
)

// An Access widens who may write a value, or narrows who sees it. By default
// only the server writes it, and whoever sees the entity sees it.
type Access uint8

// The kinds of access.
const (
	// Writable lets an owner with components.MayWrite set a property.
	Writable Access = iota + 1
	// OwnerOnly sends a value to the entity's owner alone.
	OwnerOnly
	// TeamOnly sends a value to the entity's team and its owner.
	TeamOnly
)

func declareSlot[T any](name string, access []Access) declaration {
	d := declare[T](slots, name)
	d.slot = wire.Slot{Name: name, Type: d.message.Args}
	for _, a := range access {
		switch a {
		case Writable:
			d.slot.Writable = true
		case OwnerOnly:
			d.slot.Audience = wire.Owner
		case TeamOnly:
			d.slot.Audience = max(d.slot.Audience, wire.Team)
		}
	}
	return d
}

// A Prop is a typed key to a value in the Properties of an entity, a player or the room.
type Prop[T any] struct{ declaration }

// NewProp declares a property. Clients see it if the Schema lists it.
func NewProp[T any](name string, access ...Access) *Prop[T] {
	p := &Prop[T]{declareSlot[T](name, access)}
	p.binding.Type = reflect.TypeFor[T]()
	return p
}

// Key returns the property's name.
func (p *Prop[T]) Key() string { return p.message.Name }

func (p *Prop[T]) pointer(t Target) *T {
	s := t.scope()
	properties := s.room.properties.Get(s.entity)
	if properties == nil {
		return nil
	}
	held := (*props.Table)(properties).Lookup(p.message.Name)
	value, ok := held.(*T)
	if held != nil && !ok {
		panic(fmt.Sprintf("umpire: property %q holds a %T, not a %T: give each Prop its own name", p.message.Name, held, value))
	}
	return value
}

// Get returns the value, or the zero value if there is none. A slice or a map
// is the stored one, and changes to its elements reach clients.
func (p *Prop[T]) Get(t Target) (value T) {
	if held := p.pointer(t); held != nil {
		value = *held
	}
	return value
}

// Has reports whether there is a value.
func (p *Prop[T]) Has(t Target) bool { return p.pointer(t) != nil }

// Set writes the value as the server, so no validator runs. It does nothing to an entity that is gone.
func (p *Prop[T]) Set(t Target, value T) {
	held := p.pointer(t)
	if held == nil {
		s := t.scope()
		if !s.room.World().Alive(s.entity) {
			return
		}
		properties := s.room.properties.Get(s.entity)
		if properties == nil {
			properties = s.room.properties.Set(s.entity, components.Properties{})
		}
		held = new(T)
		(*props.Table)(properties).Store(p.message.Name, held)
	}
	*held = value
	if s := t.scope(); s.room.cause.player != nil {
		p.chargeSet(s, held)
	}
}

// Delete removes the value.
func (p *Prop[T]) Delete(t Target) {
	s := t.scope()
	if properties := s.room.properties.Get(s.entity); properties != nil {
		(*props.Table)(properties).Delete(p.message.Name)
	}
}

// Validate adds a validator for the owner's writes to this property alone. It
// may amend *value. Delta is the client time since their last write.
func (p *Prop[T]) Validate(t Target, validator func(value *T, delta time.Duration) validate.Result) {
	t.scope().ValidateProperty(func(change *validate.Property) validate.Result {
		if change.Key != p.message.Name {
			return validate.Pass
		}
		return validator(change.Value.(*T), change.Delta)
	})
}

// A Component is one of a game's own components, as clients see it. Systems
// change it through the ecs package, and the fields that changed are sent.
type Component[T any] struct{ declaration }

// Replicate declares that clients see the component of type T under a name.
func Replicate[T any](name string, access ...Access) *Component[T] {
	c := &Component[T]{declareSlot[T](name, access)}
	if c.slot.Writable {
		panic(fmt.Sprintf("umpire: component %q cannot be Writable: use a Prop or an RPC", name))
	}
	c.slot.Component, c.binding = true, core.Binding{Scan: core.ScanComponent[T], Get: core.GetComponent[T]}
	c.carrier = componentCarrier[T](name)
	return c
}

// Get returns a copy of the component, or the zero value if there is none.
func (c *Component[T]) Get(t Target) (value T) {
	s := t.scope()
	if held := ecs.Get[T](s.room.World(), s.entity); held != nil {
		value = *held
	}
	return value
}
