package track

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/grapheme"
	"github.com/umpire/umpire/internal/recording"
)

const (
	nothing = "nothing"
	maxText = 200 // bytes of a value in a Difference
)

// A Difference is the first thing in which two runs of a room are not alike.
type Difference struct {
	Tick   uint64
	Entity ecs.Entity
	// Field is "position", "rotation", a value's path such as "score.points" or "bag[2]", "event NAME", "existence" or "visibility".
	Field              string
	Recorded, Replayed string
}

func (d *Difference) String() string {
	return fmt.Sprintf("tick %d, entity %v, %s: recorded %s, replayed %s", d.Tick, d.Entity, d.Field, d.Recorded, d.Replayed)
}

// Compare returns the first difference in the syncs that both files have, or nil. It matches values and events by name.
func Compare(recorded, replayed *recording.File) (*Difference, error) {
	var cursors [2]*Cursor
	for i, file := range []*recording.File{recorded, replayed} {
		r, err := Open(file)
		if errors.Is(err, ErrEmpty) {
			return nil, nil
		}
		if err == nil {
			cursors[i], err = r.Seek(At(max(recorded.First, replayed.First)))
		}
		if err != nil {
			return nil, err
		}
	}
	a, b := cursors[0], cursors[1]
	c := comparison{a: a.World, b: b.World, alike: reflect.DeepEqual(a.outline.Slots, b.outline.Slots)}
	var err error
	for first := true; err == nil; first = false {
		switch {
		case a.Moment < b.Moment:
			err = a.Next()
		case a.Moment > b.Moment:
			err = b.Next()
		default:
			// A file that begins with a later key frame lacks that sync's events, and the entities that it destroyed.
			if d := c.worlds(first && recorded.First != replayed.First); d != nil {
				d.Tick, d.Recorded, d.Replayed = a.Moment.Tick(), grapheme.Cut(d.Recorded, maxText), grapheme.Cut(d.Replayed, maxText)
				return d, nil
			}
			err = a.Next()
		}
	}
	if errors.Is(err, io.EOF) {
		return nil, nil
	}
	return nil, err
}

type comparison struct {
	a, b  *World
	alike bool // they have the same slots
}

// worlds looks for causes before their effects: values and places, then events, then who saw them.
func (c comparison) worlds(livingOnly bool) *Difference {
	var ids []ecs.Entity
	for _, e := range slices.Concat(c.a.Entities, c.b.Entities) {
		if !livingOnly || !e.Destroyed {
			ids = append(ids, e.ID)
		}
	}
	slices.SortFunc(ids, byBits)
	ids = slices.Compact(ids)
	for _, id := range ids {
		if d := c.entities(c.a.Entity(id), c.b.Entity(id)); d != nil {
			d.Entity = id
			return d
		}
	}
	if d := c.events(); d != nil && !livingOnly {
		return d
	}
	for _, id := range ids {
		a, b := c.a.Entity(id), c.b.Entity(id)
		if !slices.Equal(a.Groups, b.Groups) || !reflect.DeepEqual(a.View, b.View) {
			return &Difference{Entity: id, Field: "visibility", Recorded: a.visibility(), Replayed: b.visibility()}
		}
	}
	return nil
}

func (e *Entity) existence() string {
	switch {
	case e == nil:
		return nothing
	case e.Destroyed:
		return "destroyed"
	}
	return "alive"
}

func (e *Entity) visibility() string {
	if e.View != nil {
		return fmt.Sprintf("in groups %v and seeing %v", e.Groups, e.View.Groups)
	}
	return fmt.Sprintf("in groups %v", e.Groups)
}

func (c comparison) entities(a, b *Entity) *Difference {
	place := func(field string, ofA, ofB any) *Difference {
		d := &Difference{Field: field, Recorded: nothing, Replayed: nothing}
		if a.Placed() {
			d.Recorded = new(Type).Text(ofA)
		}
		if b.Placed() {
			d.Replayed = new(Type).Text(ofB)
		}
		return d
	}
	switch {
	case a.existence() != b.existence():
		return &Difference{Field: "existence", Recorded: a.existence(), Replayed: b.existence()}
	case a.Placed() != b.Placed() || a.Position() != b.Position():
		return place("position", a.Position(), b.Position())
	case a.Rotation() != b.Rotation():
		return place("rotation", a.Rotation(), b.Rotation())
	case c.alike && slices.EqualFunc(a.Values, b.Values, func(x, y Value) bool { return x.Slot == y.Slot && bytes.Equal(x.Data, y.Data) }):
		return nil
	}
	for _, name := range append(c.a.slotNames(a), c.b.slotNames(b)...) {
		if d := differ(name, c.a.valueOf(a, name), c.b.valueOf(b, name)); d != nil {
			return d
		}
	}
	return nil
}

func (w *World) slotNames(e *Entity) (names []string) {
	for _, v := range e.Values {
		names = append(names, w.outline.Slots[v.Slot].Name)
	}
	return names
}

func (w *World) valueOf(e *Entity, name string) typed {
	slot := w.outline.SlotNamed(name)
	if data, has := e.Value(slot); has {
		return decodeTyped(w.outline.Slots[slot].Type, data)
	}
	return typed{}
}

func (c comparison) events() *Difference {
	describe := func(w *World, i int) (e Event, field string, args typed) {
		if i >= len(w.Events) {
			return e, "", args
		}
		kind := w.outline.Events[w.Events[i].Kind]
		return w.Events[i], "event " + kind.Name, decodeTyped(kind.Type, w.Events[i].Data)
	}
	for i := range max(len(c.a.Events), len(c.b.Events)) {
		a, nameA, argsA := describe(c.a, i)
		b, nameB, argsB := describe(c.b, i)
		if nameA == "" {
			return &Difference{Entity: b.Entity, Field: nameB, Recorded: nothing, Replayed: argsB.text()}
		}
		if nameA != nameB || a.Entity != b.Entity {
			return &Difference{Entity: a.Entity, Field: nameA, Recorded: argsA.text(), Replayed: nothing}
		}
		d := differ(nameA, argsA, argsB)
		if d == nil && !slices.Equal(a.To, b.To) {
			d = &Difference{Field: nameA, Recorded: fmt.Sprint("to players ", a.To), Replayed: fmt.Sprint("to players ", b.To)}
		}
		if d != nil {
			d.Entity = a.Entity
			return d
		}
	}
	return nil
}

// typed is a decoded value. The zero one is none.
type typed struct {
	*Type
	value any
}

func decodeTyped(t *Type, data []byte) typed {
	value, err := t.Decode(data)
	if err != nil {
		return typed{&Type{Kind: "bytes"}, data}
	}
	return typed{t, value}
}

func (v typed) text() string {
	if v.Type == nil {
		return nothing
	}
	return v.Text(v.value)
}

// parts returns a value's fields, elements or items, each with what it adds to a path.
func (v typed) parts() (names []string, parts map[string]typed) {
	parts = map[string]typed{}
	add := func(name string, part typed) { names, parts[name] = append(names, name), part }
	if data, ok := v.value.([]byte); ok {
		for i, b := range data {
			add(fmt.Sprintf("[%d]", i), typed{&Type{Kind: "byte"}, b})
		}
	}
	list, _ := v.value.([]any)
	for i, part := range list {
		switch v.Kind {
		case "struct":
			add("."+v.Fields[i].Name, typed{v.Fields[i].Type, part})
		case "map":
			entry := part.([]any)
			add("["+v.Elem.Fields[0].Type.Text(entry[0])+"]", typed{v.Elem.Fields[1].Type, entry[1]})
		default:
			add(fmt.Sprintf("[%d]", i), typed{v.Elem, part})
		}
	}
	return names, parts
}

// differ names the innermost part in which two values differ.
func differ(path string, a, b typed) *Difference {
	if a.text() == b.text() {
		return nil
	}
	if a.Type != nil && b.Type != nil && a.Kind == b.Kind {
		namesA, partsA := a.parts()
		namesB, partsB := b.parts()
		for _, name := range append(namesA, namesB...) {
			if d := differ(path+name, partsA[name], partsB[name]); d != nil {
				return d
			}
		}
		if len(namesA) > 0 { // only the order of the fields is another
			return nil
		}
	}
	return &Difference{Field: path, Recorded: a.text(), Replayed: b.text()}
}
