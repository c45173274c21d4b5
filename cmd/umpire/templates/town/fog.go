package main

import (
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/level"
)

// party is every hero's team, so that they share what they see.
const party components.Team = 1

// kingLives is on the room, for the page's goal. A page cannot tell a dead King from one in the fog.
var kingLives = game.NewProp[bool]("kingLives")

// sightIn returns how far a hero sees on a map that has fog of war, or else 0.
func sightIn(ground *level.Level) float64 { return ground.Properties().Float("sight", 0) }

// hideInFog has something sent only while a hero could see it. Pages walk into what is solid, so they always need that.
func (w *world) hideInFog(e ecs.Entity) {
	if sightIn(w.ground) > 0 && !ecs.Has[components.Solid](w.World(), e) {
		ecs.Set(w.World(), e, components.Hidden{})
	}
}
