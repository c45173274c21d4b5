package game

import "github.com/umpire/umpire/components"

// Stance shows everyone who crouches and how far up they aim, as the component "stance". List it in the Schema of
// a room type whose bodies have a CrouchHeight, or whose players should see each other's pitch.
var Stance = Replicate[components.Stance]("stance")
