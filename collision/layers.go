package collision

// Layers is a set of the kinds of thing that a collider can stop. Join them with |.
type Layers uint8

// The layers. A fence blocks Walkers, glass blocks Walkers | Shots, and smoke blocks Sight.
const (
	Walkers Layers = 1 << iota // characters, bodies and paths
	Shots                      // weapons, and all rewound queries
	Sight                      // what a player can see
	// OwnLayer is the first of five that mean what a game likes. The last is OwnLayer << 4.
	OwnLayer

	AllLayers Layers = 0xff
)

// Has reports whether l has any of some layers. The zero Layers has them all, as a collider that names none blocks all.
func (l Layers) Has(some Layers) bool { return l == 0 || l&some != 0 }

// For returns a view of the level whose queries meet the colliders that block any of some layers, in place of those
// that block [Walkers]. Zero means all. The view copies no collider, so it is only for queries, and only until the
// level changes. It does not allocate unless it is kept.
func (l *Level) For(layers Layers) *Level {
	var view Level
	if l != nil {
		view = *l
	}
	view.layers = layers
	if layers == 0 {
		view.layers = AllLayers
	}
	return &view
}

// meets reports whether the level's queries see a collider, which has an ID there.
func (l *Level) meets(id ID, s *solid) bool {
	layers := l.layers
	if layers == 0 {
		layers = Walkers
	}
	return s.collider.Blocks.Has(layers) && !l.leavesOut(id)
}
