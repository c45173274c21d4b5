package game

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/umpire/umpire/internal/core"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/wire"
)

// A Schema lists what crosses the wire besides transforms, owners and teams.
//
// Values are bools, integers, floats, strings, []byte, r3.Vec, quat.Number,
// ecs.Entity, and slices, arrays, maps and structs of those. A map's keys are
// strings, integers or entities. Inputs and states hold no map. A struct sends its
// exported fields, named in lowerCamelCase. The tag `umpire:"name"` renames a
// field and `umpire:"-"` keeps it on the server. The fields of an embedded
// struct with a lower-case name count as the outer struct's own.
type Schema []Entry

// An Entry is a [Prop], [Component], [RPC], [Request], [Trigger], [Event], [Sound], [Input] or [Set], or else
// [Constants], an [Enum] or what [NewStep] returns.
type Entry interface {
	declared() *declaration
}

// A section is one of a schema's lists. Names are unique within each.
type section uint8

const (
	slots section = iota
	rpcs
	events
	inputs
	unsent // a step that only the page runs
)

type declaration struct {
	message wire.Message // for a slot, Args is the value's type
	section section
	slot    wire.Slot
	binding core.Binding
	carrier *carrier   // of a component
	page    *host.Step // if its step is compiled for the page
	aimed   bool       // a call that is meant for the moment it was made at, and must not run after a break
}

func (d *declaration) declared() *declaration { return d }

// validName is no regexp, because this one would hold megabytes of Unicode tables.
func validName(name string) bool {
	foreign := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) && r != '_' && r != '-' }
	return name != "" && utf8.RuneCountInString(name) <= 64 && !strings.ContainsFunc(name, foreign)
}

const nameRule = "1 to 64 letters, digits, '-' or '_'"

func declare[T any](in section, name string) declaration {
	if !validName(name) {
		panic(fmt.Sprintf("umpire: the name %q must be %s", name, nameRule))
	}
	return declaration{section: in, message: wire.Message{Name: name, Args: wire.MustTypeFor[T](name)}}
}

// A contract is a compiled schema.
type contract struct {
	*wire.Schema
	constants   wire.Constants
	fingerprint string
	steps       []host.Step
	plugins     []string // the SDK's entry points that a page needs
	bindings    []core.Binding
	snapshots   *snapshotHooks // or nil
	indexes     map[*declaration]int
}

func (s Schema) compile(flat Flat) (*contract, error) {
	c := &contract{Schema: wire.NewSchema(), indexes: map[*declaration]int{}}
	copy(c.Slots, wire.BuiltInSlots(flat))
	c.bindings = make([]core.Binding, len(c.Slots))
	lists := map[section]*[]wire.Message{rpcs: &c.RPCs, events: &c.Events, inputs: &c.Inputs}
	for _, entry := range s.expanded() {
		if entry == nil {
			return nil, errors.New("the Schema has a nil entry")
		}
		if values, ok := entry.(exporter); ok {
			if err := values.export(&c.constants); err != nil {
				return nil, err
			}
			continue
		}
		d := entry.declared()
		if d.message.Args == nil {
			return nil, fmt.Errorf("the Schema has a %T that was not made by its constructor", entry)
		}
		if (d.section == inputs || d.section == unsent) && (d.message.Args.HasMap() || d.message.Reply.HasMap()) {
			return nil, fmt.Errorf("%q has a map in its input or its state, and a step over a map has no fixed order: use a slice or an array", d.message.Name)
		}
		if err := c.addStep(d); err != nil {
			return nil, err
		}
		if d.section == unsent {
			continue
		}
		taken := false
		if list := lists[d.section]; list != nil {
			taken, c.indexes[d] = wire.Named(*list, d.message.Name) >= 0, len(*list)
			*list = append(*list, d.message)
		} else {
			taken, c.indexes[d] = c.SlotNamed(d.message.Name) >= 0, len(c.Slots)
			c.Slots, c.bindings = append(c.Slots, d.slot), append(c.bindings, d.binding)
		}
		if taken {
			return nil, fmt.Errorf("the Schema lists the name %q twice", d.message.Name)
		}
	}
	c.fingerprint = c.constants.Fingerprint(c.Schema)
	c.addPlugins()
	c.bindSteps()
	return c, nil
}

// addPlugins lists the plugins that the schema's values, inputs and triggers need.
func (c *contract) addPlugins() {
	if slices.ContainsFunc(c.Slots, func(slot wire.Slot) bool { return slot.Type.HasItems() }) {
		c.plugins = append(c.plugins, "lists")
	}
	if slices.ContainsFunc(c.Inputs, func(input wire.Message) bool { return !input.Set }) {
		c.plugins = append(c.plugins, "predict")
	}
	for d := range c.indexes {
		if d.aimed {
			c.plugins = append(c.plugins, "weapon")
			break
		}
	}
}

func (c *contract) indexOf(d *declaration) int {
	index, ok := c.indexes[d]
	if !ok {
		panic(fmt.Sprintf("umpire: %q is not in the room type's Schema: add it there", d.message.Name))
	}
	return index
}
