package review

import (
	"errors"
	"io"
	"net/url"
	"slices"
	"strings"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/inspector"
	"github.com/umpire/umpire/internal/outline"
	"github.com/umpire/umpire/internal/plan"
	"github.com/umpire/umpire/internal/track"
	"github.com/umpire/umpire/internal/wire"
)

const (
	maxMarkers, maxEvents, maxSeats = 5000, 50, 1000
	// leadUp is how many seconds before its tick a scene's trail and events begin.
	leadUp = 2
)

// A scene is the room at one sync.
type scene struct {
	Tick    uint64            `json:"tick"`
	Placed  int               `json:"placed"`
	Markers []host.Marker     `json:"markers"`
	Seats   map[string]string `json:"seats"` // names, by the player's entity
	Focus   []host.Value      `json:"focus"` // nil if that entity is not there
	Trail   []plan.Eye        `json:"trail"`
	Events  []event           `json:"events"` // newest first
}

type event struct {
	Tick   uint64 `json:"tick"`
	Name   string `json:"name"`
	Entity string `json:"entity"`
	Text   string `json:"text"`
}

// scene answers with the last sync that is not after "tick". It has what "viewer" was not sent and the events that they
// were, the values of "entity", and the path of "trail".
func (o *opened) scene(query url.Values) (any, error) {
	tick, _ := number(query, "tick")
	tick = min(max(tick, o.First), o.Last)
	viewer, followed := inspector.EntityNamed(query.Get("viewer")), inspector.EntityNamed(query.Get("trail"))
	c, err := o.Seek(track.At(tick - min(tick, uint64(leadUp*o.TickRate))))
	if err != nil {
		return nil, err
	}
	st := newStage(o.Outline, c.World, o.down())
	s := scene{Seats: map[string]string{}}
	for {
		if at, placed := st.pose(c.Entity(followed), 0); placed {
			s.Trail = append(s.Trail, st.down.Eye(at.Position, 0))
		}
		s.Events = st.appendEvents(s.Events, viewer)
		next, err := c.Peek()
		if errors.Is(err, io.EOF) || err == nil && next.Tick() > tick {
			break
		}
		if err := c.Next(); err != nil {
			return nil, err
		}
	}
	slices.Reverse(s.Events)
	s.Tick = c.Moment.Tick()
	eyes := c.Entity(viewer)
	for _, e := range c.Entities {
		if e.View != nil && len(s.Seats) < maxSeats {
			s.Seats[e.ID.String()] = o.index.names[e.ID.Bits()]
		}
		m, placed := st.marker(e)
		if !placed || e.Destroyed {
			continue
		}
		m.Unsent = !viewer.IsZero() && (eyes == nil || !eyes.Sees(e))
		s.Placed++
		// Past the bound there is still room for what players own, which is what an appeal is about.
		if len(s.Markers) < maxMarkers || m.Owner != "" && len(s.Markers) < 2*maxMarkers {
			s.Markers = append(s.Markers, m)
		}
	}
	if focus := c.Entity(inspector.EntityNamed(query.Get("entity"))); focus != nil {
		s.Focus = st.values(focus, eyes)
	}
	return s, nil
}

// A stage reads a world by the names in its own outline, which may be any build's.
type stage struct {
	*track.World
	outline              *track.Outline
	down                 plan.View
	owner, solid, parent int // slots, or -1
}

func newStage(o *track.Outline, w *track.World, down plan.View) *stage {
	return &stage{w, o, down, o.SlotNamed("$owner"), o.SlotNamed("$solid"), o.SlotNamed(wire.ParentSlot)}
}

// A value is a decoded one with its type. The zero value is one that is missing.
type value struct {
	kind *track.Type
	data any
}

func (st *stage) value(e *track.Entity, slot int) value {
	data, has := e.Value(slot)
	if !has {
		return value{}
	}
	return decode(st.outline.Slots[slot].Type, data)
}

func decode(kind *track.Type, data []byte) value {
	decoded, err := kind.Decode(data)
	if err != nil {
		return value{}
	}
	return value{kind, decoded}
}

// field returns the part of a value at a path of names, or the zero T if it has no such part.
func field[T any](v value, path ...string) (part T) {
	for _, name := range path {
		if v.kind == nil || v.kind.Kind != "struct" || v.kind.FieldNamed(name) < 0 {
			return part
		}
		i := v.kind.FieldNamed(name)
		v = value{v.kind.Fields[i].Type, v.data.([]any)[i]}
	}
	part, _ = v.data.(T)
	return part
}

// pose returns where an entity is in the world, as a collider with no shape.
func (st *stage) pose(e *track.Entity, depth int) (at collision.Collider, placed bool) {
	if e == nil || !e.Placed() || depth > wire.MaxAncestors {
		return at, false
	}
	at.Position, at.Rotation = e.Position(), quat.Number{Real: 1}
	if length := quat.Abs(e.Rotation()); length > 0 {
		at.Rotation = quat.Scale(1/length, e.Rotation())
	}
	if parent, has := st.pose(st.Entity(field[ecs.Entity](st.value(e, st.parent))), depth+1); has {
		at.Position = r3.Add(parent.Position, r3.Rotation(parent.Rotation).Rotate(at.Position))
		at.Rotation = quat.Mul(parent.Rotation, at.Rotation)
	}
	return at, true
}

func (st *stage) marker(e *track.Entity) (m host.Marker, placed bool) {
	c, placed := st.pose(e, 0)
	if solid := st.value(e, st.solid); solid.kind != nil {
		placed = true
		c = collision.Collider{
			Shape:    collision.Shape{Half: field[r3.Vec](solid, "shape", "half"), Radius: field[float64](solid, "shape", "radius")},
			Position: field[r3.Vec](solid, "position"), Rotation: field[quat.Number](solid, "rotation"),
			Blocks: collision.Layers(field[uint64](solid, "blocks")), OneWay: collision.OneWay(field[uint64](solid, "oneWay")),
		}
	}
	if !placed {
		return m, false
	}
	m = host.Marker{Entity: e.ID.String(), Shape: st.down.Shape(c)}
	if owner := field[ecs.Entity](st.value(e, st.owner), "player"); !owner.IsZero() {
		m.Owner = owner.String()
	}
	return m, true
}

// appendEvents keeps the last of those that the viewer got, or of all if there is none.
func (st *stage) appendEvents(events []event, viewer ecs.Entity) []event {
	for _, e := range st.Events {
		if viewer.IsZero() || e.Reached(viewer) && st.Entity(viewer) != nil { // another may have had the viewer's index
			kind := st.outline.Events[e.Kind]
			events = append(events, event{st.Moment.Tick(), outline.Clip(kind.Name), e.Entity.String(), decode(kind.Type, e.Data).text()})
		}
	}
	return events[max(len(events)-maxEvents, 0):]
}

// values says which of an entity's the viewer was not sent, unless that is nil.
func (st *stage) values(e, viewer *track.Entity) []host.Value {
	values := []host.Value{}
	if at, placed := st.pose(e, 0); placed {
		p := at.Position
		values = append(values, host.Value{Name: "$position", Text: strings.Join([]string{coordinate(p.X), coordinate(p.Y), coordinate(p.Z)}, ", ")})
	}
	for _, held := range e.Values {
		slot := st.outline.Slots[held.Slot]
		shown := decode(slot.Type, held.Data).outline(outline.Clip(slot.Name))
		if viewer != nil && (!viewer.Sees(e) || !viewer.Reads(e, slot)) {
			shown.Name += " (not sent)"
		}
		values = append(values, shown)
	}
	return values
}

// outline gives a struct's fields a line each, and cuts long texts.
func (v value) outline(name string) host.Value {
	if v.kind == nil || v.kind.Kind != "struct" {
		return host.Value{Name: name, Text: v.text()}
	}
	out := host.Value{Name: name}
	for i, f := range v.kind.Fields[:min(len(v.kind.Fields), maxRows)] {
		out.Parts = append(out.Parts, host.Value{Name: outline.Clip(f.Name), Text: value{f.Type, v.data.([]any)[i]}.text()})
	}
	return out
}

func (v value) text() string {
	if v.kind == nil {
		return "(damaged)"
	}
	return outline.Clip(v.kind.Text(shortened(v.data)))
}

// shortened rounds the vectors in a decoded value, in place.
func shortened(data any) any {
	switch v := data.(type) {
	case r3.Vec:
		return r3.Vec{X: rounded(v.X), Y: rounded(v.Y), Z: rounded(v.Z)}
	case []any:
		for i, part := range v {
			v[i] = shortened(part)
		}
	}
	return data
}
