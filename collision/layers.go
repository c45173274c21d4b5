package collision

import (
	"fmt"
	"slices"
	"strings"
)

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

// layerNames are in the order of the bits.
var layerNames = [...]string{"walkers", "shots", "sight", "own1", "own2", "own3", "own4", "own5"}

// ParseLayers reads layers as a level's file names them, as in "walkers, shots". The game's are "own1" to "own5", and
// "all" is every layer. Names may be in any case, with commas, spaces, | or - between them. With no name it returns zero.
func ParseLayers(names string) (Layers, error) {
	var layers Layers
	for name := range strings.FieldsFuncSeq(strings.ToLower(names), func(r rune) bool { return strings.ContainsRune(", |-", r) }) {
		switch bit := slices.Index(layerNames[:], name); {
		case name == "all":
			layers = AllLayers
		case bit < 0:
			return 0, fmt.Errorf("%.40q is no layer: name some of walkers, shots, sight and own1 to own5, or all", name)
		default:
			layers |= 1 << bit
		}
	}
	return layers, nil
}

// String returns the names that [ParseLayers] reads.
func (l Layers) String() string {
	if l == 0 || l == AllLayers {
		return "all"
	}
	var names []string
	for bit, name := range layerNames {
		if l.Has(1 << bit) {
			names = append(names, name)
		}
	}
	return strings.Join(names, ", ")
}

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
