package game

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/core"
	"github.com/umpire/umpire/internal/props"
	"github.com/umpire/umpire/internal/snapshot"
)

// builtInCarriers are the framework's own components. A snapshot has them by these names, which must never change.
func builtInCarriers() []*carrier {
	return []*carrier{
		componentCarrier[components.Transform]("$transform"),
		componentCarrier[components.Precision]("$precision"),
		componentCarrier[components.Owner]("$owner"),
		componentCarrier[components.CorrectionState]("$correction"),
		componentCarrier[components.Team]("$team"),
		componentCarrier[components.Groups]("$groups"),
		componentCarrier[components.NoFollow]("$noFollow"),
		componentCarrier[components.Solid]("$solid"),
		componentCarrier[components.Hitbox]("$hitbox"),
		componentCarrier[components.SpeedLimit]("$speedLimit"),
		componentCarrier[components.Extrapolate]("$extrapolate"),
		componentCarrier[components.Hidden]("$hidden"),
		componentCarrier[components.Eye]("$eye"),
		componentCarrier[core.Inert]("$inert"),
	}
}

// Carried is the result of [Carry] or [CarryProp].
type Carried struct{ carrier *carrier }

// Carry has snapshots hold the components of type T, under a name. For one that the Schema
// lists it is needed only to give upgrades, and takes the name that it has there.
func Carry[T any](name string, upgrades ...SaveOption) Carried {
	if !validName(name) {
		panic(fmt.Sprintf("umpire: the name %q must be %s", name, nameRule))
	}
	c := componentCarrier[T](name)
	c.upgrades = upgrades
	return Carried{c}
}

// CarryProp is [Carry] for a property.
func CarryProp[T any](p *Prop[T], upgrades ...SaveOption) Carried {
	return Carried{propCarrier(&p.declaration, upgrades)}
}

// A carrier is a component or a property that snapshots hold. Its values are pointers.
type carrier struct {
	versions
	name string

	// These are nil for a property.
	rows func(w *ecs.World, dst snapshot.Rows) snapshot.Rows
	set  func(*ecs.World, ecs.Entity, any)
	// protect returns a function that puts back what an entity has now, if anything.
	protect func(*ecs.World, ecs.Entity) func()
}

func (c *carrier) isProp() bool { return c.rows == nil }

func (c *carrier) String() string {
	if c.isProp() {
		return fmt.Sprintf("the property %q", c.name)
	}
	return fmt.Sprintf("the component %q", c.name)
}

func propCarrier(d *declaration, upgrades []SaveOption) *carrier {
	return &carrier{versions: versions{d.binding.Type, upgrades}, name: d.message.Name}
}

func componentCarrier[T any](name string) *carrier {
	return &carrier{
		versions: versions{newest: reflect.TypeFor[T]()}, name: name,
		rows: func(w *ecs.World, rows snapshot.Rows) snapshot.Rows {
			values := ecs.NewMap[T](w)
			w.Each(func(e ecs.Entity) {
				if value := values.Get(e); value != nil {
					rows = append(rows, snapshot.Row{Entity: e, Value: snapshot.Of(value)})
				}
			})
			return rows
		},
		set: func(w *ecs.World, e ecs.Entity, value any) { ecs.Set(w, e, *value.(*T)) },
		protect: func(w *ecs.World, e ecs.Entity) func() {
			held := ecs.Get[T](w, e)
			if held == nil {
				return nil
			}
			was := *held
			return func() {
				value := was
				if now := ecs.Get[T](w, e); now != nil {
					value = *now
					snapshot.Assign(&value, &was)
				}
				ecs.Set(w, e, value)
			}
		},
	}
}

// A column is every value of one component, property or input.
type column struct {
	Upgrades int // that its type had
	Rows     snapshot.Rows
}

func (r *Room) saveWorld(s *roomState) {
	w, hooks := r.World(), r.snapshots
	s.Layout, s.Components, s.Props = w.Layout(), map[string]column{}, map[string]column{}
	counts := map[reflect.Type]int{}
	w.Columns(func(entities []ecs.Entity, values any) { counts[reflect.TypeOf(values).Elem().Elem()] += len(entities) })
	for _, c := range hooks.components {
		if n := counts[c.newest]; n > 0 {
			s.Components[c.name] = column{len(c.upgrades), c.rows(w, make(snapshot.Rows, 0, n))}
		}
	}
	w.Each(func(e ecs.Entity) {
		properties := r.properties.Get(e)
		if properties == nil {
			s.Bare = append(s.Bare, e)
			return
		}
		for key, pointer := range (*props.Table)(properties).All() {
			if c := hooks.props[key]; c != nil {
				s.Props[key] = column{len(c.upgrades), append(s.Props[key].Rows, snapshot.Row{Entity: e, Value: snapshot.Of(pointer)})}
			}
		}
	})
}

// loadValues drops the components and properties that this build does not carry.
func (r *Room) loadValues(s *restoration) error {
	w, hooks := r.World(), r.snapshots
	gone := map[ecs.Entity]bool{}
	for i := range s.Seats {
		gone[s.Seats[i].Entity] = s.gone(&s.Seats[i])
	}
	players := func(e ecs.Entity) any { // those who have gone are in the room until the game has heard of it
		if gone[e] {
			return (*Player)(nil)
		}
		return r.Player(e)
	}
	w.Each(func(e ecs.Entity) { r.properties.Set(e, components.Properties{}) })
	for _, e := range s.Bare {
		r.properties.Remove(e)
	}
	for _, c := range hooks.components {
		if err := r.loadColumn(c, s.Components[c.name], players, func(e ecs.Entity, value any) { c.set(w, e, value) }); err != nil {
			return err
		}
	}
	for _, key := range slices.Sorted(maps.Keys(hooks.props)) {
		err := r.loadColumn(hooks.props[key], s.Props[key], players, func(e ecs.Entity, value any) {
			if properties := r.properties.Get(e); properties != nil {
				(*props.Table)(properties).Store(key, value)
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *Room) loadColumn(c *carrier, stored column, players snapshot.Players, set func(ecs.Entity, any)) error {
	for _, row := range stored.Rows {
		if !r.World().Alive(row.Entity) {
			return fmt.Errorf("it has %s of %v, which is not among its entities", c, row.Entity)
		}
		value, err := c.decode(versioned{stored.Upgrades, row.Value}, players)
		if err != nil {
			return fmt.Errorf("%s of %v: %w", c, row.Entity, err)
		}
		set(row.Entity, value)
	}
	return nil
}

func (r *Room) findPlayer(e ecs.Entity) any { return r.Player(e) }

// protect returns a function that gives an entity back the carried values that it has now. Fields that snapshots leave out stay as they then are.
func (r *Room) protect(e ecs.Entity) (putBack func()) {
	var undo []func()
	for _, c := range r.snapshots.components {
		if f := c.protect(r.World(), e); f != nil {
			undo = append(undo, f)
		}
	}
	if properties := r.properties.Get(e); properties != nil {
		for key, pointer := range (*props.Table)(properties).All() {
			if r.snapshots.props[key] == nil {
				continue
			}
			was := reflect.New(reflect.TypeOf(pointer).Elem())
			was.Elem().Set(reflect.ValueOf(pointer).Elem())
			undo = append(undo, func() {
				table := (*props.Table)(r.properties.Get(e))
				now := cmp.Or(table.Lookup(key), pointer)
				snapshot.Assign(now, was.Interface())
				table.Store(key, now)
			})
		}
	}
	return func() {
		for i := 0; i < len(undo) && r.World().Alive(e); i++ {
			undo[i]()
		}
	}
}
