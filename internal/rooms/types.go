package rooms

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/directory"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/wire"
)

// Types holds a server's room types by name. It never changes.
type Types map[string]*host.Type

// Compile checks a server's types. Its error names the wrong setting.
func Compile(types []game.Type) (Types, error) {
	if len(types) == 0 {
		return nil, errors.New("umpire: a server needs at least one game.Type")
	}
	compiled := Types{}
	for _, t := range types {
		checked, err := game.Internals(host.Door{}).Compile(t)
		switch {
		case err != nil:
			return nil, err
		case compiled[checked.Name] != nil:
			return nil, fmt.Errorf("umpire: two room types have the Name %q", checked.Name)
		}
		compiled[checked.Name] = checked
	}
	return compiled, compiled.checkSaves()
}

// checkSaves makes sure that types which share a save's row agree on what it holds.
func (t Types) checkSaves() error {
	type row struct {
		kind host.SaveKind
		name string
	}
	seen := map[row]host.Save{}
	for _, name := range t.Names() {
		for _, save := range t[name].Saves {
			other, shared := seen[row{save.Kind, save.Name}]
			if shared && save.Kind != host.RoomSave && (other.Type != save.Type || other.Version != save.Version) {
				return fmt.Errorf("umpire: two different saves have the name %q: declare it once, and list that in each type", save.Name)
			}
			seen[row{save.Kind, save.Name}] = save
		}
	}
	return nil
}

// Names returns the types' names, in order.
func (t Types) Names() []string { return slices.Sorted(maps.Keys(t)) }

// Builds returns each type's build, by name.
func (t Types) Builds() map[string]string {
	builds := map[string]string{}
	for name, kind := range t {
		builds[name] = kind.Build()
	}
	return builds
}

// Named finds a room type, which a server that has only one lets clients leave out.
func (t Types) Named(name string) (*host.Type, error) {
	if kind := t[name]; kind != nil {
		return kind, nil
	}
	names := t.Names()
	switch {
	case name != "":
		return nil, host.Errorf(wire.CloseNotFound, "there is no room type %.64q; this server has %s", name, strings.Join(names, ", "))
	case len(names) > 1:
		return nil, host.Errorf(wire.CloseNotFound, "name a room type; this server has %s", strings.Join(names, ", "))
	}
	return t[names[0]], nil
}

// Plan completes a room's description with what its type decides.
func Plan(kind *host.Type, room directory.Room) directory.Room {
	room.Type, room.Build = kind.Name, kind.Build()
	room.MaxPlayers, room.MaxSpectators = kind.MaxPlayers, kind.MaxSpectators
	return room
}
