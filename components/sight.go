package components

// Hidden keeps an entity from each player who could not see it: one that is out of range, or behind what blocks sight.
// Its values, events and children go with it. Its owner always gets it. game.Sight has the room type's settings.
//
// What must be seen is its Hitbox, or with none its walker's body, or else a ball of 25 cm around its position.
// A Solid, a member of a set and a player's own entity cannot be hidden.
type Hidden struct {
	// Margin is how far it is drawn beyond that, as for a long gun or a shadow. Where that pokes through a wall, it is sent.
	Margin float64
	// Dropped is set by the room, which gives this component to a child that leaves a hidden parent. The room takes it away
	// again when the entity gets a parent, teleports over 4 m, becomes Solid or joins a set.
	Dropped bool
}

// An Eye makes an entity with a Transform see what is [Hidden], for its owner, or if it has none for its Team.
// A player's body that has a Hitbox sees without one. It sees through its own Solid, and that of what carries it.
type Eye struct {
	// Range is how far it sees. Default the room type's.
	Range float64
	// Height is above the entity's position. By default the eye is anywhere in the top quarter of its body.
	Height float64
}
