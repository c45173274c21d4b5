package survey

import (
	"fmt"
	"reflect"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/core"
	"github.com/umpire/umpire/internal/props"
	"github.com/umpire/umpire/internal/replica"
	"github.com/umpire/umpire/internal/wire"
)

// scan describes the world to the encoder at a sync frame. An entity is
// replicated if it has a transform, an owner, a team or anything in the schema.
type scan struct {
	*core.Room
	passes     []func()
	properties map[string]int // slots by key
	parenting  bool

	// The built-in slots' values pass through here, since the encoder reads by address.
	owner wire.OwnerSlot
	team  uint16
}

func newScan(room *core.Room) *scan {
	s := &scan{Room: room, properties: map[string]int{}, parenting: room.Schema().SlotNamed(wire.ParentSlot) >= 0}
	s.passes = []func(){
		pass(room, s.precisions), pass(room, s.transforms), pass(room, s.owners), pass(room, s.teams), pass(room, s.values),
	}
	if s.parenting {
		s.passes = append(s.passes, s.children())
	}
	if !room.Seat.Extrapolates {
		s.passes = append(s.passes, pass(room, refuseExtrapolation))
	}
	for slot, binding := range room.Slots {
		if binding.Scan != nil {
			s.passes = append(s.passes, binding.Scan(room, slot))
		} else if binding.Type != nil {
			s.properties[room.Schema().Slots[slot].Name] = slot
		}
	}
	s.passes = append(s.passes, pass(room, regroup[components.Groups](s)), pass(room, regroup[core.Inert](s)))
	return s
}

func pass[T any](room *core.Room, describe func([]ecs.Entity, []T)) func() {
	query := ecs.NewQuery[T](room.World)
	return func() { query.Columns(describe) }
}

func (s *scan) run() {
	if !s.World.Alive(s.Entity) {
		panic("umpire: the room's own entity was despawned: use Room.Close to end a room")
	}
	s.Encoder.Record(s.Entity).SetGroups(s.GroupsOf(s.Entity))
	for _, p := range s.Players {
		stamp := replica.Stamp{bit(p.Status.Connected) | bit(p.Status.Spectator)<<1 | bit(p.Status.Bot)<<2}
		s.Encoder.SetStamped(s.Encoder.Record(p.Entity), wire.SlotPlayer, stamp, reflect.ValueOf(&p.Status).Elem())
	}
	s.PlaceChildren()
	s.RefreshLevel()
	s.TakeChangedSolids(s.solid)
	for _, run := range s.passes {
		run()
	}
}

// solid describes one that has changed. Until it changes again, its collider is not encoded.
func (s *scan) solid(solid *core.Solid) {
	if solid.Gone {
		s.Encoder.ClearSolid(solid.Entity)
	} else {
		s.Encoder.SetSolid(s.Encoder.Record(solid.Entity), reflect.ValueOf(&solid.Collider).Elem())
	}
}

func set[T any](s *scan, r *replica.Record, slot int, value *T) bool {
	return s.Encoder.Set(r, slot, reflect.ValueOf(value).Elem())
}

func bit(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}

func (s *scan) precisions(entities []ecs.Entity, precisions []components.Precision) {
	for i, e := range entities {
		if s.Transform(e) == nil {
			continue
		}
		p := s.PrecisionOf(precisions[i])
		if err := replica.CheckPrecision(p); err != nil {
			panic(fmt.Sprintf("umpire: the Precision of %v: %v", e, err))
		}
		s.Encoder.Record(e).SetPrecision(p)
	}
}

func refuseExtrapolation(entities []ecs.Entity, settings []components.Extrapolate) {
	for i, e := range entities {
		if settings[i].Limit != 0 {
			panic(fmt.Sprintf("umpire: %v has a components.Extrapolate, which its room type does not allow: set Type.Extrapolate to game.PerEntity", e))
		}
	}
}

func (s *scan) transforms(entities []ecs.Entity, transforms []components.Transform) {
	for i, e := range entities {
		if s.Encoder.Resting(e) {
			continue
		}
		t, r := &transforms[i], s.Encoder.Record(e)
		if count := s.Teleports.Get(e); count != nil {
			r.Teleported = set(s, r, wire.SlotTeleports, count)
		}
		if s.Scaled(t) {
			set(s, r, wire.SlotScale, &t.Scale)
		}
		if s.parenting && s.Child(e) != nil { // the pass over children places it
			continue
		}
		if s.Early.Count > 0 && s.Early.Shifted(e) || s.parenting && !r.Parent().IsZero() {
			r.Teleported = true
		}
		s.Encoder.Place(r, t.Position, t.Rotation) // the codec takes a zero rotation for none
	}
}

func (s *scan) owners(entities []ecs.Entity, owners []components.Owner) {
	for i, e := range entities {
		p := s.Player(owners[i].Player)
		if p == nil {
			continue
		}
		r := s.Encoder.Record(e)
		s.owner = s.OwnerSlot(e, p.Entity, p.Allowed(owners[i].May))
		s.Encoder.SetStamped(r, wire.SlotOwner, replica.Stamp{s.owner.Player.Bits(), uint64(s.owner.May)}, reflect.ValueOf(&s.owner).Elem())
		r.SetOwner(s.owner.Player)
		s.setTeam(r, s.Team(e))
	}
}

func (s *scan) teams(entities []ecs.Entity, teams []components.Team) {
	for i, e := range entities {
		s.setTeam(s.Encoder.Record(e), teams[i])
	}
}

func (s *scan) setTeam(r *replica.Record, team components.Team) {
	if s.team = uint16(team); team != 0 {
		set(s, r, wire.SlotTeam, &s.team)
		r.SetTeam(s.team)
	}
}

func (s *scan) values(entities []ecs.Entity, properties []components.Properties) {
	for i, e := range entities {
		for key, pointer := range (*props.Table)(&properties[i]).All() {
			slot, declared := s.properties[key]
			if !declared {
				continue
			}
			value := reflect.ValueOf(pointer)
			if want := s.Slots[slot].Type; value.Kind() != reflect.Pointer || value.Type().Elem() != want {
				panic(fmt.Sprintf("umpire: property %q of %v holds a %T, but the schema declares %v: give each Prop its own name", key, e, pointer, want))
			}
			s.Encoder.Set(s.Encoder.Record(e), slot, value.Elem())
		}
	}
}

// regroup returns the pass over a component that may take an entity out of the default group.
func regroup[T any](s *scan) func([]ecs.Entity, []T) {
	return func(entities []ecs.Entity, _ []T) {
		for _, e := range entities {
			if r := s.Encoder.Described(e); r != nil {
				r.SetGroups(s.GroupsOf(e))
			}
		}
	}
}

// World returns the function that describes every replicated entity to the room's encoder.
func World(room *core.Room) func() { return newScan(room).run }
