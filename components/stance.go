package components

// A Stance is how a player's body is held, as everyone sees it. In a room type that lists game.Stance, the room
// keeps one on each entity that its owner can crouch, or aim up and down by inputs.
type Stance struct {
	// Crouched says that its Hitbox is low.
	Crouched bool
	// Pitch is how far above level it aims, in radians, to the nearest 1/256. Where no input gives it, the game may write it.
	Pitch float32
}

// Crouching is the mode that an owner who sends positions claims in order to crouch. The SpeedLimit's Body needs a
// CrouchHeight, and then the mode need not be listed. List it to lock it, or to give it limits of its own;
// its Max is by default the CrouchPace's share of the limit's.
const Crouching = "crouch"
