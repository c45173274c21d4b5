package collision_test

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
)

func TestALevelStandsOnItsBase(t *testing.T) {
	var base, level, other collision.Level
	wall, crate := box(unit, r3.Vec{X: 5}), box(unit, r3.Vec{X: 2})
	wallID := collision.BaseIDs + base.Add(wall)
	crateID := level.Add(crate)
	level.SetBase(&base)
	other.SetBase(&base)
	first := func(l collision.Level) collision.ID {
		hit, _ := l.Ray(r3.Vec{}, r3.Vec{X: 9})
		return hit.ID
	}
	level.Remove(wallID)
	level.Move(wallID, crate)
	got := []collision.ID{first(level), first(other), first(level.Without([]collision.ID{crateID})), first(level.Without([]collision.ID{wallID, crateID}))}
	if want := []collision.ID{crateID, wallID, wallID, 0}; !slices.Equal(got, want) || !wallID.InBase() || crateID.InBase() {
		t.Errorf("rays met %v, want %v", got, want)
	}
	level.Move(crateID, wall)
	var listed []collision.ID
	for id := range level.All() {
		listed = append(listed, id)
	}
	both := []collision.ID{crateID, wallID}
	if c, _ := level.Get(wallID); c != wall || first(level) != crateID || !slices.Equal(listed, both) || !slices.Equal(overlaps(&level, wall), both) {
		t.Errorf("with both in one place: Get gave %v, a ray %v, All %v and Overlap %v", c, first(level), listed, overlaps(&level, wall))
	}
	defer func() {
		if recover() == nil {
			t.Error("a base with a base was accepted")
		}
	}()
	other.SetBase(&level)
}
