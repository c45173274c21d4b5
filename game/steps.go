package game

import (
	"fmt"
	"slices"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/stepcode"
	"github.com/umpire/umpire/internal/wire"
	_ "github.com/umpire/umpire/step/module" // so that `go mod vendor` keeps what `umpire gen` compiles the steps with
)

// ForPage has `umpire gen` compile the input's step for the page, which then needs none in TypeScript. It returns the input.
//
// The step must be an exported function of a package that does not import this one.
func (in *Input[I, S]) ForPage() *Input[I, S] {
	in.compileForPage(in.step, false)
	return in
}

// NewStep returns an entry of a [Schema] that has `umpire gen` compile a function for the page, such as the
// controller of an entity that its owner moves. The page calls it by this name, and nothing of it is sent.
//
// S is a struct. The step must be an exported function of a package that does not import this one.
func NewStep[I, S any](name string, step func(level *collision.Level, state *S, input I, dt float64)) Entry {
	d := declare[I](unsent, name)
	d.message.Reply = wire.MustTypeFor[S]("the state of " + name)
	if d.message.Reply.Kind != wire.Struct {
		panic(fmt.Sprintf("umpire: the state of %s must be a struct of the game's own", name))
	}
	d.compileForPage(step, false)
	return &d
}

func (d *declaration) compileForPage(step any, set bool) {
	d.page = &host.Step{Name: d.message.Name, Func: stepcode.FuncOf(step), Set: set, Input: d.message.Args, State: d.message.Reply}
}

// addStep lists a declaration's step, if the page is to have it.
func (c *contract) addStep(d *declaration) error {
	if d.page == nil {
		return nil
	}
	if slices.ContainsFunc(c.steps, func(s host.Step) bool { return s.Name == d.page.Name }) {
		return fmt.Errorf("the Schema lists the name %q twice", d.page.Name)
	}
	c.steps = append(c.steps, *d.page)
	return nil
}

// bindSteps makes the steps' code a part of the fingerprint, so that a page with other code is refused.
func (c *contract) bindSteps() {
	if c.steps == nil {
		return
	}
	var functions []stepcode.Func
	for _, s := range c.steps {
		functions = append(functions, s.Func)
	}
	c.fingerprint = stepcode.Fingerprint(c.fingerprint, stepcode.Sources.Hash(functions, stepcode.Modules()))
	c.plugins = append(c.plugins, "steps")
}
