package track

import (
	"fmt"
	"slices"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/wire"
)

// An Outline has the names and types that frames refer to by index.
type Outline struct {
	Room      uint64     `json:"room"` // the bits of the room's own entity
	Flat      *Flat      `json:"flat,omitempty"`
	Slots     []Slot     `json:"slots"`
	Events    []Message  `json:"events,omitempty"`
	Constants []Constant `json:"constants,omitempty"`
}

// Flat describes a two-dimensional room.
type Flat struct {
	Unit  float64 `json:"unit"`
	YDown bool    `json:"yDown,omitempty"`
	Side  bool    `json:"side,omitempty"`
}

// A Slot is a property or a component.
type Slot struct {
	Name string `json:"name"`
	Type *Type  `json:"type"`
	Only string `json:"only,omitempty"` // OnlyOwner, OnlyTeam or ""
}

// Who alone sees a slot. An entity's owner sees what its team does.
const (
	OnlyOwner = "owner"
	OnlyTeam  = "team"
)

// A Message is a kind of event.
type Message struct {
	Name string `json:"name"`
	Type *Type  `json:"type"`
	// Tailored says that the framework addressed it, in versions that are each for some: an impact, or on the room's entity a sound.
	Tailored bool `json:"tailored,omitempty"`
}

// A Constant is one that the game's page was built with.
type Constant struct {
	Name  string `json:"name"`
	Value string `json:"value"` // in JavaScript
}

// NewOutline describes a room.
func NewOutline(room ecs.Entity, schema *wire.Schema, constants wire.Constants, flat collision.Flat) *Outline {
	o := &Outline{Room: room.Bits()}
	if flat.On() {
		o.Flat = &Flat{Unit: flat.Unit, YDown: flat.YDown, Side: flat.Side}
	}
	only := [wire.Audiences]string{wire.Team: OnlyTeam, wire.Owner: OnlyOwner}
	for _, s := range schema.Slots {
		o.Slots = append(o.Slots, Slot{Name: s.Name, Type: TypeOf(s.Type), Only: only[s.Audience]})
	}
	for _, m := range schema.Events {
		o.Events = append(o.Events, Message{Name: m.Name, Type: TypeOf(m.Args)})
	}
	for _, c := range constants.Values {
		o.Constants = append(o.Constants, Constant{c.Name, c.Literal})
	}
	for _, enum := range constants.Enums {
		for _, c := range enum.Members {
			o.Constants = append(o.Constants, Constant{c.Name, c.Literal})
		}
	}
	return o
}

// SlotNamed returns the index of a slot, or -1.
func (o *Outline) SlotNamed(name string) int {
	return slices.IndexFunc(o.Slots, func(s Slot) bool { return s.Name == name })
}

func (o *Outline) check() error {
	for _, s := range o.Slots {
		if err := s.Type.check(0); err != nil {
			return fmt.Errorf("slot %.64q: %w", s.Name, err)
		}
	}
	for _, m := range o.Events {
		if err := m.Type.check(0); err != nil {
			return fmt.Errorf("event %.64q: %w", m.Name, err)
		}
	}
	return nil
}
