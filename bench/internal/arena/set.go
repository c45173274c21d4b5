package arena

import (
	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/scripts"
	"github.com/umpire/umpire/step"
)

// Walkers is the set of a plan that has one. Its members walk as a scripts.Character does, so the same limits apply.
var Walkers = game.NewSet("walkers", func(t *step.Tick[scripts.WalkInput, scripts.WalkState]) {
	for _, m := range t.Members {
		scripts.Walk.Step(t.Level, m.State, m.Input, t.Delta)
	}
})

// joinSet makes the avatar a member. If it has just left, it keeps its velocity.
func (g *Game) joinSet(speed float64) *game.Scope {
	return g.Game.Attach(g.Avatar, game.ScriptFunc(func(s *game.Scope) {
		Walkers.Drive(s, scripts.WalkState{Velocity: g.leftWith, Config: character.Config{Speed: speed}.WithDefaults()})
		state := Walkers.State(s)
		s.OnDetach(func() { g.leftWith = state.Velocity })
	}))
}

// WalkState returns the avatar's state, or nil if no inputs drive it.
func (g *Game) WalkState() *scripts.WalkState {
	if g.Plan.Set {
		return Walkers.State(g.Game.On(g.Avatar))
	}
	return scripts.Walk.State(g.Game.On(g.Avatar))
}
