package describe

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/umpire/umpire/client"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/wire"
)

// IfAsked answers `umpire gen`, and then ends the process before it listens or joins a cluster.
func IfAsked(types map[string]*host.Type) error {
	file := os.Getenv(Variable)
	if file == "" {
		return nil
	}
	game := Game{SDK: map[string]string{}}
	for _, name := range slices.Sorted(maps.Keys(types)) {
		game.Types = append(game.Types, Of(types[name]))
	}
	// Embedded files can always be read, and plain data always encoded.
	_ = fs.WalkDir(client.Files, "dist", func(path string, entry fs.DirEntry, _ error) error {
		if !entry.IsDir() {
			contents, _ := client.Files.ReadFile(path)
			game.SDK[strings.TrimPrefix(path, "dist/")] = string(contents)
		}
		return nil
	})
	text, _ := json.Marshal(game)
	if err := os.WriteFile(file, text, 0o600); err != nil {
		return fmt.Errorf("umpire: %s: %w", Variable, err)
	}
	os.Exit(0)
	return nil
}

// Of describes a room type.
func Of(kind *host.Type) Type {
	t := Type{
		Name: kind.Name, Fingerprint: kind.Fingerprint, Version: kind.Version,
		Schema: kind.Schema, Constants: kind.Constants, Plugins: kind.Plugins, Meshes: kind.Meshes, Steps: kind.Steps, GoNames: map[string]GoName{},
	}
	ids := map[reflect.Type]int{}
	t.Walk(func(path string, node *wire.Type) {
		goType := node.GoType()
		if goType == nil || goType.PkgPath() == "" { // it is a map's entry, has no name, or is one of Go's own
			return
		}
		if ids[goType] == 0 {
			ids[goType] = len(ids) + 1
		}
		pkg, _, _ := strings.Cut(goType.String(), ".")
		t.GoNames[path] = GoName{ID: ids[goType], Package: pkg, Name: goType.Name()}
	})
	return t
}
