package components

import "time"

// Extrapolate sets how clients guess where one entity goes while syncs are late, in
// place of game.Type.Extrapolate. That must be set too, if only to game.PerEntity.
type Extrapolate struct {
	// Limit is how long a guess moves for, up to 500 ms. With 0 the entity holds still.
	Limit time.Duration
	// Body is what the level stops. By default it is the entity's Hitbox, or else its SpeedLimit's Body, or else a point.
	Body Hitbox
}
