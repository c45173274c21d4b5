package game

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/savedata"
)

// AnySave is a [Save], a [RoomSave] or a [GameSave], for Type.Saves.
type AnySave interface{ saved() *saveType }

func (s *Save[T]) saved() *saveType     { return &s.kind }
func (s *RoomSave[T]) saved() *saveType { return &s.kind }
func (s *GameSave[T]) saved() *saveType { return &s.kind }

// A Save is a value that is kept for each account, across rooms, visits and restarts.
// T is stored as JSON, and one that grows past 256 KiB ends its seat. docs/saves.md has the guide.
type Save[T any] struct{ kind saveType }

// NewSave declares a save of each account. A Type that uses it must list it in Saves.
func NewSave[T any](name string, options ...SaveOption) *Save[T] {
	return &Save[T]{declareSave[T](host.AccountSave, name, options)}
}

// Of returns a player's save, which was loaded before OnJoin. Change it in place, or keep the
// pointer. All that one tick changes in a room's saves is stored together, within 5 s.
//
// A leaver's save stays for the callbacks that are on their way, and then another room may hold it. It can
// still be read, but a change fails the room, since half of a trade would be lost: see [Player.Left].
// A room's own bots get the initial value, which is never stored.
func (s *Save[T]) Of(p *Player) *T {
	return p.room.saves.lend(&p.saves[p.room.saves.indexOf(&s.kind)]).(*T)
}

// Initial returns a new copy of the value that the save has until it is first stored.
func (s *Save[T]) Initial() T { return initialOf[T](&s.kind) }

// A RoomSave is a value that is kept for each name of a room, such as a guild's hall.
type RoomSave[T any] struct{ kind saveType }

// NewRoomSave declares a save of each named room. A Type that uses it must list it in Saves.
func NewRoomSave[T any](name string, options ...SaveOption) *RoomSave[T] {
	return &RoomSave[T]{declareSave[T](host.RoomSave, name, options)}
}

// Of returns the room's save, which was loaded before Setup. It is changed and stored like
// a [Save], together with its players'. A room with no name gets the initial value, which is never stored.
func (s *RoomSave[T]) Of(r *Room) *T {
	return r.saves.lend(&r.saves.own[r.saves.indexOf(&s.kind)]).(*T)
}

// Initial returns a new copy of the value that the save has until it is first stored.
func (s *RoomSave[T]) Initial() T { return initialOf[T](&s.kind) }

func initialOf[T any](s *saveType) T { return *s.mustDecode(s.initial).(*T) }

// A SaveOption is the result of [Initial] or [Upgrade].
type SaveOption struct {
	from, to reflect.Type // an Initial has no from
	convert  func(data []byte) ([]byte, error)
	upgrade  func(old any) any // from a pointer to a pointer, for snapshots
}

// Initial gives the value that a save has until it is first stored. The default is T's zero value,
// or what its method Initial() T returns.
// It does not apply to a field that is added later, which is zero in the saves from before.
func Initial[T any](value T) SaveOption {
	data, err := savedata.Encode(&value)
	return SaveOption{to: reflect.TypeFor[T](), convert: func([]byte) ([]byte, error) { return data, err }}
}

// Upgrade raises a save's version by one, from 1, and says how an older value becomes the newer.
// List the upgrades oldest first, and never remove one. Adding a field needs none.
// The function runs as a save is loaded, on another goroutine than the room's. What a [Snapshot] holds takes upgrades too.
func Upgrade[Old, New any](upgrade func(Old) New) SaveOption {
	pointers := func(old any) any { return new(upgrade(*old.(*Old))) }
	return SaveOption{from: reflect.TypeFor[Old](), to: reflect.TypeFor[New](), upgrade: pointers, convert: func(data []byte) ([]byte, error) {
		old, err := savedata.Decode[Old](data)
		if err != nil {
			return nil, err
		}
		upgraded := upgrade(*old)
		return savedata.Encode(&upgraded)
	}}
}

// A saveType is a declared save, without its Go type. Each of its values is a *T.
type saveType struct {
	host.Save
	problem error // what is wrong with the declaration
	initial []byte
	decode  func([]byte) (any, error)
	layout  *savedata.Layout
}

func declareSave[T any](kind host.SaveKind, name string, options []SaveOption) saveType {
	t := reflect.TypeFor[T]()
	initial := SaveOption{to: t, convert: func([]byte) ([]byte, error) { return savedata.Encode(defaultOf[T]()) }}
	var upgrades []SaveOption
	for _, option := range options {
		if option.from == nil {
			initial = option
		} else {
			upgrades = append(upgrades, option)
		}
	}
	s := saveType{
		Save:    host.Save{Kind: kind, Name: name, Version: 1 + len(upgrades), Type: t, Load: loader[T](initial, upgrades)},
		decode:  func(data []byte) (any, error) { return savedata.Decode[T](data) },
		problem: checkSave(name, t, initial, upgrades),
	}
	if s.problem == nil {
		s.layout = savedata.LayoutOf(t)
		s.initial, s.problem = s.Load(0, nil)
	}
	return s
}

func defaultOf[T any]() *T {
	value := new(T)
	if own, ok := any(value).(interface{ Initial() T }); ok {
		*value = own.Initial()
	}
	return value
}

// loader returns a host.Save's Load.
func loader[T any](initial SaveOption, upgrades []SaveOption) func(int, []byte) ([]byte, error) {
	return func(version int, data []byte) (_ []byte, err error) {
		defer errorFromPanic(&err)
		steps := []SaveOption{initial}
		if data != nil {
			if version < 1 || version > 1+len(upgrades) {
				return nil, fmt.Errorf("it has version %d, and this build knows 1 to %d", version, 1+len(upgrades))
			}
			steps = upgrades[version-1:]
		}
		for _, step := range steps {
			data, err = step.convert(data)
			if err != nil {
				return nil, err
			}
		}
		value, err := savedata.Decode[T](data)
		if err != nil {
			return nil, err
		}
		return savedata.Encode(value)
	}
}

// errorFromPanic, when deferred, guards the game's code where it runs outside any room.
func errorFromPanic(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("the game's code panicked: %v", cause)
	}
}

func checkSave(name string, t reflect.Type, initial SaveOption, upgrades []SaveOption) error {
	problems := []error{savedata.Check(t)}
	if !validName(name) {
		problems = append(problems, fmt.Errorf("its name must be %s", nameRule))
	}
	if initial.to != t {
		problems = append(problems, fmt.Errorf("its Initial is a %v, and must be a %v", initial.to, t))
	}
	next := t
	for i, upgrade := range slices.Backward(upgrades) {
		if upgrade.to != next {
			problems = append(problems, fmt.Errorf("its upgrade from version %d returns a %v, and must return a %v", i+1, upgrade.to, next))
		}
		next = upgrade.from
		problems = append(problems, savedata.Check(next))
	}
	return errors.Join(problems...)
}

// compileSaves checks a type's list of saves.
func compileSaves(listed []AnySave) (saves []host.Save, err error) {
	for i, entry := range listed {
		if entry == nil || reflect.ValueOf(entry).IsNil() {
			return nil, fmt.Errorf("its Saves[%d] is nil", i)
		}
		s := entry.saved()
		if s.problem != nil {
			err = errors.Join(err, fmt.Errorf("the save %q: %w", s.Name, s.problem))
		}
		if slices.ContainsFunc(saves, func(other host.Save) bool { return other.Kind == s.Kind && other.Name == s.Name }) {
			err = errors.Join(err, fmt.Errorf("the save %q is listed twice", s.Name))
		}
		saves = append(saves, s.Save)
	}
	return saves, err
}
