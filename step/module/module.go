// Package module is for the code that `umpire gen` writes. A game has no need to import it.
//
// gen compiles a main package that calls [Serve] to WebAssembly, and leaves a call of [Source] in each of the
// game's packages that the steps link.
package module

import (
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/internal/stephost"
	"github.com/umpire/umpire/step"
)

// A Function is a step that a module holds.
type Function struct{ inner stephost.Function }

// Step is the step of an input or of a controller.
func Step[I, S any](run func(*collision.Level, *S, I, float64)) Function {
	return Function{stephost.Step(run)}
}

// Set is the step of a set.
func Set[I, S any](run func(*step.Tick[I, S])) Function { return Function{stephost.Set(run)} }

// Levels lets the steps see a room's level.
func Levels() Function { return Function{stephost.Levels()} }

// Meshes answers the page's queries of a level that has meshes, and runs its controller there.
func Meshes() Function { return Function{stephost.Meshes()} }

// Serve makes the program answer the SDK, which names the functions by their order. The hash names the module.
func Serve(hash string, functions ...Function) {
	host := stephost.New(hash)
	for _, f := range functions {
		host.Functions = append(host.Functions, f.inner)
	}
	stephost.Export(host)
}
