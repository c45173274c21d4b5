package game

import (
	"reflect"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/core"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/outline"
	"github.com/umpire/umpire/internal/plan"
	"github.com/umpire/umpire/internal/props"
)

// An inspection holds up the room's next tick, so its size is bounded.
const maxMarkers, maxUnplaced = 5000, 100

func (c controls) Inspect(focus, viewer ecs.Entity) host.Inspection {
	w := c.World()
	in := host.Inspection{Tick: c.Tick(), Room: c.entity.String(), Entities: w.Len(), Systems: c.systems.Names()}
	in.Players, in.Down = c.Roster(), c.mapView()
	if c.level != nil {
		in.Level = c.level.Hash()
	}
	watcher := c.core.Player(viewer)
	c.inspectRegions(&in, watcher)
	ecs.NewQuery[components.Transform](w).Each(func(e ecs.Entity, t *components.Transform) {
		if in.Placed++; in.Placed <= maxMarkers {
			in.Markers = append(in.Markers, c.marker(e, t.Filled(), watcher))
		}
	})
	ecs.NewQuery[components.Properties](w, ecs.Without[components.Transform]()).Each(func(e ecs.Entity, _ *components.Properties) {
		if len(in.Unplaced) < maxUnplaced && e != c.entity && c.core.Player(e) == nil {
			in.Unplaced = append(in.Unplaced, e.String())
		}
	})

	tally := c.core.Encoder.StartTally()
	in.Bytes = map[string]uint64{"$transform": tally.Transforms}
	for i, slot := range c.contract.Slots {
		in.Bytes[slot.Name] = tally.Slots[i]
	}
	if w.Alive(focus) {
		in.Focus = outlineComponents(w.Components(focus))
	}
	return in
}

func (c controls) StopInspecting() { c.core.Encoder.StopTally() }

func (c controls) Roster() []host.Player {
	roster := make([]host.Player, len(c.players))
	for i, p := range c.players {
		roster[i] = p.inspect()
	}
	return roster
}

func (p *Player) inspect() host.Player {
	return host.Player{
		Key: p.core.Key, Entity: p.Entity().String(), User: p.User, Name: p.name(), Team: int(p.Team()),
		Connected: p.Connected(), Stalled: p.Stalled(), Spectator: p.Spectator, Bot: p.Bot, Suspicion: p.Suspicion(),
		RoundTripMs: float64(p.RoundTrip()) / float64(time.Millisecond),
		BacklogMs:   float64(p.core.Seat.Timeline.Backlog()) / float64(time.Millisecond),
	}
}

// name returns the player's string property "name" for an operator to read, or "".
func (p *Player) name() string {
	if properties := p.room.properties.Get(p.Entity()); properties != nil {
		if name, ok := (*props.Table)(properties).Lookup("name").(*string); ok {
			return outline.Clip(*name)
		}
	}
	return ""
}

func (c controls) mapView() plan.View {
	switch flat := c.Flat(); {
	case !flat.On():
		return plan.FromAbove
	case flat.YDown:
		return plan.YDown
	}
	return plan.YUp
}

// inspectRegions adds the volumes, and unless viewer is nil what that player sees from.
func (c controls) inspectRegions(in *host.Inspection, viewer *core.Player) {
	if c.sensor != nil {
		for region := range c.sensor.Regions() {
			if len(in.Volumes) < maxMarkers {
				in.Volumes = append(in.Volumes, in.Down.Volume(region))
			}
		}
	}
	if viewer != nil {
		c.core.Fog.Eyes(viewer, func(at r3.Vec, distance float64) {
			if len(in.Eyes) < maxMarkers {
				in.Eyes = append(in.Eyes, in.Down.Eye(at, distance))
			}
		})
	}
}

func (c controls) marker(e ecs.Entity, t components.Transform, viewer *core.Player) host.Marker {
	collider := collision.Collider{Position: t.Position, Rotation: t.Rotation}
	if solid := ecs.Get[components.Solid](c.World(), e); solid != nil {
		collider.Shape, collider.OneWay, collider.Blocks = solid.Shape, solid.OneWay, solid.Blocks
	}
	m := host.Marker{Entity: e.String(), Shape: c.mapView().Shape(collider), Hidden: c.core.Hides(e)}
	m.Unsent = viewer != nil && !c.core.Encoder.Sees(viewer.Viewer, e)
	if owner, _ := c.core.Owner(e); owner != nil {
		m.Owner = owner.Entity.String()
	}
	return m
}

func outlineComponents(pointers []any) []host.Value {
	values := []host.Value{}
	for _, pointer := range pointers {
		component := reflect.ValueOf(pointer).Elem()
		properties, ok := pointer.(*components.Properties)
		if !ok {
			values = append(values, outline.Of(component.Type().String(), component))
			continue
		}
		all := host.Value{Name: component.Type().String()}
		for key, value := range (*props.Table)(properties).All() {
			all.Parts = append(all.Parts, outline.Of(key, reflect.Indirect(reflect.ValueOf(value))))
		}
		if all.Parts == nil {
			all.Text = "empty"
		}
		values = append(values, all)
	}
	return values
}
