// Package describe is how a game's binary tells `umpire gen` what a client needs to know.
package describe

import (
	"fmt"
	"strings"

	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/wire"
)

// Variable names the environment variable that has a server write its [Game] to a file, as JSON, and exit.
const Variable = "UMPIRE_DESCRIBE"

// A Game is a server's room types, with the SDK of the framework's version that it was built with.
type Game struct {
	Types []Type            `json:"types"`
	SDK   map[string]string `json:"sdk"` // contents by path
}

// A Type is a room type's contract.
type Type struct {
	Name        string         `json:"name"`
	Fingerprint string         `json:"fingerprint"`
	Version     string         `json:"version,omitempty"`
	Schema      *wire.Schema   `json:"schema"`
	Constants   wire.Constants `json:"constants"`
	Plugins     []string       `json:"plugins,omitempty"` // the SDK's entry points that a page needs
	Meshes      bool           `json:"meshes,omitempty"`  // its levels may have some
	Steps       []host.Step    `json:"steps,omitempty"`
	// GoNames has the named types, by the paths that Walk gives. They are kept
	// apart from the Schema, so that renaming one changes nothing on the wire.
	GoNames map[string]GoName `json:"goNames"`
}

// A GoName is what Go calls a type.
type GoName struct {
	ID      int    `json:"id"` // tells apart types whose package and name are alike
	Package string `json:"package"`
	Name    string `json:"name"` // with any type arguments
}

// Walk visits the type of each of the game's own values, and then the types within it.
func (t *Type) Walk(visit func(path string, node *wire.Type)) {
	var walk func(path string, node *wire.Type)
	walk = func(path string, node *wire.Type) {
		if node == nil {
			return
		}
		visit(path, node)
		walk(path+"/elem", node.Elem)
		for i, f := range node.Fields {
			walk(fmt.Sprint(path, "/", i), f.Type)
		}
	}
	messages := func(section string, list []wire.Message) {
		for _, m := range list {
			walk(section+m.Name+"/args", m.Args)
			walk(section+m.Name+"/reply", m.Reply)
		}
	}
	for _, slot := range t.Schema.Slots {
		if !strings.HasPrefix(slot.Name, "$") {
			walk("slots/"+slot.Name, slot.Type)
		}
	}
	messages("rpcs/", t.Schema.RPCs)
	messages("events/", t.Schema.Events)
	messages("inputs/", t.Schema.Inputs)
	for _, s := range t.Steps {
		walk("steps/"+s.Name+"/input", s.Input)
		walk("steps/"+s.Name+"/state", s.State)
	}
	for _, c := range t.Constants.Values {
		walk("constants/"+c.Name, c.Type)
	}
	for i, e := range t.Constants.Enums {
		walk(fmt.Sprint("enums/", i), e.Type)
	}
}
