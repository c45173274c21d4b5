package sets

import (
	"slices"

	"github.com/umpire/umpire/ecs"
)

// maxSpells is how many spells are remembered. Only a call or a projectile that is older than them all is misjudged.
const maxSpells = 16

// spells are the ticks at which a player's frames began and ceased to have a member of their own, by turns.
// A client predicts the set during each, so what it sends has no say in where its shots are judged.
type spells []uint64

// note takes in a sync.
func (s *spells) note(tick uint64, driving bool) {
	if driving == (len(*s)%2 == 1) {
		return
	}
	if len(*s) == 2*maxSpells {
		*s = slices.Delete(*s, 0, 2)
	}
	*s = append(*s, tick)
}

// cover reports whether a tick is in one of them.
func (s spells) cover(tick uint64) bool {
	passed, _ := slices.BinarySearch(s, tick+1)
	return passed%2 == 1
}

// PredictedBy implements core.Member.
func (m *member[I, S]) PredictedBy(player ecs.Entity, sync uint64) bool {
	v := m.set.viewers.Get(player)
	return v != nil && v.driving.cover(sync)
}
