package collision

// Flat describes a two-dimensional world, which lies on x and y in units of the author's choice. Its zero value
// describes the three-dimensional one, in metres with y up.
type Flat struct {
	// Unit is how many of the author's units count as a metre: about one tile, or half a character's height.
	// Defaults and tolerances that are stated in metres are multiplied by it.
	Unit float64 `json:"unit"`
	// YDown says that y grows down the screen, as in Tiled and on a canvas.
	YDown bool `json:"yDown,omitempty"`
	// Side says that the world is seen from the side, as in a platformer, so that bodies fall along y.
	// Otherwise it is seen from above, and x and y are alike.
	Side bool `json:"side,omitempty"`
}

// On reports whether the world is two-dimensional.
func (f Flat) On() bool { return f.Unit != 0 }

// Metre returns the length of a metre in the world's units.
func (f Flat) Metre() float64 {
	if f.On() {
		return f.Unit
	}
	return 1
}

// Up returns the y of a step of length 1 up the screen: 1, or -1 with YDown.
func (f Flat) Up() float64 {
	if f.YDown {
		return -1
	}
	return 1
}

// OneWay marks a collider as a floor that a platformer's body may jump through from below. To queries it is as solid as any other.
type OneWay uint8

// The kinds of one-way floor. The zero OneWay is solid from every side.
const (
	DropThrough OneWay = iota + 1 // a body that stands on it may also drop through it
	NoDrop                        // it holds whoever is above it
)
